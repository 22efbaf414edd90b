"""`streamsig predict`."""

from pathlib import Path

import click

from streamsig.capture.files import read_recordings
from streamsig.capture.names import printable
from streamsig.capture.options import ReadOptions
from streamsig.cli.options import json_option, model_option, print_json, read_options
from streamsig.compiling import announce_compiling
from streamsig.recognition.model_file import load


@click.command("predict")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@model_option
@read_options
@json_option
def command(files: tuple[str, ...], model_path: Path | None, options: ReadOptions, as_json: bool) -> None:
    """Give each trimmed clip one label. For untrimmed recordings, use `detect`."""
    model = load(model_path)
    options = options.looking_for(model.people, model.track)
    with announce_compiling():
        for file in files:
            for clip in read_recordings(file, options):
                scores = dict(zip(model.labels, model.probabilities([clip])[0].tolist(), strict=True))
                label = max(scores, key=scores.__getitem__)
                if as_json:
                    rounded = {name: round(score, 3) for name, score in scores.items()}
                    print_json(
                        {"file": clip.name, "label": label, "confidence": rounded[label], "scores": rounded}
                    )
                else:
                    click.echo(printable(f"{clip.name}  {label}  {scores[label]:.0%}"))
