"""The stream read-out: the same features over a trailing window."""

from typing import Annotated

import msgspec
import numpy as np

from streamsig.arrays import require
from streamsig.methods.psf.linear import Classifier
from streamsig.methods.psf.sliding import SlidingFeatures, shortest_window
from streamsig.pose.body import Body

Window = Annotated[int, msgspec.Meta(ge=2, le=1024)]
TERMS_AT_ONCE = 1 << 24


class StreamReadout(msgspec.Struct, frozen=True, eq=False):
    window: Window
    """Steps."""
    classifier: Classifier

    def check(self, body: Body, classes: int) -> None:
        self.classifier.check(body.points, body.dims, classes)
        require(self.window >= shortest_window(self.classifier.features), "window")

    def scorer(self, body: Body) -> "Scorer":
        return Scorer(self, body.rate)


class Scorer:
    def __init__(self, readout: StreamReadout, rate: float) -> None:
        self._classifier = readout.classifier
        self._sliding = SlidingFeatures(readout.classifier.features, readout.window, rate)

    def reset(self, slot: int) -> None:
        self._sliding.reset(slot)

    def step(self, slots: np.ndarray, poses: np.ndarray) -> np.ndarray:
        result = np.empty((len(slots), len(self._classifier.bias)))
        size = max(1, TERMS_AT_ONCE // self._classifier.features.size)
        for first in range(0, len(slots), size):
            rows = slice(first, first + size)
            result[rows] = self._classifier.probabilities(self._sliding.advance(slots[rows], poses[rows]))
        return result
