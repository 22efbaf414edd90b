"""Reading any recording from a file: frame by frame, or whole."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from streamsig.capture.assembly import to_frames, to_recording
from streamsig.capture.formats import FORMAT_NAMES, get_format, recognize_format
from streamsig.capture.options import ReadOptions
from streamsig.capture.parsing.axes import to_our_axes, unmirror
from streamsig.capture.parsing.take import Format, Rows, Take
from streamsig.errors import StreamsigError
from streamsig.pose.frame import Frame
from streamsig.pose.recording import Recording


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
    if not path.exists():
        raise StreamsigError(f"There is no file {path}. Check the path.")
    if found := get_format(options.format) if options.format else recognize_format(path):
        return found
    raise StreamsigError(
        f"Cannot tell the format of {path}. Name it with --format: {', '.join(FORMAT_NAMES)}."
    )


def read_takes(path: Path, options: ReadOptions | None = None, known: Format | None = None) -> Iterator[Take]:
    """The recordings in a file, in our axes. Pass the format as `known` if it has been found already."""
    options = options or ReadOptions()
    known = known or format_of(path, options)
    for take in known.read(path, options):
        yield replace(take, rows=_in_our_axes(take.rows, known, options))


def _in_our_axes(blocks: Iterable[Rows], known: Format, options: ReadOptions) -> Iterator[Rows]:
    for rows in blocks:
        rows = replace(rows, points=to_our_axes(rows.points, options.axes or known.axes))
        yield unmirror(rows) if options.mirror else rows


def _only_take(path: Path, options: ReadOptions | None) -> Take:
    takes = read_takes(path, options)
    if (take := next(takes, None)) is None:
        raise StreamsigError(f"{path} holds no recording.")
    if next(takes, None) is not None:
        raise StreamsigError(
            f"{path} holds many clips. Use it as a data set, or make a file of each with `streamsig convert`."
        )
    return take
