"""Probabilities at every step: a softmax on how like the atoms each trailing window is."""

from collections.abc import Sequence

import msgspec
import numpy as np

from streamsig.arrays import require, require_array
from streamsig.glds.grassmann import projection_kernel
from streamsig.glds.sliding import SubspaceBank
from streamsig.methods.fused.embedding import softmax
from streamsig.methods.glds.descriptor import Descriptor
from streamsig.pose.body import Body

CHUNK = 256
GATES = np.array([0.5, 1, 2, 4], np.float32)
"""The energies at which the gates are half open, in units of `Window.quiet`."""


class Window(msgspec.Struct, frozen=True, eq=False):
    """One trailing window, and the atoms that its subspace is compared with."""

    descriptor: Descriptor
    atoms: np.ndarray
    """(atoms, order, length)."""
    quiet: float
    """The energy of the calmer windows of the calmest action."""

    def check(self, body: Body) -> None:
        self.descriptor.check(body)
        require(len(self.descriptor.dynamics.ranks) in (0, 2), "ranks")
        require(self.descriptor.views == 1 and self.descriptor.delay == 0, "descriptor")
        require_array(self.atoms, "atoms", None, *self.descriptor.basis_shape(body))
        require(1e-9 < self.quiet < 1e9, "quiet")

    def evidence(self, bases: np.ndarray, energy: np.ndarray) -> np.ndarray:
        """(n, atoms + gates). A subspace ignores amplitude, so ungated jitter would pass for motion."""
        squares = (energy[:, None] / (self.quiet * GATES)) ** 2
        gates = squares / (1 + squares)
        likeness = projection_kernel(bases, self.atoms) / bases.shape[1]
        return np.concatenate([likeness * gates[:, :1], gates], axis=1)


class StreamReadout(msgspec.Struct, frozen=True, eq=False):
    windows: tuple[Window, ...]
    weights: np.ndarray
    """(evidence of all windows, classes)."""
    bias: np.ndarray

    def check(self, body: Body, classes: int) -> None:
        require(len(self.windows) > 0, "windows")
        for window in self.windows:
            window.check(body)
        size = sum(len(window.atoms) + len(GATES) for window in self.windows)
        require_array(self.weights, "weights", size, classes)
        require_array(self.bias, "bias", classes)

    def scorer(self, body: Body) -> "Scorer":
        return Scorer(self, body)


class EvidenceBank:
    """The windows of any number of people. Training runs it too."""

    def __init__(self, windows: Sequence[Window], body: Body) -> None:
        self._body = body
        self._banks = {
            window: SubspaceBank(
                window.descriptor.shape(body), window.descriptor.steps, window.descriptor.dynamics
            )
            for window in windows
        }

    def reset(self, slot: int) -> None:
        for bank in self._banks.values():
            bank.reset(slot)

    def advance(self, slots: np.ndarray, poses: np.ndarray) -> np.ndarray:
        """(n, evidence of all windows). A long run goes in parts, since bases are large."""
        starts = range(0, len(slots), CHUNK)
        return np.concatenate([self._advance(slots[i : i + CHUNK], poses[i : i + CHUNK]) for i in starts])

    def _advance(self, slots: np.ndarray, poses: np.ndarray) -> np.ndarray:
        parts = []
        for window, bank in self._banks.items():
            _, bases, energy = bank.advance(slots, window.descriptor.matrices(self._body, poses))
            parts.append(window.evidence(bases, energy))
        return np.concatenate(parts, axis=1)


class Scorer:
    def __init__(self, readout: StreamReadout, body: Body) -> None:
        self._readout = readout
        self._bank = EvidenceBank(readout.windows, body)

    def reset(self, slot: int) -> None:
        self._bank.reset(slot)

    def step(self, slots: np.ndarray, poses: np.ndarray) -> np.ndarray:
        return softmax(self._bank.advance(slots, poses) @ self._readout.weights + self._readout.bias)
