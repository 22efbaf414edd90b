"""Probabilities at every step of a stream: a small network on the embedding of the recent past."""

import msgspec
import numpy as np

from streamsig.arrays import require_array
from streamsig.methods.fused.embedding import Embedding, softmax
from streamsig.methods.fused.features import FeatureBank
from streamsig.pose.body import Body


class Network(msgspec.Struct, frozen=True, eq=False):
    """One hidden layer of rectified units, and a softmax."""

    hidden: np.ndarray
    hidden_bias: np.ndarray
    output: np.ndarray
    output_bias: np.ndarray

    def check(self, inputs: int, classes: int) -> None:
        require_array(self.hidden, "hidden", inputs, None)
        require_array(self.hidden_bias, "hidden_bias", self.hidden.shape[1])
        require_array(self.output, "output", self.hidden.shape[1], classes)
        require_array(self.output_bias, "output_bias", classes)

    def __call__(self, points: np.ndarray) -> np.ndarray:
        return softmax(
            np.maximum(points @ self.hidden + self.hidden_bias, 0) @ self.output + self.output_bias
        )


class StreamReadout(msgspec.Struct, frozen=True, eq=False):
    embedding: Embedding
    network: Network

    def check(self, body: Body, classes: int) -> None:
        self.embedding.check(body)
        self.network.check(self.embedding.size, classes)

    def scorer(self, body: Body) -> "Scorer":
        return Scorer(self, body)


class Scorer:
    def __init__(self, readout: StreamReadout, body: Body) -> None:
        self._readout = readout
        self._bank = FeatureBank(readout.embedding.features, body)

    def reset(self, slot: int) -> None:
        self._bank.reset(slot)

    def step(self, slots: np.ndarray, poses: np.ndarray) -> np.ndarray:
        return self._readout.network(self._readout.embedding(self._bank.advance(slots, poses)))
