"""Scoring everyone in view, across any number of streams, in one call of each kernel."""

from collections.abc import Sequence

import numpy as np

from streamsig.recognition.actor import Actor
from streamsig.recognition.model import Model, Variant
from streamsig.recognition.readout import Scorer


class Engine:
    """The sliding state of a model's people. Recognizers that share one must share a thread."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._scorers: dict[Variant, Scorer] = {}
        self._slots: dict[Variant, set[int]] = {variant: set() for variant in model.variants}

    def admit(self, variant: Variant) -> int:
        """A fresh slot for one person."""
        if variant not in self._scorers:
            self._scorers[variant] = variant.stream.scorer(variant.body)
        taken = self._slots[variant]
        slot = min(set(range(len(taken) + 1)) - taken)
        taken.add(slot)
        self._scorers[variant].reset(slot)
        return slot

    def release(self, variant: Variant, slot: int) -> None:
        self._slots[variant].remove(slot)

    def score(self, actors: Sequence[Actor]) -> None:
        """Score each actor's due steps, and leave the result with them."""
        for variant, scorer in self._scorers.items():
            if due := [actor for actor in actors if actor.variant is variant]:
                slots = np.array([actor.slot for actor in due for _ in range(len(actor.poses))])
                poses = due[0].poses if len(due) == 1 else np.concatenate([actor.poses for actor in due])
                probabilities, first = scorer.step(slots, poses), 0
                for actor in due:
                    actor.probabilities = probabilities[first : first + len(actor.poses)].astype(float)
                    first += len(actor.poses)
