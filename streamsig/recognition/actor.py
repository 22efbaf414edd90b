"""What acts on its own and has at most one open event: a person, one of their hands, or a pair of people."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from streamsig.pose.clock import MAX_GAP
from streamsig.pose.conditioner import Conditioner
from streamsig.pose.parts import PartName
from streamsig.recognition.decoder import Change
from streamsig.recognition.messages import Event
from streamsig.recognition.model import Variant
from streamsig.recognition.sets import Sets

MIN_MOTION_IN_VIEW = 0.35
"""A label is ruled out while less than this share of its motion would be in view."""
BOTH_HANDS_IDLE = 0.7
"""One hand's labels are ruled out while the score of `none` for both hands together is below this."""


class Steps(NamedTuple):
    """The steps of one actor that a frame completes."""

    actor: "Actor"
    frame_time: float
    times: np.ndarray
    poses: np.ndarray
    """(steps, points + 1, dims)."""
    in_view: np.ndarray | None
    """(labels,) bool: the labels whose joints can be seen. None if all can."""
    both_hands: "Actor | None" = None
    """For one hand: the actor of both, whose gestures come first."""


class Boundary(NamedTuple):
    """A change of the decoder, with the estimated time of the action's own start or end."""

    change: Change
    time: float
    repetitions: int = 0
    """At an end, those of the label in the running set."""


class Actor:
    """Turns joints into steps, and the probabilities of those steps into the boundaries of events."""

    def __init__(
        self,
        people: tuple[int, ...],
        part: PartName | None,
        variant: Variant,
        slot: int,
        sensitivities: Sequence[float],
        sets: Sets,
        time: float,
    ) -> None:
        """`slot` is its place in the engine, and `sensitivities` has one for each of the variant's labels."""
        self.people, self.part, self.variant, self.slot = people, part, variant, slot
        self.decoder = variant.decoder.new_decoder(variant.body, variant.joint_weights, sensitivities)
        self.open: Event | None = None
        self.last_seen = self._first_seen = self._latest_boundary = time
        self._sets = sets
        self._conditioner = Conditioner(variant.body)

    def observe(self, time: float, points: np.ndarray) -> Steps | None:
        """Take (1, points, dims), and give the steps that they complete, if any."""
        times, poses = self._conditioner.push(np.array([time]), points)
        self.last_seen = max(self.last_seen, self._conditioner.time)
        if not len(times):
            return None
        hidden = self._conditioner.hidden
        all_seen = max(hidden.tolist()) <= MAX_GAP  # NumPy's max takes longer for so few
        in_view = None if all_seen else self.variant.joint_weights @ (hidden <= MAX_GAP) >= MIN_MOTION_IN_VIEW
        return Steps(self, self.last_seen, times, poses, in_view)

    def decode(self, steps: Steps, probabilities: np.ndarray) -> Iterator[Boundary]:
        """Take steps in the order in which `observe` gave them, with their (steps, classes) probabilities."""
        settings, rate = self.variant.decoder, self.variant.body.rate
        is_overruled = steps.both_hands and steps.both_hands.decoder.scores[-1] < BOTH_HANDS_IDLE
        possible = np.zeros(len(self.decoder.progress), bool) if is_overruled else steps.in_view
        for step, time in enumerate(steps.times.tolist()):
            for change in self.decoder.step(probabilities[step], steps.poses[step], possible):
                shift = (settings.lead if change.started else settings.lag)[change.label]
                estimate = round(time - change.ago / rate - float(shift), 3)
                yield self._boundary(change, estimate, steps.frame_time)

    def interrupt(self) -> Boundary:
        """End the open event where the actor was last seen."""
        return self._boundary(self.decoder.interrupt(), self.last_seen, self.last_seen)

    def counts(self) -> list[int]:
        """Each label's repetitions in its running set, with the cycles so far of an open event."""
        return self._sets.counts(self.last_seen, self.decoder.cycles)

    def _boundary(self, change: Change, estimate: float, now: float) -> Boundary:
        earliest = self._first_seen if change.started and self.decoder.may_overlap else self._latest_boundary
        time = self._latest_boundary = min(max(estimate, earliest), now)
        if change.started:
            self._sets.begin(change.label, time, now)
            return Boundary(change, time)
        return Boundary(change, time, self._sets.finish(change.repetitions, time))
