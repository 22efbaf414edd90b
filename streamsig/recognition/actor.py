"""One person, or one pair, being followed."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from streamsig.pose.clock import MAX_GAP
from streamsig.pose.conditioner import Conditioner
from streamsig.recognition.decoder import Change
from streamsig.recognition.messages import Event
from streamsig.recognition.model import Variant
from streamsig.recognition.sets import Sets

MIN_EVIDENCE = 0.35
"""A label is ruled out while less than this share of its motion would be in view."""


@dataclass(frozen=True, slots=True)
class Boundary:
    """A change of the decoder, with the estimated time of the action's own start or end."""

    change: Change
    time: float
    count: int = 0
    """At an end, the label's repetitions in the running set."""


class Actor:
    def __init__(
        self, people: tuple[int, ...], variant: Variant, slot: int, sensitivity: float, time: float
    ) -> None:
        self.people = people
        self.variant = variant
        self.slot = slot
        self.decoder = variant.decoder.decoder(variant.body, variant.evidence, sensitivity)
        self.open: Event | None = None
        self.last_seen = time
        self._first_seen = self._latest_boundary = time
        self._sets = Sets(len(variant.evidence))
        self._conditioner = Conditioner(variant.body)
        self._step_times = np.empty(0)
        self.poses: np.ndarray = np.empty((0, variant.body.points + 1, variant.body.dims))
        self.probabilities: np.ndarray = np.empty((0, variant.decoder.classes))

    def observe(self, time: float, points: np.ndarray) -> bool:
        """Take (1, points, dims), and tell whether `poses` now holds steps to be scored."""
        self._step_times, self.poses = self._conditioner.push(np.array([time]), points)
        self.last_seen = max(self.last_seen, self._conditioner.time)
        return len(self.poses) > 0

    def boundaries(self) -> Iterator[Boundary]:
        """Decode the `probabilities` of those steps."""
        settings, hidden, rate = self.variant.decoder, self._conditioner.hidden, self.variant.body.rate
        in_view = (
            self.variant.evidence @ (hidden <= MAX_GAP) >= MIN_EVIDENCE if hidden.max() > MAX_GAP else None
        )
        for step, time in enumerate(self._step_times.tolist()):
            for change in self.decoder.step(self.probabilities[step], self.poses[step], in_view):
                shift = (settings.lead if change.started else settings.lag)[change.label]
                yield self._boundary(change, round(time - change.ago / rate - float(shift), 3))

    def interrupt(self) -> Boundary:
        """End the open event where the person was last seen."""
        return self._boundary(self.decoder.interrupt(), self.last_seen)

    def counts(self) -> list[int]:
        """Each label's repetitions in its running set, with the cycles so far of an open event."""
        return self._sets.counts(self.last_seen, self.decoder.cycles)

    def _boundary(self, change: Change, estimate: float) -> Boundary:
        earliest = self._first_seen if change.started and self.decoder.may_overlap else self._latest_boundary
        time = self._latest_boundary = min(max(estimate, earliest), self.last_seen)
        if change.started:
            self._sets.begin(change.label, time, self.last_seen)
            return Boundary(change, time)
        return Boundary(change, time, self._sets.finish(change.repetitions, time))
