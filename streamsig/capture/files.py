"""Reading any recording from a file: frame by frame, or whole."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from streamsig.capture.assembly import to_frames, to_recording
from streamsig.capture.conventions import in_our_axes
from streamsig.capture.formats import get_format, recognize_format
from streamsig.capture.labels import is_label_file, labels_beside
from streamsig.capture.options import ReadOptions
from streamsig.capture.parsing.joint_names import given_layout, in_numbered_order, is_known
from streamsig.capture.parsing.packing import with_names
from streamsig.capture.parsing.raw import Format, RawRecording, Rows, UnsettledError
from streamsig.capture.parsing.sampling import look_ahead
from streamsig.capture.parsing.text import reading
from streamsig.capture.stills import timed
from streamsig.capture.unknown import unknown_format
from streamsig.errors import StreamsigError
from streamsig.pose.frame import Frame
from streamsig.pose.recording import Recording, Span

log = logging.getLogger("streamsig")


def read_frames(path: Path | str, options: ReadOptions | None = None) -> Iterator[Frame]:
    """The frames of one recording, read as they are asked for. Their stream is the file's stem."""
    path = Path(path)
    return to_frames(_only_one(path, options), path.stem or "stream")


def read_recording(path: Path | str, options: ReadOptions | None = None) -> Recording:
    """One whole recording, with the labels that the file, its name or a label file gives."""
    return to_recording(_only_one(Path(path), options), str(path))


def read_recordings(path: Path | str, options: ReadOptions | None = None) -> Iterator[Recording]:
    """As `read_recording`, also for a file of many clips. Each of those is named `<path>#<clip>`."""
    for raw in read_raw(Path(path), options):
        yield to_recording(raw, recording_name(path, raw))


def recording_name(path: Path | str, raw: RawRecording) -> str:
    return str(path) if raw.clip_name is None else f"{path}#{raw.clip_name}"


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
    raise unknown_format(path)


def read_raw(
    path: Path, options: ReadOptions | None = None, known: Format | None = None
) -> Iterator[RawRecording]:
    """The recordings in a file, in our axes. Pass the format as `known` if it has been found already."""
    options = options or ReadOptions()
    known = known or format_of(path, options)
    for whole in known.read(path, options):
        if options.layout:
            whole = replace(whole, rows=_with_given_layout(path, whole.rows, options))
        whole = replace(whole, rows=in_our_axes(path, whole, known, options))
        for raw in timed(path, whole, options) if whole.is_counted else [whole]:
            spans = labels_beside(path) if raw.clip_name is None else None
            yield raw if spans is None else _with_spans(raw, spans, path)


def _with_given_layout(path: Path, blocks: Iterable[Rows], options: ReadOptions) -> Iterator[Rows]:
    """`--layout` may repeat a file's own names, or replace names that mean nothing to us."""
    sample, blocks = look_ahead(blocks)
    if sample is not None:
        joints = sample.layout.joints
        is_numbered = options.layout == "numbered" and in_numbered_order(joints) is not None
        if not is_numbered and set(joints) != set(given_layout(path, options, len(joints)).joints):
            if 2 * sum(map(is_known, joints)) > len(joints):
                raise UnsettledError(
                    f"{path} names its joints itself, and they are not those of --layout. Leave it out."
                )
            blocks = with_names(path, blocks, options)
    yield from blocks


def _with_spans(raw: RawRecording, spans: tuple[Span, ...], path: Path) -> RawRecording:
    """Tools that label a video count from its start, while a sensor's clock may start anywhere."""
    blocks = iter(raw.rows)
    if (first := next(blocks, None)) is None:
        return replace(raw, spans=spans)
    if first.labels is not None:
        log.info("%s: using the label file beside it, not its label column.", path)
    if spans and len(first.times) and max(span.end for span in spans) < (start := float(first.times[0])):
        log.info("%s starts at %.2f s, after all its labels, so they are counted from there.", path, start)
        spans = tuple(replace(span, start=span.start + start, end=span.end + start) for span in spans)
    return replace(raw, rows=chain([first], blocks), spans=spans)


def _only_one(path: Path, options: ReadOptions | None) -> RawRecording:
    raws = read_raw(path, options)
    if (raw := next(raws, None)) is None:
        raise StreamsigError(f"{path} holds no recording.")
    if next(raws, None) is not None:
        raise StreamsigError(
            f"{path} holds many clips. Use it as a data set, or make a file of each with `streamsig convert`."
        )
    return raw
