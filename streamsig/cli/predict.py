"""`streamsig predict`."""

import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from streamsig.capture.files import read_recordings
from streamsig.capture.names import printable
from streamsig.capture.options import ReadOptions
from streamsig.cli.options import json_option, model_option, print_json, read_options
from streamsig.compiling import announce_compiling
from streamsig.errors import StreamsigError
from streamsig.pose.recording import Recording
from streamsig.recognition.model import Model
from streamsig.recognition.model_file import load

BATCH_SECONDS = 0.2


@click.command("predict")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@model_option
@read_options
@json_option
def command(files: tuple[str, ...], model_path: Path | None, options: ReadOptions, as_json: bool) -> None:
    """Give each trimmed clip one label. For untrimmed recordings, use `detect`."""
    model = load(model_path, track=options.track)
    options = options.looking_for(model.people, model.track)
    with announce_compiling():
        for clips in _in_batches(model, (clip for file in files for clip in read_recordings(file, options))):
            for clip, row in zip(clips, model.probabilities(clips).tolist(), strict=True):
                _print(clip.name, dict(zip(model.labels, row, strict=True)), as_json)


def _in_batches(model: Model, clips: Iterable[Recording]) -> Iterator[list[Recording]]:
    """Clips are labelled faster together. None waits long, and those before a bad file are still labelled."""
    batch, due = list[Recording](), time.monotonic() + BATCH_SECONDS
    try:
        for clip in clips:
            body = model.variant_for(clip).body
            if body.is_hands and not body.adapt(clip).present.any():
                needed = "a hand" if body.part == "hand" else "both hands"
                raise StreamsigError(f"{clip.name}: no frame shows {needed}, which the model's labels need.")
            batch.append(clip)
            if time.monotonic() > due:
                yield batch
                batch, due = [], time.monotonic() + BATCH_SECONDS
    except StreamsigError:
        yield batch
        raise
    yield batch


def _print(file: str, scores: dict[str, float], as_json: bool) -> None:
    label = max(scores, key=scores.__getitem__)
    if as_json:
        rounded = {name: round(score, 3) for name, score in scores.items()}
        print_json({"file": file, "label": label, "confidence": rounded[label], "scores": rounded})
    else:
        click.echo(printable(f"{file}  {label}  {scores[label]:.0%}"))
