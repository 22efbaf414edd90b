"""Probabilities at every step of a stream: a small network on the embedding of the recent past."""

import msgspec
import numpy as np

from streamsig.arrays import require_array
from streamsig.pose.body import Body
from streamsig.recognition.fused.embedding import Embedding, softmax
from streamsig.recognition.fused.features import FeatureBank
from streamsig.recognition.fused.timing import Timing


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
    timing: Timing | None = None

    def check(self, body: Body, labels: int) -> None:
        self.embedding.check(body)
        if self.timing:
            self.timing.check(labels)
        self.network.check(self.embedding.size, labels + 1 + (len(self.timing.labels) if self.timing else 0))

    def scorer(self, body: Body) -> "Scorer":
        return Scorer(self, body)


class Scorer:
    def __init__(self, readout: StreamReadout, body: Body) -> None:
        self._readout = readout
        self._bank = FeatureBank(readout.embedding.features, body)
        self._memory = readout.timing.memory(0) if readout.timing else np.empty(0)

    def reset(self, slot: int) -> None:
        self._bank.reset(slot)
        if timing := self._readout.timing:
            if slot >= len(self._memory):
                self._memory = np.concatenate([self._memory, timing.memory(slot + 1 - len(self._memory))])
            self._memory[slot] = 0

    def step(self, slots: np.ndarray, poses: np.ndarray) -> np.ndarray:
        readout = self._readout
        stages = readout.network(readout.embedding(self._bank.advance(slots, poses)))
        return readout.timing(stages, slots, self._memory) if readout.timing else stages
