"""Frames in, events out.

`_prepare` turns a frame into steps, the engine scores them, and `_announce` turns their probabilities into
events.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count
from typing import NamedTuple

import msgspec
import numpy as np

from streamsig.errors import StreamsigError, suggestion
from streamsig.pose.clock import Tick
from streamsig.pose.frame import NONE, Frame
from streamsig.pose.layouts import Layout
from streamsig.pose.observer import Observer
from streamsig.recognition.actor import Actor, Boundary, Steps
from streamsig.recognition.base import BaseRecognizer
from streamsig.recognition.decoder import confidence
from streamsig.recognition.diagnosis import Diagnosis
from streamsig.recognition.engine import Engine
from streamsig.recognition.messages import Event, PersonState, Reason, State
from streamsig.recognition.model import Model, Variant
from streamsig.recognition.roster import Departure, Roster

FRAMES_AT_ONCE = 128
"""With more, their features no longer fit in the processor's cache."""


class _Prepared(NamedTuple):
    """What one frame leaves to be scored and announced."""

    recognizer: "Recognizer"
    departures: list[Departure]
    unscored: list[Steps]


class Recognizer(BaseRecognizer):
    """Recognizes the actions of everyone in one stream.

    `sensitivity` runs from 0 (fewest false events) to 1 (fewest misses). Recognizers that share an `engine`
    can be advanced together by `push_frames`.
    """

    def __init__(
        self,
        model: Model,
        layout: str | Layout | Sequence[str] | None = None,
        *,
        stream: str = "stream",
        sensitivity: float = 0.5,
        engine: Engine | None = None,
        event_ids: Iterator[int] | None = None,
    ) -> None:
        super().__init__(layout, stream=stream, event_ids=event_ids)
        if self.layout is not None:
            model.variants_for(self.layout, 3)
        self.model, self.diagnosis = model, Diagnosis(model.variants[0].body)
        self._engine = engine or Engine(model)
        self._roster = Roster(self._engine, self._sensitivities)
        self._shifts = dict.fromkeys(model.labels, 0.0)
        self.set_sensitivity(sensitivity)

    def push_frame(self, frame: Frame) -> list[Event]:
        self.check(frame)
        return _events_of([self._prepare(frame)])[0]

    def detect(self, frames: Iterable[Frame]) -> Iterator[Event]:
        """The events of pushing these frames and closing. It is faster, since many are scored at once.

        Every start gets its end, also if reading the frames fails or is interrupted.
        """
        at_once = FRAMES_AT_ONCE if self.model.people == 1 else 1  # who is paired depends on the events
        return chain.from_iterable(self._in_batches(frames, at_once))

    def messages(self, frames: Iterable[Frame]) -> Iterator[Event | State]:
        """As `detect`, with the state after each step, and so frame by frame."""
        seq = count()
        for events in self._in_batches(frames, 1):
            yield from events
            if self.stepped:
                yield msgspec.structs.replace(self.state(), seq=next(seq))

    def close(self, reason: Reason = "stopped") -> list[Event]:
        return self._close([], reason)

    def set_sensitivity(self, value: float, label: str | None = None) -> None:
        """Change the overall sensitivity; or one label's, in place of the one that it was trained with."""
        check_sensitivity(value, label, self.model.labels)
        if label is None:
            self._sensitivity = value
        else:
            self._shifts[label] = value - self.model.sensitivity_of(label)
        for actor in self._roster.actors.values():
            actor.decoder.set_sensitivities(self._sensitivities(actor.variant))

    def state(self) -> State:
        people = []
        for actor in self._roster.actors.values():
            labels, decoder = self.model.labels_of(actor.variant), actor.decoder
            people.append(
                PersonState(
                    person=actor.people[0],
                    partner=actor.people[1] if len(actor.people) > 1 else None,
                    part=actor.part,
                    label=actor.open.label if actor.open else NONE,
                    id=actor.open.id if actor.open else None,
                    start=actor.open.start if actor.open else None,
                    scores=dict(zip((*labels, NONE), decoder.scores.round(3).tolist(), strict=True)),
                    progress=dict(zip(labels, decoder.progress.round(3).tolist(), strict=True)),
                    counts=dict(zip(labels, actor.counts(), strict=True)),
                )
            )
        return State(stream=self.stream, time=self.time or 0.0, people=people)

    def check(self, frame: Frame) -> None:
        super().check(frame)
        if len(frame.points) and (frame.layout, frame.points.shape[2]) != self._observer.skeleton:
            self.model.variants_for(frame.layout, frame.points.shape[2])

    def _sensitivities(self, variant: Variant) -> list[float]:
        return [self._sensitivity + self._shifts[label] for label in self.model.labels_of(variant)]

    def _prepare(self, frame: Frame) -> _Prepared:
        observation = self._observe(frame)
        is_skipped = observation.tick is Tick.SKIP
        departures, unscored = ([], []) if is_skipped else self._roster.update(frame, observation)
        self.stepped = bool(unscored)
        return _Prepared(self, departures, unscored)

    def _in_batches(self, frames: Iterable[Frame], size: int) -> Iterator[list[Event]]:
        waiting: list[_Prepared] = []
        try:
            for frame in frames:
                self.check(frame)
                waiting.append(self._prepare(frame))
                if len(waiting) == size:
                    batch, waiting = waiting, []
                    yield [*chain.from_iterable(_events_of(batch))]
        except (StreamsigError, KeyboardInterrupt):
            yield self._close(waiting, "stopped")
            raise
        yield self._close(waiting, "stopped")

    def _close(self, waiting: list[_Prepared], reason: Reason) -> list[Event]:
        everyone = _Prepared(self, self._roster.dismiss(self._roster.actors, reason), [])
        self._observer, self.stepped = Observer(), False
        return [*chain.from_iterable(_events_of([*waiting, everyone]))]

    def _announce(self, prepared: _Prepared, probabilities: Iterator[np.ndarray]) -> list[Event]:
        """The events of one frame. It takes the probabilities of each of the frame's steps."""
        events = []
        for actor, reason, time in prepared.departures:
            self._engine.release(actor.variant, actor.slot)
            if actor.open:
                events.append(self._end(actor, actor.interrupt(), time, reason))
        for steps in prepared.unscored:
            for boundary in steps.actor.decode(steps, next(probabilities)):
                announce = self._start if boundary.change.started else self._end
                events.append(announce(steps.actor, boundary, steps.frame_time))
        return events

    def _start(self, actor: Actor, boundary: Boundary, time: float) -> Event:
        actor.open = Event(
            seq=next(self._seq),
            type="start",
            id=next(self._event_ids),
            stream=self.stream,
            person=actor.people[0],
            partner=actor.people[1] if len(actor.people) > 1 else None,
            part=actor.part,
            time=time,
            label=self.model.labels_of(actor.variant)[boundary.change.label],
            confidence=round(confidence(boundary.change.score, actor.variant.decoder.reliability), 3),
            start=boundary.time,
        )
        return actor.open

    def _end(self, actor: Actor, boundary: Boundary, time: float, reason: Reason = "finished") -> Event:
        start, actor.open = actor.open, None
        assert start is not None
        return msgspec.structs.replace(
            start,
            seq=next(self._seq),
            type="end",
            time=time,
            end=boundary.time,
            reason=reason,
            count=boundary.repetitions,
            range=round(boundary.change.range, 2),
        )


def check_sensitivity(value: float, label: str | None, labels: Sequence[str]) -> None:
    if not 0 <= value <= 1:
        raise StreamsigError(f"The sensitivity runs from 0 to 1, not to {value}.")
    if label is not None and label not in labels:
        raise StreamsigError(f"The model has no label {label!r}. {suggestion(label, labels)}")


def push_frames(batch: Sequence[tuple[Recognizer, Frame]]) -> list[list[Event]]:
    """Give one frame to each of several recognizers that share an engine; score all their people at once."""
    for recognizer, frame in batch:
        recognizer.check(frame)
    return _events_of([recognizer._prepare(frame) for recognizer, frame in batch])


def _events_of(batch: Sequence[_Prepared]) -> list[list[Event]]:
    """The events of each prepared frame."""
    unscored = [steps for prepared in batch for steps in prepared.unscored]
    probabilities = iter(batch[0].recognizer._engine.score(unscored) if unscored else ())
    return [prepared.recognizer._announce(prepared, probabilities) for prepared in batch]
