"""Reading any recording from a file: frame by frame, or whole."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from streamsig.capture.assembly import to_frames, to_recording
from streamsig.capture.formats import FORMAT_NAMES, get_format, recognize_format
from streamsig.capture.labels import is_label_file, labels_beside
from streamsig.capture.options import ReadOptions
from streamsig.capture.orientation import checked
from streamsig.capture.parsing.axes import to_our_axes, unmirror
from streamsig.capture.parsing.take import Format, Rows, Take
from streamsig.capture.parsing.text import numbered_lines, reading
from streamsig.errors import StreamsigError
from streamsig.pose.frame import Frame
from streamsig.pose.recording import Recording, Span

log = logging.getLogger("streamsig")
TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".json")


def read_frames(path: Path | str, options: ReadOptions | None = None) -> Iterator[Frame]:
    """The frames of one recording, read as they are asked for. Their stream is the file's stem."""
    path = Path(path)
    return to_frames(_only_take(path, options), path.stem or "stream")


def read_recording(path: Path | str, options: ReadOptions | None = None) -> Recording:
    """One whole recording, with the labels that the file, its name or a label file gives."""
    return to_recording(_only_take(Path(path), options), str(path))


def read_recordings(path: Path | str, options: ReadOptions | None = None) -> Iterator[Recording]:
    """As `read_recording`, also for a file of many clips. Each of those is named `<path>#<clip>`."""
    for take in read_takes(Path(path), options):
        yield to_recording(take, take_name(path, take))


def take_name(path: Path | str, take: Take) -> str:
    return str(path) if take.part is None else f"{path}#{take.part}"


def format_of(path: Path, options: ReadOptions) -> Format:
    with reading(path):
        if not path.exists():
            raise StreamsigError(f"There is no file {path}. Check the path.")
        if path.is_file() and not path.stat().st_size:
            raise StreamsigError(f"{path} is empty.")
    if found := get_format(options.format) if options.format else recognize_format(path):
        return found
    if path.is_dir():
        raise StreamsigError(f"{path} is a folder, not one recording. Name the files in it.")
    if is_label_file(path):
        raise StreamsigError(f"{path} holds labels, not poses. Give the recording that they belong to.")
    if path.suffix.lower() in (".xls", ".xlsx", ".ods", ".numbers"):
        raise StreamsigError(f'{path} is a spreadsheet. Save it as "CSV UTF-8".')
    if path.suffix.lower() in TEXT_SUFFIXES:
        next(numbered_lines(path), None)  # says so if it is not UTF-8
    raise StreamsigError(
        f"Cannot tell the format of {path}. A CSV needs a header such as `time,nose_x,nose_y`; "
        f"name any other format with --format: {', '.join(sorted(FORMAT_NAMES))}."
    )


def read_takes(path: Path, options: ReadOptions | None = None, known: Format | None = None) -> Iterator[Take]:
    """The recordings in a file, in our axes. Pass the format as `known` if it has been found already."""
    options = options or ReadOptions()
    known = known or format_of(path, options)
    for take in known.read(path, options):
        axes = options.axes or take.axes or known.axes
        rows = _in_our_axes(take.rows, axes, options.mirror)
        if take.dataset == "own" or options.axes:
            rows = checked(rows, path, axes, may_refuse="axes" in known.leaves_open and not options.axes)
        take = replace(take, rows=rows)
        spans = labels_beside(path) if take.part is None else None
        yield take if spans is None else _with_spans(take, spans, path)


def _in_our_axes(blocks: Iterable[Rows], axes: str, mirror: bool) -> Iterator[Rows]:
    for rows in blocks:
        confidence = None if rows.confidence is None else rows.confidence.clip(-1e9, 1e9)  # fits float32
        points = to_our_axes(rows.points, axes)
        if mirror:
            points, confidence = unmirror(rows.layout, points, confidence)
        yield replace(rows, points=points, confidence=confidence)


def _with_spans(take: Take, spans: tuple[Span, ...], path: Path) -> Take:
    """Tools that label a video count from its start, while a sensor's clock may start anywhere."""
    blocks = iter(take.rows)
    if (first := next(blocks, None)) is None:
        return replace(take, spans=spans)
    if first.labels is not None:
        log.info("%s: using the label file beside it, not its label column.", path)
    if spans and len(first.times) and max(span.end for span in spans) < (start := float(first.times[0])):
        log.info("%s starts at %.2f s, after all its labels, so they are counted from there.", path, start)
        spans = tuple(replace(span, start=span.start + start, end=span.end + start) for span in spans)
    return replace(take, rows=chain([first], blocks), spans=spans)


def _only_take(path: Path, options: ReadOptions | None) -> Take:
    takes = read_takes(path, options)
    if (take := next(takes, None)) is None:
        raise StreamsigError(f"{path} holds no recording.")
    if next(takes, None) is not None:
        raise StreamsigError(
            f"{path} holds many clips. Use it as a data set, or make a file of each with `streamsig convert`."
        )
    return take
