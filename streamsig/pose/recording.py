"""A whole take or stream in arrays, as training and `predict` use it."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Self

import numpy as np

from streamsig.errors import StreamsigError
from streamsig.pose.clock import MAX_GAP, Tick
from streamsig.pose.frame import MIN_CONFIDENCE, NONE, Frame
from streamsig.pose.layouts import Layout
from streamsig.pose.mapping import joint_map
from streamsig.pose.observer import Observer
from streamsig.pose.parts import PartName
from streamsig.pose.trust import trusted


@dataclass(frozen=True, slots=True)
class Span:
    """A labelled stretch of a stream, in seconds. Without a person it is that of whoever moves most."""

    start: float
    end: float
    label: str
    person: int | None = None
    person_id: int | str | None = field(default=None, compare=False)
    """What the source calls that person, where a label file names them."""
    part: PartName | None = None
    """The hand or hands that act, where a label file says. Two hands' spans may overlap."""


@dataclass(frozen=True, eq=False)
class Recording:
    """A trimmed take if it has a `label`, a labelled stream if it has `spans`, else just poses."""

    name: str
    layout: Layout
    times: np.ndarray
    """(frames,) seconds, strictly rising."""
    points: np.ndarray
    """(frames, people, joints, dims); NaN is missing. A person keeps their column."""
    confidence: np.ndarray | None = None
    """(frames, people, joints)."""
    label: str | None = None
    spans: tuple[Span, ...] | None = None
    """Everything outside the spans is `none`."""
    subject: str | None = None
    tags: Mapping[str, str] = field(default_factory=dict)
    """What protocols split by, such as `view`."""

    @classmethod
    def from_frames(cls, frames: Iterable[Frame], name: str) -> Self:
        """Collect one stream, tracking its people and mending its clock as a recognizer would."""
        observer, offset = Observer(), 0.0
        times: list[float] = []
        rows: list[tuple[int, int, np.ndarray, np.ndarray | None, str | None]] = []
        for frame in frames:
            tick, points, persons, is_new_skeleton = observer.observe(frame)
            if tick is Tick.SKIP:
                continue
            if tick is Tick.BREAK and frame.time + offset <= times[-1]:
                offset = times[-1] + 2 * MAX_GAP - frame.time
            times.append(frame.time + offset)
            if is_new_skeleton and rows:
                raise StreamsigError(f"{name}: the skeleton changes at {frame.time:g} s. Split it there.")
            for row, person in enumerate(persons):
                if person is not None:
                    sure = None if frame.confidence is None else frame.confidence[row]
                    label = None if frame.labels is None else frame.labels[row]
                    rows.append((len(times) - 1, person, points[row].astype(np.float32), sure, label))
        if observer.skeleton is None or not rows:
            raise StreamsigError(f"{name}: nobody is in view in any frame.")

        layout, dims = observer.skeleton
        shape = (len(times), 1 + max(row[1] for row in rows), len(layout))
        all_points = np.full((*shape, dims), np.nan, np.float32)
        confidence = np.full(shape, np.nan, np.float32) if any(row[3] is not None for row in rows) else None
        labels: dict[int, list[tuple[float, str]]] = {}
        for index, person, pose, sure, label in rows:
            all_points[index, person] = pose
            if confidence is not None and sure is not None:
                confidence[index, person] = sure
            if label is not None:
                labels.setdefault(person, []).append((times[index], label or NONE))
        spans = _spans(labels) if labels else None
        return cls(name, layout, np.array(times), all_points, confidence, spans=spans)

    @property
    def dims(self) -> int:
        return self.points.shape[3]

    @property
    def duration(self) -> float:
        return float(self.times[-1] - self.times[0]) if len(self.times) else 0.0

    @property
    def is_stream(self) -> bool:
        """A take of `none` counts as a stream without spans."""
        return self.spans is not None or self.label == NONE

    @property
    def present(self) -> np.ndarray:
        """(frames, people) bool: whether any joint is there."""
        return ~np.isnan(self.points[..., 0]).all(axis=2)

    def frames(self, stream: str = "stream") -> Iterable[Frame]:
        """Replay it. Each person's id is their column."""
        present = self.present
        for index, time in enumerate(self.times.tolist()):
            people = np.flatnonzero(present[index])
            confidence = None if self.confidence is None else self.confidence[index, people]
            points = self.points[index, people].astype(float)
            yield Frame(time, self.layout, points, confidence, tuple(people.tolist()), stream=stream)

    def select(self, frames: slice | np.ndarray = slice(None), people: Sequence[int] | None = None) -> Self:
        """Some of the frames and people. Spans are kept as they are."""
        columns = slice(None) if people is None else list(people)
        confidence = None if self.confidence is None else self.confidence[frames][:, columns]
        points = self.points[frames][:, columns]
        return replace(self, times=self.times[frames], points=points, confidence=confidence)

    def between(self, start: float, end: float) -> Self:
        """The frames from `start` to `end`, both included."""
        first, last = np.searchsorted(self.times, [start - 1e-6, end + 1e-6])
        return self.select(slice(first, last))

    def clips(self, people: int = 1) -> list[Self]:
        """The trimmed takes in it: itself, or its spans, for a model of this many people."""
        if self.spans is None:
            return [self]
        return [
            replace(
                self.between(span.start, span.end).select(
                    people=None if span.person is None or people > 1 else [span.person]
                ),
                name=f"{self.name} at {span.start:.2f} s",
                label=span.label,
                spans=None,
            )
            for span in self.spans
        ]

    def with_joints(self, layout: Layout, dims: int) -> Self:
        """The same motion on other joints, found by name or derived, and on the first `dims` axes."""
        mapping = joint_map(self.layout, layout.joints)
        points = mapping(trusted(self.points, self.confidence, self.layout)[..., :dims]).astype(np.float32)
        confidence = None if self.confidence is None else mapping.confidence(self.confidence)
        if confidence is not None:  # what passed as trusted above must not be doubted a second time
            confidence = np.maximum(confidence, np.float32(MIN_CONFIDENCE + 1e-6), dtype=np.float32)
        return replace(self, layout=layout, points=points, confidence=confidence)

    def movers(self) -> list[int]:
        """The people, most active first: by the variance of their joints over time, times their presence."""
        if self.points.shape[1] == 1:
            return [0]
        points = np.ma.masked_invalid(trusted(self.points, self.confidence, self.layout))
        movement = (points.var(axis=0) * points.count(axis=0)).sum(axis=(1, 2)).filled(-1)
        return np.argsort(-movement, kind="stable").tolist()

    def main_person(self) -> Self:
        """The most active person alone."""
        return self.select(people=self.movers()[:1])

    def mirrored(self) -> Self:
        """As in a mirror: left and right change places, for joints and for people."""
        twins = list(self.layout.mirrored)
        points = self.points[:, ::-1, twins].copy()
        points[..., 0] *= -1
        confidence = None if self.confidence is None else self.confidence[:, ::-1, twins]
        return replace(self, points=points, confidence=confidence)


def thinned(recordings: Sequence[Recording], most: int) -> Sequence[Recording]:
    """At most so many, at even distances."""
    return recordings[:: math.ceil(len(recordings) / most)]


def _spans(labels: dict[int, list[tuple[float, str]]]) -> tuple[Span, ...]:
    spans = []
    for person, timeline in labels.items():
        for label, run in groupby(timeline, key=lambda row: row[1]):
            times = [time for time, _ in run]
            if label != NONE:
                spans.append(Span(times[0], times[-1], label, person))
    return tuple(sorted(spans, key=lambda span: span.start))
