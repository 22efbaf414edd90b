"""`streamsig detect`."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import click

from streamsig.capture.files import read_frames
from streamsig.capture.labels import label_path, write_labels
from streamsig.capture.names import printable
from streamsig.capture.options import ReadOptions
from streamsig.cli.checks import check_folder_of
from streamsig.cli.options import (
    json_option,
    model_option,
    print_json,
    read_options,
    sensitivity_option,
    states_option,
)
from streamsig.compiling import announce_compiling
from streamsig.errors import StreamsigError
from streamsig.live.printing import describe
from streamsig.pose.frame import Frame
from streamsig.pose.recording import Span
from streamsig.progress import displayed
from streamsig.recognition.messages import Event, State
from streamsig.recognition.model_file import load
from streamsig.recognition.recognizer import Recognizer

log = logging.getLogger("streamsig")
LABEL_SUFFIXES = {"csv": ".csv", "audacity": ".txt"}


@click.command("detect")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@model_option
@sensitivity_option
@click.option(
    "--write-labels",
    "form",
    type=click.Choice(list(LABEL_SUFFIXES)),
    help="Write the events beside each file, to correct them and train again.",
)
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path, dir_okay=False),
    help="Write one file's events here: start,end,label CSV, or Audacity's labels for a .txt.",
)
@click.option("--force", is_flag=True, help="Overwrite label files.")
@read_options
@json_option
@states_option
def command(
    files: tuple[str, ...],
    model_path: Path | None,
    sensitivity: float,
    form: str | None,
    output: Path | None,
    force: bool,
    options: ReadOptions,
    as_json: bool,
    states: bool,
) -> None:
    """Find the actions in untrimmed recordings or videos: what `live` gives when it drops no frame."""
    targets = _label_files(files, form, output, force)
    model = load(model_path, track=options.track)
    options = options.looking_for(model.people, model.track)
    for file, target in zip(files, targets, strict=True):
        ended: list[Span] = []
        sizes: set[int] = set()
        with announce_compiling():
            frames = displayed(read_frames(file, options), f"Frames of {file}")
            recognizer = Recognizer(model, sensitivity=sensitivity)
            for message in _messages(recognizer, _counting_people(frames, sizes), file, states):
                if as_json:
                    print_json(message.message() | {"file": file})
                else:
                    click.echo(printable(describe(message)))
                if isinstance(message, Event) and message.end is not None:
                    # The events of older models may overlap, which one part's labels must not.
                    actor = message.person, message.part
                    free = next(
                        (s.end for s in reversed(ended) if (s.person, s.part) == actor), message.start
                    )
                    start = min(max(message.start, free), message.end)
                    ended.append(Span(start, message.end, message.label, message.person, part=message.part))
        if not any(sizes):
            log.warning("%s: nobody is in view in any frame.", printable(file))
        if not ended:
            log.info("%s: no action was found.", printable(file))
        if target:
            _write(target, ended, is_alone=max(sizes, default=0) < 2)


def _counting_people(frames: Iterable[Frame], sizes: set[int]) -> Iterator[Frame]:
    """The same frames. `sizes` collects how many people they hold."""
    for frame in frames:
        sizes.add(len(frame.points))
        yield frame


def _write(target: Path, spans: list[Span], is_alone: bool) -> None:
    """Among several people each label names its own, or training would take whoever moves most."""
    write_labels(target, [replace(span, person=None) for span in spans] if is_alone else spans)
    log.info("Wrote %s.", printable(str(target)))
    if ((spans and not is_alone) or any(span.part for span in spans)) and target.suffix.lower() == ".txt":
        log.warning(
            "Audacity's labels cannot say which person or hand acts, so training takes whoever moves most. "
            "Write CSV to keep that."
        )


def _label_files(
    files: tuple[str, ...], form: str | None, output: Path | None, force: bool
) -> list[Path | None]:
    if output and (form or len(files) > 1):
        raise StreamsigError("--output takes the events of one file. For several, give --write-labels alone.")
    if output:
        check_folder_of(output)
    targets = [label_path(Path(file), LABEL_SUFFIXES[form]) if form else output for file in files]
    inputs = {Path(file).resolve() for file in files}
    for target, uses in Counter(target.resolve() for target in targets if target).items():
        if uses > 1 or target in inputs:
            raise StreamsigError(f"{target} would be written over an input or twice. Choose another name.")
        if target.exists() and not force:
            raise StreamsigError(
                f"{target} exists and may hold your corrections. Give --force to overwrite it."
            )
    return targets


def _messages(
    recognizer: Recognizer, frames: Iterable[Frame], file: str, states: bool
) -> Iterator[Event | State]:
    def checked() -> Iterator[Frame]:
        for frame in frames:
            recognizer.stream = frame.stream
            try:
                recognizer.check(frame)
            except StreamsigError as error:
                raise StreamsigError(f"{file}: {error}") from None
            yield frame

    return recognizer.messages(checked()) if states else recognizer.detect(checked())
