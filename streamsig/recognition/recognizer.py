"""Frames in, events out."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations, count
from typing import Any

import msgspec
import numpy as np

from streamsig.errors import StreamsigError
from streamsig.pose.clock import MAX_GAP, Clock, Tick
from streamsig.pose.frame import MAX_PEOPLE, NONE, Frame
from streamsig.pose.layouts import Layout, get_layout
from streamsig.pose.mapping import joint_map
from streamsig.pose.tracker import Tracker
from streamsig.pose.trust import trusted
from streamsig.recognition.actor import Actor, Boundary
from streamsig.recognition.decoder import confidence
from streamsig.recognition.diagnosis import Diagnosis
from streamsig.recognition.engine import Engine
from streamsig.recognition.messages import Event, PersonState, Reason, State
from streamsig.recognition.model import Model, Variant


class Recognizer:
    """Recognizes the actions of everyone in one stream.

    `sensitivity` runs from 0 (fewest false events) to 1 (fewest misses). Recognizers that share an `engine`
    can be advanced together by `push_frames`; `event_ids` is where event ids come from.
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
        if not 0 <= sensitivity <= 1:
            raise StreamsigError(f"The sensitivity runs from 0 to 1, not to {sensitivity}.")
        self.model, self.stream = model, stream
        self.layout = None if layout is None else get_layout(layout)
        if self.layout is not None:
            model.variant_for(self.layout, 3)
        self.persons: list[int | None] = []
        """The person in each row of the latest frame; None for a row without a usable joint."""
        self.stepped = False
        """Whether the latest frame changed the scores."""
        self._sensitivity = sensitivity
        self._engine = engine or Engine(model)
        self._event_ids, self._seq = event_ids or count(), count()
        self._clock, self._tracker = Clock(), Tracker()
        self._actors: dict[tuple[int, ...], Actor] = {}
        self._skeleton: tuple[Layout, int] | None = None
        self._variant: Variant = model.variants[0]
        self.diagnosis = Diagnosis()

    @property
    def time(self) -> float | None:
        """The time of the latest frame that was used."""
        return self._clock.now

    def push(self, points: Any, time: float, *, confidence: Any = None, ids: Any = None) -> list[Event]:
        """Take (joints, dims) or (people, joints, dims) at `time` seconds. NaN is missing."""
        if self.layout is None:
            raise StreamsigError("Name the joints: Recognizer(model, layout='kinect20'), or a list of names.")
        return self.push_frame(Frame.checked(time, self.layout, points, confidence, ids))

    def push_frame(self, frame: Frame) -> list[Event]:
        """Take a frame from a source."""
        return push_frames([(self, frame)])[0]

    def close(self, reason: Reason = "stopped") -> list[Event]:
        """End what is open and forget everyone. Pushing may go on afterwards."""
        events = self._dismiss(list(self._actors), reason)
        self._clock, self._tracker = Clock(), Tracker()
        return events

    def state(self) -> State:
        """Who is there, what they are doing, and each label's score, progress and count."""
        labels = self.model.labels
        people = [
            PersonState(
                person=people[0],
                partner=people[1] if len(people) > 1 else None,
                label=actor.open.label if actor.open else NONE,
                id=actor.open.id if actor.open else None,
                start=actor.open.start if actor.open else None,
                scores=dict(zip((*labels, NONE), actor.decoder.scores.round(3).tolist(), strict=True)),
                progress=dict(zip(labels, actor.decoder.progress.round(3).tolist(), strict=True)),
                counts=dict(zip(labels, actor.counts(), strict=True)),
            )
            for people, actor in self._actors.items()
        ]
        return State(stream=self.stream, time=self._clock.now or 0.0, people=people)

    def check(self, frame: Frame) -> None:
        """Raise the `StreamsigError` that pushing this frame would, and change nothing."""
        if not math.isfinite(frame.time):
            raise StreamsigError(f"A frame's time must be a number of seconds, not {frame.time}.")
        if len(frame.points) > MAX_PEOPLE:
            raise StreamsigError(f"A frame holds at most {MAX_PEOPLE} people, not {len(frame.points)}.")
        if len(frame.points) and (frame.layout, frame.points.shape[2]) != self._skeleton:
            self.model.variant_for(frame.layout, frame.points.shape[2])

    def _observe(self, frame: Frame) -> tuple[list[Event], list[Actor]]:
        """The events that the frame itself settles, and the actors who now have steps to be scored."""
        self.stepped, earlier = False, self._clock.now
        tick = self._clock.tick(frame.time)
        self.diagnosis.check_time(self.stream, frame, tick)
        if tick is Tick.SKIP:
            self.persons = [None] * len(frame.points)
            return [], []
        events = []
        if tick is Tick.BREAK:
            events += self._dismiss(list(self._actors), "silent", time=max(earlier or 0.0, frame.time))
        if gone := [
            people for people, actor in self._actors.items() if frame.time - actor.last_seen > MAX_GAP
        ]:
            events += self._dismiss(gone, "left")
        if not len(frame.points):
            self.persons = []
            return events, []
        if (skeleton := (frame.layout, frame.points.shape[2])) != self._skeleton:
            events += self._dismiss(list(self._actors), "left")
            self._skeleton, self._variant, self._tracker = (
                skeleton,
                self.model.variant_for(*skeleton),
                Tracker(),
            )
            self._joint_map = joint_map(frame.layout, self._variant.body.joints)

        body = self._variant.body
        points = trusted(frame.points, frame.confidence, frame.layout)
        self.diagnosis.check_axes(self.stream, frame, points, body)
        self.persons = self._tracker.update(frame.time, points, frame.ids)
        points = self._joint_map(points[..., : body.dims])
        rows = {person: row for row, person in enumerate(self.persons) if person is not None}
        groups: dict[tuple[int, ...], np.ndarray]
        if body.people == 1:
            groups = {(person,): points[row : row + 1] for person, row in rows.items()}
        else:
            pairs = self._pairs({person: points[row] for person, row in rows.items()})
            events += self._dismiss([old for old in self._actors if _broken_up(old, pairs)], "left")
            groups = {pair: np.concatenate([points[rows[person]] for person in pair])[None] for pair in pairs}
        due = []
        for people, group in groups.items():
            if people not in self._actors:
                slot = self._engine.admit(self._variant)
                self._actors[people] = Actor(people, self._variant, slot, self._sensitivity, frame.time)
            if self._actors[people].observe(frame.time, group):
                due.append(self._actors[people])
        self.stepped = bool(due)
        return events, due

    def _pairs(self, people: dict[int, np.ndarray]) -> list[tuple[int, ...]]:
        """Pair the nearest, left one first. A pair holds through an event, and while it is nearly best."""
        places = {
            person: np.nanmean(points, axis=0)
            for person, points in people.items()
            if not np.isnan(points).all()
        }
        busy = {person: pair for pair, actor in self._actors.items() if actor.open for person in pair}

        def distance(pair: tuple[int, ...]) -> float:
            return float(np.linalg.norm(places[pair[0]] - places[pair[1]])) * (
                0.7 if pair in self._actors else 1
            )

        ordered = sorted(places, key=lambda person: places[person][0])
        candidates = [pair[::-1] if pair[::-1] in self._actors else pair for pair in combinations(ordered, 2)]
        pairs: list[tuple[int, ...]] = []
        free = set(places)
        for pair in sorted(candidates, key=distance):
            if free.issuperset(pair) and all(busy.get(person, pair) == pair for person in pair):
                pairs.append(pair)
                free.difference_update(pair)
        return pairs

    def _decode(self, actor: Actor) -> Iterator[Event]:
        for boundary in actor.boundaries():
            change = boundary.change
            if change.started:
                actor.open = Event(
                    seq=next(self._seq),
                    type="start",
                    id=next(self._event_ids),
                    stream=self.stream,
                    person=actor.people[0],
                    partner=actor.people[1] if len(actor.people) > 1 else None,
                    time=actor.last_seen,
                    label=self.model.labels[change.label],
                    confidence=round(confidence(change.score, actor.variant.decoder.reliability), 3),
                    start=boundary.time,
                )
                yield actor.open
            else:
                yield self._end(actor, "finished", actor.last_seen, boundary)

    def _dismiss(
        self, groups: list[tuple[int, ...]], reason: Reason, time: float | None = None
    ) -> list[Event]:
        events = []
        for people in groups:
            actor = self._actors.pop(people)
            self._engine.release(actor.variant, actor.slot)
            if actor.open:
                decided = max(self._clock.now or 0.0, actor.last_seen) if time is None else time
                events.append(self._end(actor, reason, decided, actor.interrupt()))
        return events

    def _end(self, actor: Actor, reason: Reason, time: float, boundary: Boundary) -> Event:
        start, actor.open = actor.open, None
        assert start is not None
        return msgspec.structs.replace(
            start,
            seq=next(self._seq),
            type="end",
            time=time,
            end=boundary.time,
            reason=reason,
            count=boundary.count,
            range=round(boundary.change.range, 2),
        )


def _broken_up(old: tuple[int, ...], pairs: list[tuple[int, ...]]) -> bool:
    return old not in pairs and any(person in pair for pair in pairs for person in old)


def push_frames(batch: Sequence[tuple[Recognizer, Frame]]) -> list[list[Event]]:
    """Give one frame to each of several recognizers that share an engine; score all their people at once."""
    for recognizer, frame in batch:
        recognizer.check(frame)
    observed = [recognizer._observe(frame) for recognizer, frame in batch]
    if due := [actor for _, actors in observed for actor in actors]:
        batch[0][0]._engine.score(due)
        for (recognizer, _), (events, actors) in zip(batch, observed, strict=True):
            for actor in actors:
                events += recognizer._decode(actor)
    return [events for events, _ in observed]
