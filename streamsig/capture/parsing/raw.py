"""What a format is, and what reading one gives."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from streamsig.capture.options import ReadOptions
from streamsig.capture.parsing.text import Probe, batches
from streamsig.errors import StreamsigError
from streamsig.pose.frame import Frame
from streamsig.pose.layouts import Layout
from streamsig.pose.recording import Span


class UnsettledError(StreamsigError):
    """The file is sound, but an option must say how to read it."""


@dataclass(frozen=True, eq=False)
class Rows:
    """A stretch of a file, one row per person and frame, in the file's own axes."""

    layout: Layout
    times: np.ndarray
    """(rows,) seconds. Neighbours with the same time are one frame."""
    points: np.ndarray
    """(rows, joints, dims) float64. A row of NaN says that nobody is there."""
    confidence: np.ndarray | None = None
    """(rows, joints)."""
    ids: Sequence[int | str | None] | None = None
    labels: Sequence[str] | None = None


@dataclass(frozen=True, eq=False)
class RawRecording:
    """One recording as its file gives it, with nobody tracked yet. The poses are read on demand, once."""

    rows: Iterable[Rows] = ()
    frames: Iterable[Frame] | None = None
    """Instead of `rows`, for a video: frames that are already in our axes."""
    axes: str | None = None
    """Where this file differs from its format."""
    has_open_axes: bool = False
    """Whether nothing but the poses themselves can show the axes."""
    may_be_ours: bool = False
    """Whether it has our CSV's times and joint names, so that our axes hold where the poses show none."""
    is_counted: bool = False
    """Whether the times only count the rows, which are frames at `--fps` or unrelated stills."""
    is_still: bool = False
    """Whether it is one pose, held."""
    clip_name: str | None = None
    """Its name within a file that holds many."""
    label: str | None = None
    spans: tuple[Span, ...] | None = None
    subject: str | None = None
    tags: Mapping[str, str] = field(default_factory=dict)
    dataset: str = "own"
    """The public data set that it comes from."""
    people: int = 1
    """How many people take part in that data set's actions."""


@dataclass(frozen=True)
class Format:
    name: str
    recognizes: Callable[[Probe], bool]
    read: Callable[[Path, ReadOptions], Iterator[RawRecording]]
    axes: str = "x,y,z"
    """Our axes in terms of the format's."""
    leaves_open: tuple[str, ...] = ()
    """Which of the options `fps`, `layout`, `axes` and `aspect` a file of this format may need."""


def one_body(
    layout: Layout,
    times: np.ndarray,
    points: np.ndarray,
    confidence: np.ndarray | None = None,
    labels: Sequence[str] | None = None,
) -> Rows:
    """Rows of a format that holds a single person, and zeros while nobody is there."""
    points = np.where(points.any(axis=(1, 2), keepdims=True), points, np.nan)
    return Rows(layout, times, points, confidence, [0] * len(times), labels)


def several_bodies(
    layout: Layout, times: np.ndarray, points: np.ndarray, confidence: np.ndarray | None = None
) -> Rows:
    """Rows from (frames, people, joints, dims), in which a person keeps their column and zeros are nobody."""
    frames, people = points.shape[:2]
    points = points.reshape(frames * people, *points.shape[2:])
    points = np.where(points.any(axis=(1, 2), keepdims=True), points, np.nan)
    confidence = None if confidence is None else confidence.reshape(points.shape[:2])
    return Rows(layout, np.repeat(times, people), points, confidence, list(range(people)) * frames)


def frame_rate(path: Path, options: ReadOptions) -> float:
    """For a file with neither times nor a known rate."""
    if options.fps is None:
        raise UnsettledError(f"{path} has no times. Give its frame rate with --fps, such as --fps 30.")
    return options.fps


class Sighting(NamedTuple):
    """One person in one frame; with only a time, a frame with nobody in it."""

    time: float
    points: np.ndarray | list | None = None
    confidence: np.ndarray | list | None = None
    id: int | str | None = None


def collect(layout: Layout, dims: int, sightings: Iterable[Sighting]) -> Iterator[Rows]:
    for batch in batches(sightings):
        points = np.full((len(batch), len(layout), dims), np.nan)
        confidence = np.full(points.shape[:2], np.nan)
        for row, sighting in enumerate(batch):
            if sighting.points is not None:
                points[row] = sighting.points
            if sighting.confidence is not None:
                confidence[row] = sighting.confidence
        times, ids = np.array([sighting.time for sighting in batch]), [sighting.id for sighting in batch]
        yield Rows(layout, times, points, None if np.isnan(confidence).all() else confidence, ids)
