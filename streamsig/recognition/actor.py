"""One person, or one pair, being followed."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from streamsig.pose.clock import MAX_GAP
from streamsig.pose.conditioner import Conditioner
from streamsig.recognition.decoder import Change, Decoder
from streamsig.recognition.messages import Event
from streamsig.recognition.model import Variant

MIN_EVIDENCE = 0.35
"""A label is ruled out while less than this share of its motion would be in view."""


@dataclass(frozen=True, slots=True)
class Boundary:
    """A change of the decoder, with the estimated time of the action's own start or end."""

    change: Change
    time: float


class Actor:
    def __init__(
        self, people: tuple[int, ...], variant: Variant, slot: int, sensitivity: float, time: float
    ) -> None:
        self.people = people
        self.variant = variant
        self.slot = slot
        self.decoder = Decoder(variant.decoder.parameters(sensitivity), len(variant.evidence))
        self.open: Event | None = None
        self.last_seen = time
        self._first_seen = time
        self._conditioner = Conditioner(variant.body)
        self._step_times = np.empty(0)
        self.poses: np.ndarray = np.empty((0, variant.body.points + 1, variant.body.dims))
        self.probabilities: np.ndarray = np.empty((0, len(variant.evidence) + 1))

    def observe(self, time: float, points: np.ndarray) -> bool:
        """Take (1, points, dims), and tell whether `poses` now holds steps to be scored."""
        self._step_times, self.poses = self._conditioner.push(np.array([time]), points)
        self.last_seen = max(self.last_seen, self._conditioner.time)
        return len(self.poses) > 0

    def boundaries(self) -> Iterator[Boundary]:
        """Decode the `probabilities` of those steps."""
        settings, hidden = self.variant.decoder, self._conditioner.hidden
        if hidden.max() > MAX_GAP:
            self.probabilities[:, :-1] *= self.variant.evidence @ (hidden <= MAX_GAP) >= MIN_EVIDENCE
            self.probabilities[:, -1] = 1 - self.probabilities[:, :-1].sum(axis=1)
        for time, probabilities in zip(self._step_times.tolist(), self.probabilities, strict=True):
            for change in self.decoder.step(probabilities):
                shift = (settings.lead if change.started else settings.lag)[change.label]
                estimate = time - change.ago / self.variant.body.rate - float(shift)
                yield Boundary(change, min(max(estimate, self._first_seen), self.last_seen))
