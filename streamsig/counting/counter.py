"""Frames in, repetitions out: what a `Recognizer` is to a model, for whatever repeats."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from streamsig.counting.online import UNDER_WAY, Completion, PersonCounter
from streamsig.counting.posture import skeleton_of
from streamsig.pose.clock import Tick
from streamsig.pose.frame import NONE, Frame
from streamsig.pose.layouts import Layout
from streamsig.pose.observer import Observer
from streamsig.pose.tracker import MEMORY
from streamsig.recognition.base import BaseRecognizer
from streamsig.recognition.messages import Event, PersonState, Reason, State

LABEL = "repetition"
GIVEN_UP = 0.05
"""A repetition whose progress falls back below this has been given up."""


@dataclass
class _Person:
    number: int
    counter: PersonCounter
    open: Event | None = None
    peak: float = 0.0
    """The range that the open event has reached."""


class RepetitionCounter(BaseRecognizer):
    """Counts everyone in one stream. Each repetition is an event with the label `repetition`."""

    def __init__(
        self,
        layout: str | Layout | Sequence[str] | None = None,
        *,
        stream: str = "stream",
        event_ids: Iterator[int] | None = None,
    ) -> None:
        super().__init__(layout, stream=stream, event_ids=event_ids)
        self._people: dict[int, _Person] = {}

    def push_frame(self, frame: Frame) -> list[Event]:
        self.check(frame)
        tick, points, persons, is_new_skeleton = self._observe(frame)
        self.stepped = False
        if tick is Tick.SKIP:
            return []
        events = self._dismiss(list(self._people.values()), "silent") if tick is Tick.BREAK else []
        gone = [
            person
            for person in self._people.values()
            if is_new_skeleton or frame.time - person.counter.last_seen > MEMORY
        ]
        events += self._dismiss(gone, "left")
        for number, pose in zip(persons, points, strict=True):
            if number is not None:
                if number not in self._people:
                    self._people[number] = _Person(number, PersonCounter(skeleton_of(frame.layout)))
                person, self.stepped = self._people[number], True
                events += self._complete(person, person.counter.push(frame.time, pose))
                events += self._watch(person)
        return events

    def close(self, reason: Reason = "stopped") -> list[Event]:
        events = self._dismiss(list(self._people.values()), reason)
        self._observer = Observer()
        return events

    def state(self) -> State:
        people = []
        for person in self._people.values():
            counter, start = person.counter, person.open
            score = round(counter.similarity, 3)
            people.append(
                PersonState(
                    person=person.number,
                    label=LABEL if start else NONE,
                    id=start.id if start else None,
                    start=start.start if start else None,
                    scores={LABEL: score, NONE: round(1 - score, 3)},
                    progress={LABEL: round(counter.progress, 3)},
                    counts={LABEL: counter.count},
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
        counter = person.counter
        if person.open is None and counter.progress > UNDER_WAY:
            yield self._start(person, counter.departure)
        elif person.open is not None and counter.progress < GIVEN_UP:
            yield self._end(person, "finished", counter.last_seen, counter.count, person.peak)
        if person.open is not None:
            person.peak = max(person.peak, counter.range)

    def _dismiss(self, people: list[_Person], reason: Reason) -> list[Event]:
        events: list[Event] = []
        for person in people:
            counter = self._people.pop(person.number).counter
            events += self._complete(person, counter.search(last=True))
            if person.open is not None:
                events.append(self._end(person, reason, counter.last_seen, counter.count, person.peak))
        return events

    def _start(self, person: _Person, start: float) -> Event:
        time = max(self.time or 0.0, person.counter.last_seen)
        person.peak = 0.0
        person.open = Event(
            seq=next(self._seq),
            type="start",
            id=next(self._event_ids),
            stream=self.stream,
            person=person.number,
            time=time,
            label=LABEL,
            confidence=round(person.counter.similarity, 3),
            start=min(round(start, 3), time),
        )
        return person.open

    def _end(self, person: _Person, reason: Reason, end: float, count: int, range: float) -> Event:
        start, person.open = person.open, None
        assert start is not None
        time = max(self.time or 0.0, person.counter.last_seen)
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
