"""`streamsig count`."""

import logging
from collections.abc import Sequence
from pathlib import Path

import click

from streamsig.capture.names import printable
from streamsig.capture.options import ReadOptions
from streamsig.cli.checks import check_folder_of
from streamsig.cli.options import PATH, json_option, print_json, read_options, sensitivity_option
from streamsig.cli.tables import print_table
from streamsig.cli.unused_options import refuse_sensitivity
from streamsig.compiling import announce_compiling
from streamsig.counting.offline import count, read_people
from streamsig.counting.sets import RepetitionSet
from streamsig.figures import check_picture_name
from streamsig.progress import display
from streamsig.recognition.model_file import load

log = logging.getLogger("streamsig")


@click.command("count")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--model", "model_path", type=PATH, help="Count this model's labels, not whatever repeats.")
@sensitivity_option
@click.option("--picture", type=PATH, help="Draw each set's curve into a PNG, SVG or PDF.")
@read_options
@json_option
def command(
    files: tuple[str, ...],
    model_path: Path | None,
    sensitivity: float,
    picture: Path | None,
    options: ReadOptions,
    as_json: bool,
) -> None:
    """Count the repetitions in recordings or videos, set by set. It needs no model."""
    if model_path is None:
        refuse_sensitivity()
    if picture:
        check_picture_name(picture)
        check_folder_of(picture)
    model = load(model_path) if model_path else None
    options, drawn = options.looking_for(model.people, model.track) if model else options, []
    for file in files:
        with announce_compiling():
            if (recording := read_people(file, options)) is None:
                continue
            with display() as progress:
                sets = count(recording, model, sensitivity=sensitivity, progress=progress)
        if not sets:
            log.info("%s: no repetitions were found.", printable(file))
        elif as_json:
            for found in sets:
                print_json({"file": file} | found.message())
        else:
            _print_sets(file, sets)
        if picture:
            drawn.append((recording, sets))
    if picture and drawn:
        from streamsig.counting.picture import draw_sets

        draw_sets(drawn, picture)
        log.info("Drew %s.", printable(str(picture)))


def _print_sets(file: str, sets: Sequence[RepetitionSet]) -> None:
    columns: dict[str, list[str]] = {
        "Person": [str(it.person) for it in sets],
        "Part": [it.part or "" for it in sets],
        "Label": [it.label or "" for it in sets],
        "Count": [str(it.count) for it in sets],
        "From": [f"{it.start:.1f} s" for it in sets],
        "To": [f"{it.end:.1f} s" for it in sets],
        "Tempo": [f"{it.tempo:.1f} s" for it in sets],
        "Range": [_spread([repetition.range for repetition in it.repetitions]) for it in sets],
    }
    shown = {heading: cells for heading, cells in columns.items() if any(cells)}
    click.echo(printable(file))
    print_table(list(shown), zip(*shown.values(), strict=True))


def _spread(ranges: Sequence[float]) -> str:
    return " to ".join(dict.fromkeys(f"{share:.0%}" for share in (min(ranges), max(ranges))))
