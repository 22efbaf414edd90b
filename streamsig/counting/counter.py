"""Frames in, repetitions out: what a `Recognizer` is to a model, for whatever repeats."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from msgspec.structs import replace

from streamsig.counting.follower import UNDER_WAY, Completion, Follower
from streamsig.counting.posture import skeleton_of
from streamsig.errors import StreamsigError
from streamsig.pose.clock import Tick
from streamsig.pose.frame import MAX_PEOPLE, NONE, Frame
from streamsig.pose.layouts import Layout, get_layout
from streamsig.pose.observer import Observer
from streamsig.pose.tracker import MEMORY
from streamsig.recognition.diagnosis import Diagnosis
from streamsig.recognition.messages import Event, PersonState, Reason, State

LABEL = "repetition"
GIVEN_UP = 0.05
"""A repetition whose progress falls back below this has been given up."""


@dataclass
class _Person:
    number: int
    follower: Follower
    open: Event | None = None
    peak: float = 0.0
    """The range that the open event has reached."""


class RepetitionCounter:
    """Counts everyone in one stream. Each repetition is an event with the label `repetition`."""

    def __init__(
        self,
        layout: str | Layout | Sequence[str] | None = None,
        *,
        stream: str = "stream",
        event_ids: Iterator[int] | None = None,
    ) -> None:
        self.layout, self.stream = None if layout is None else get_layout(layout), stream
        self.persons: list[int | None] = []
        """The person in each row of the latest frame; None for a row without a usable joint."""
        self.stepped = False
        """Whether the latest frame changed the state."""
        self.diagnosis = Diagnosis()
        self._event_ids, self._seq = event_ids or itertools.count(), itertools.count()
        self._observer = Observer()
        self._people: dict[int, _Person] = {}

    @property
    def time(self) -> float | None:
        """The time of the latest frame that was used."""
        return self._observer.clock.now

    def push(self, points: Any, time: float, *, confidence: Any = None, ids: Any = None) -> list[Event]:
        """Take (joints, dims) or (people, joints, dims) at `time` seconds. NaN is missing."""
        if self.layout is None:
            raise StreamsigError("Name the joints: RepetitionCounter('kinect20'), or a list of names.")
        return self.push_frame(Frame.checked(time, self.layout, points, confidence, ids))

    def check(self, frame: Frame) -> None:
        """Raise the `StreamsigError` that pushing this frame would, and change nothing."""
        if not math.isfinite(frame.time) or len(frame.points) > MAX_PEOPLE:
            raise StreamsigError(f"A frame needs a time in seconds, and holds at most {MAX_PEOPLE} people.")

    def push_frame(self, frame: Frame) -> list[Event]:
        """Take a frame from a source."""
        self.check(frame)
        tick, points, self.persons, is_new_skeleton = observation = self._observer.observe(frame)
        self.diagnosis.check(self.stream, frame, observation)
        self.stepped = False
        if tick is Tick.SKIP:
            return []
        events = self._dismiss(list(self._people.values()), "silent") if tick is Tick.BREAK else []
        gone = [
            person
            for person in self._people.values()
            if is_new_skeleton or frame.time - person.follower.last_seen > MEMORY
        ]
        events += self._dismiss(gone, "left")
        for number, pose in zip(self.persons, points, strict=True):
            if number is not None:
                if number not in self._people:
                    self._people[number] = _Person(number, Follower(skeleton_of(frame.layout)))
                person, self.stepped = self._people[number], True
                events += self._complete(person, person.follower.push(frame.time, pose))
                events += self._watch(person)
        return events

    def close(self, reason: Reason = "stopped") -> list[Event]:
        """End what is open and forget everyone. Pushing may go on afterwards."""
        events = self._dismiss(list(self._people.values()), reason)
        self._observer = Observer()
        return events

    def state(self) -> State:
        """Who is there, their count and their progress."""
        people = []
        for person in self._people.values():
            follower, start = person.follower, person.open
            score = round(follower.similarity, 3)
            people.append(
                PersonState(
                    person=person.number,
                    label=LABEL if start else NONE,
                    id=start.id if start else None,
                    start=start.start if start else None,
                    scores={LABEL: score, NONE: round(1 - score, 3)},
                    progress={LABEL: round(follower.progress, 3)},
                    counts={LABEL: follower.count},
                )
            )
        return State(stream=self.stream, time=self.time or 0.0, people=people)

    def _complete(self, person: _Person, completions: list[Completion]) -> Iterator[Event]:
        for repetition, count in completions:
            if person.open is None:
                yield self._start(person, repetition.start)
            yield self._end(person, "finished", repetition.end, count, repetition.range)

    def _watch(self, person: _Person) -> Iterator[Event]:
        """Start an event when a repetition is under way, and end it if it comes to nothing."""
        follower = person.follower
        if person.open is None and follower.progress > UNDER_WAY:
            yield self._start(person, follower.departure)
        elif person.open is not None and follower.progress < GIVEN_UP:
            yield self._end(person, "finished", follower.last_seen, follower.count, person.peak)
        if person.open is not None:
            person.peak = max(person.peak, follower.range)

    def _dismiss(self, people: list[_Person], reason: Reason) -> list[Event]:
        events: list[Event] = []
        for person in people:
            follower = self._people.pop(person.number).follower
            events += self._complete(person, follower.search(last=True))
            if person.open is not None:
                events.append(self._end(person, reason, follower.last_seen, follower.count, person.peak))
        return events

    def _start(self, person: _Person, start: float) -> Event:
        time = max(self.time or 0.0, person.follower.last_seen)
        person.peak = 0.0
        person.open = Event(
            seq=next(self._seq),
            type="start",
            id=next(self._event_ids),
            stream=self.stream,
            person=person.number,
            time=time,
            label=LABEL,
            confidence=round(person.follower.similarity, 3),
            start=min(round(start, 3), time),
        )
        return person.open

    def _end(self, person: _Person, reason: Reason, end: float, count: int, range: float) -> Event:
        start, person.open = person.open, None
        assert start is not None
        time = max(self.time or 0.0, person.follower.last_seen)
        end, seq = min(max(end, start.start), time), next(self._seq)
        return replace(
            start, seq=seq, type="end", time=time, end=end, reason=reason, count=count, range=round(range, 3)
        )


def warm_up() -> None:
    """Count a hand that opens and closes, so that every kernel is loaded before a real frame needs it."""
    counter = RepetitionCounter("hand21")
    shapes = np.random.default_rng(0).normal(size=(2, 21, 2))
    for step in range(12):
        counter.push(shapes[step % 2], step / 2)
