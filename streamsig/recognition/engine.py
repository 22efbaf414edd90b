"""Scoring everyone in view, across any number of streams, in one call of each kernel."""

from collections.abc import Sequence

import numpy as np

from streamsig.recognition.actor import Steps
from streamsig.recognition.model import Model, Variant
from streamsig.recognition.readout import Scorer


class Engine:
    """The sliding windows of a model's actors. Recognizers that share one must share a thread."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._scorers: dict[Variant, Scorer] = {}
        self._slots: dict[Variant, set[int]] = {variant: set() for variant in model.variants}

    def admit(self, variant: Variant) -> int:
        """A fresh slot for one actor."""
        if variant not in self._scorers:
            self._scorers[variant] = variant.stream.scorer(variant.body)
        taken = self._slots[variant]
        slot = min(set(range(len(taken) + 1)) - taken)
        taken.add(slot)
        self._scorers[variant].reset(slot)
        return slot

    def release(self, variant: Variant, slot: int) -> None:
        self._slots[variant].remove(slot)

    def score(self, unscored: Sequence[Steps]) -> list[np.ndarray]:
        """The (steps, classes) probabilities of each. An actor may come up again, with later steps."""
        scored: dict[int, np.ndarray] = {}
        for variant, scorer in self._scorers.items():
            if mine := {
                index: steps for index, steps in enumerate(unscored) if steps.actor.variant is variant
            }:
                slots = np.array([steps.actor.slot for steps in mine.values() for _ in steps.times.tolist()])
                poses = np.concatenate([steps.poses for steps in mine.values()])
                probabilities, first = scorer.step(slots, poses).astype(float), 0
                for index, steps in mine.items():
                    scored[index] = probabilities[first : (first := first + len(steps.times))]
        return [scored[index] for index in range(len(unscored))]
