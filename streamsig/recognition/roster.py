"""The actors of one stream: who comes, who goes, and whose steps a frame completes."""

import logging
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from streamsig.pose.clock import MAX_GAP, Tick
from streamsig.pose.frame import Frame
from streamsig.pose.layouts import Layout
from streamsig.pose.mapping import JointMap, joint_map
from streamsig.pose.observer import Observation
from streamsig.pose.parts import SIDES, PartName, hands_in_view
from streamsig.recognition.actor import Actor, Steps
from streamsig.recognition.engine import Engine
from streamsig.recognition.messages import Reason
from streamsig.recognition.model import Variant
from streamsig.recognition.pairing import Pair, is_broken_up, nearest_pairs
from streamsig.recognition.sets import Sets

log = logging.getLogger("streamsig")
Key = tuple[tuple[int, ...], PartName | None]
"""An actor's people and part."""


class Departure(NamedTuple):
    """An actor who is no longer followed. Their slot in the engine is still taken."""

    actor: Actor
    reason: Reason
    time: float


class Roster:
    """Keeps an actor for each person in view and each part that the model has labels for."""

    def __init__(self, engine: Engine, sensitivities: Callable[[Variant], Sequence[float]]) -> None:
        self.actors: dict[Key, Actor] = {}
        self._engine, self._sensitivities = engine, sensitivities
        self._parts: list[tuple[PartName | None, Variant, JointMap]] = []
        self._hand_sets: dict[Key, Sets] = {}
        """They outlive their actors, since hands leave the picture between repetitions."""
        self._time = -np.inf

    def update(self, frame: Frame, observation: Observation) -> tuple[list[Departure], list[Steps]]:
        """Take a frame that the clock has accepted."""
        earlier, self._time = self._time, frame.time
        departures = []
        if frame.time < earlier or observation.is_new_skeleton:
            self._hand_sets = {}
        if observation.tick is Tick.BREAK:
            departures = self.dismiss(self.actors, "silent", max(earlier, frame.time))
        elif gone := [
            key
            for key, actor in self.actors.items()
            if frame.time - actor.last_seen > MAX_GAP or observation.is_new_skeleton
        ]:
            departures = self.dismiss(gone, "left")
        if observation.is_new_skeleton:
            self._choose_parts(frame.layout, frame.points.shape[2])
        unscored = []
        for part, variant, to_joints in self._parts if observation.persons else ():
            points = to_joints(observation.points[..., : variant.body.dims])
            groups: dict[tuple[int, ...], np.ndarray] = {
                (person,): points[row : row + 1]
                for row, person in enumerate(observation.persons)
                if person is not None and (not variant.body.is_hands or hands_in_view(points[row]))
            }
            if variant.body.people > 1:
                groups = self._paired(groups)
                departures += self.dismiss([k for k in self.actors if is_broken_up(k[0], [*groups])], "left")
            for people, joints in groups.items():
                actor = self.actors.get((people, part)) or self._admit(people, part, variant)
                if steps := actor.observe(frame.time, joints):
                    both = self.actors.get((people, "hands")) if part in SIDES else None
                    unscored.append(steps._replace(both_hands=both) if both else steps)
        return departures, unscored

    def dismiss(self, keys: Iterable[Key], reason: Reason, time: float | None = None) -> list[Departure]:
        """Stop following these actors, by default at the time of the latest frame."""
        return [
            Departure(self.actors.pop(key), reason, self._time if time is None else time) for key in [*keys]
        ]

    def _admit(self, people: tuple[int, ...], part: PartName | None, variant: Variant) -> Actor:
        slot, sets = self._engine.admit(variant), Sets(len(variant.joint_weights))
        if variant.body.is_hands:
            sets = self._hand_sets.setdefault((people, part), sets)
        actor = Actor(people, part, variant, slot, self._sensitivities(variant), sets, self._time)
        return self.actors.setdefault((people, part), actor)

    def _choose_parts(self, layout: Layout, dims: int) -> None:
        model = self._engine.model
        variants = model.variants_for(layout, dims)
        self._parts = [
            (part, variant, joint_map(layout, joints))
            for variant in variants
            for part, joints in variant.body.joints_in(layout).items()
        ]
        if unserved := sorted(set(model.labels).difference(*map(model.labels_of, variants))):
            log.warning("The layout %s lacks the joints to recognize %s.", layout.name, ", ".join(unserved))

    def _paired(self, alone: dict[tuple[int, ...], np.ndarray]) -> dict[Pair, np.ndarray]:
        people = {person: points[0] for (person,), points in alone.items()}
        pairs = nearest_pairs(people, {pair: bool(actor.open) for (pair, _), actor in self.actors.items()})
        return {pair: np.concatenate([people[person] for person in pair])[None] for pair in pairs}
