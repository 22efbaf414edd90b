"""What a method provides. Each package in `methods` has a `ClipReadout` and a `StreamReadout`.

A read-out is a `msgspec.Struct` of numbers, text and arrays, which is what the model file stores. It spells
out its features, and its `__post_init__` refuses values that do not fit together.
"""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from streamsig.pose.body import Body
from streamsig.pose.recording import Recording
from streamsig.recognition.importance import Importance


class ClipReadout(Protocol):
    def check(self, body: Body, labels: int) -> None:
        """Raise `StreamsigError` unless it was made for this body and this many labels."""

    def probabilities(self, body: Body, clips: Sequence[Recording]) -> np.ndarray:
        """(clips, labels) for whole clips that `body.adapt` has prepared."""

    def importance(self, body: Body) -> list[Importance]:
        """Where its weight lies, for each family of features."""


class Scorer(Protocol):
    """The sliding state of any number of people, each in a numbered slot."""

    def reset(self, slot: int) -> None:
        """Give a slot to a newcomer, who stood still until now. Slots are first used from 0 up."""

    def step(self, slots: np.ndarray, poses: np.ndarray) -> np.ndarray:
        """(n,) slots and (n, points + 1, dims) conditioned poses -> (n, classes) probabilities.

        The classes are the decoder's. Rows are taken in order: one slot repeated is one person over time.
        """


class StreamReadout(Protocol):
    def check(self, body: Body, classes: int) -> None:
        """Raise `StreamsigError` unless it was made for this body and this many classes."""

    def scorer(self, body: Body) -> Scorer: ...
