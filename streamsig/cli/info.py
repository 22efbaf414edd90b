"""`streamsig info`."""

import logging
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from streamsig.capture.files import format_of
from streamsig.capture.formats import recognize_format
from streamsig.capture.options import ReadOptions
from streamsig.cli.info_text import print_description
from streamsig.cli.options import PATH, json_option, print_json, read_options
from streamsig.errors import StreamsigError
from streamsig.figures import check_picture_name
from streamsig.pose.recording import Recording
from streamsig.progress import display
from streamsig.recognition.model_file import HANDS_STARTER, STARTER, load, stored_format
from streamsig.training.datasets.health import describe_dataset, describe_recording
from streamsig.training.datasets.loading import nothing_usable, report_skipped, survey_dataset

log = logging.getLogger("streamsig")


@click.command("info")
@click.argument("path", type=PATH, required=False)
@click.option("--picture", type=PATH, help="Draw the recording into a PNG, SVG or PDF.")
@click.option(
    "--of", "wanted", metavar="NAME", help="In a data set: the recording to draw, by part of its name."
)
@read_options
@json_option
def command(
    path: Path | None, picture: Path | None, wanted: str | None, options: ReadOptions, as_json: bool
) -> None:
    """Show what a model, recording or data set holds, and what is wrong with it.

    With no PATH, describe the starter model; with --track hands, that for hands.
    """
    path = path or (HANDS_STARTER if options.track == "hands" else STARTER)
    recordings: Sequence[Recording] = ()
    if _is_model(path):
        description = _describe_model(path)
    else:
        description, recordings = _describe_poses(path, options)
    if picture is not None:
        _draw(recordings, wanted, picture)
    (print_json if as_json else print_description)(description)


def _is_model(path: Path) -> bool:
    """By its name, or else as the one kind of ZIP archive that no format claims."""
    return path.suffix.lower() == ".ssm" or (
        zipfile.is_zipfile(path) and path.suffix.lower() not in (".npz", ".xlsx", ".ods")
    )


def _describe_model(path: Path) -> dict[str, Any]:
    model = load(path)
    return {
        "kind": "model",
        "path": str(path),
        "format": stored_format(path),
        "bytes": path.stat().st_size,
        "method": model.method,
        "labels": list(model.labels),
        "layout": model.variants[0].body.trained_layout,
        "people": model.people,
        "track": model.track,
        "variants": [
            {"part": it.body.part, "labels": list(model.labels_of(it))}
            | {"joints": list(it.body.joints), "dims": it.body.dims, "rate": it.body.rate}
            for it in model.variants
        ],
        "trained_on": model.trained_on,
        "config": model.config,
    }


def _describe_poses(path: Path, options: ReadOptions) -> tuple[dict[str, Any], Sequence[Recording]]:
    is_file = not path.is_dir() or recognize_format(path) is not None
    with _warnings() as warnings, display() as progress:
        dataset = survey_dataset(path, options, progress=progress)
    if is_file and len(dataset.recordings) + len(dataset.skipped) == 1 and dataset.recordings:
        heading: dict[str, Any] = {
            "kind": "recording",
            "path": str(path),
            "format": format_of(path, options).name,
        }
        description = heading | describe_recording(dataset.recordings[0])
    elif dataset.recordings:
        description = {"kind": "dataset", "path": str(path)} | describe_dataset(dataset)
    else:
        report_skipped(dataset.skipped)
        raise nothing_usable(path)
    return description | {"problems": warnings + description["problems"]}, dataset.recordings


@contextmanager
def _warnings() -> Iterator[list[str]]:
    """What the readers warn of belongs among the problems."""
    warnings: list[str] = []

    def keep(record: logging.LogRecord) -> bool:
        if record.levelno >= logging.WARNING:
            warnings.append(record.getMessage())
        return record.levelno < logging.WARNING

    log.addFilter(keep)
    try:
        yield warnings
    finally:
        log.removeFilter(keep)


def _draw(recordings: Sequence[Recording], wanted: str | None, picture: Path) -> None:
    from streamsig.training.datasets.picture import draw_recording

    check_picture_name(picture)
    if not recordings:
        raise StreamsigError("--picture draws recordings. For a model, use `streamsig explain`.")
    if (
        chosen := next((recording for recording in recordings if (wanted or "") in recording.name), None)
    ) is None:
        raise StreamsigError(f"No recording has {wanted!r} in its name. One is called {recordings[0].name}.")
    draw_recording(chosen, picture)
    log.info("Drew %s in %s.", chosen.name, picture)
