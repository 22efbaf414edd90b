"""Probabilities at every step: a softmax on the similarity of each trailing window to its atoms."""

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
POSE_OFFSET = 0.17
"""Body radii. A pose whose entries are this far from rest, in root mean square, counts half."""


class Window(msgspec.Struct, frozen=True, eq=False):
    """One trailing window, and the atoms that its subspace is compared with."""

    descriptor: Descriptor
    atoms: np.ndarray
    """(atoms, order, length)."""
    quiet: float
    """A low energy for an action, in body radii. Windows with much less are taken for jitter."""
    held: tuple[int, ...] = ()
    """The atoms of held poses, which are compared with the newest frame too."""

    @property
    def size(self) -> int:
        """The number of its features."""
        return len(self.atoms) + len(GATES) + len(self.held)

    def check(self, body: Body) -> None:
        self.descriptor.check(body)
        require(len(self.descriptor.dynamics.ranks) in (0, 2), "ranks")
        require(self.descriptor.views == 1 and self.descriptor.delay == 0, "descriptor")
        require_array(self.atoms, "atoms", None, *self.descriptor.basis_shape(body))
        require(1e-9 < self.quiet < 1e9, "quiet")
        require(all(0 <= atom < len(self.atoms) for atom in self.held), "held")

    def features(self, frames: np.ndarray, bases: np.ndarray, energy: np.ndarray) -> np.ndarray:
        """(n, size), from each window's newest frame, basis and energy.

        A subspace ignores amplitude, so its similarities are gated by energy, or jitter would pass for
        motion. That hides a held pose y, so y is also compared as the system A = 1, which spans [y; y; ...].
        """
        squares = (energy[:, None] / (self.quiet * GATES)) ** 2
        gates = squares / (1 + squares)
        parts = [projection_kernel(bases, self.atoms) / bases.shape[1] * gates[:, :1], gates]
        if self.held:
            still = np.tile(frames.reshape(len(frames), 1, -1), self.descriptor.dynamics.blocks)
            lengths = (still**2 + POSE_OFFSET**2).sum(axis=2)
            parts.append(projection_kernel(still, self.atoms[list(self.held)]) / lengths)
        return np.concatenate(parts, axis=1, dtype=np.float32)


class StreamReadout(msgspec.Struct, frozen=True, eq=False):
    windows: tuple[Window, ...]
    weights: np.ndarray
    """(features of all windows, classes)."""
    bias: np.ndarray

    def check(self, body: Body, classes: int) -> None:
        require(len(self.windows) > 0, "windows")
        for window in self.windows:
            window.check(body)
        require_array(self.weights, "weights", sum(window.size for window in self.windows), classes)
        require_array(self.bias, "bias", classes)

    def scorer(self, body: Body) -> "Scorer":
        return Scorer(self, body)


class WindowBank:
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
        """(n, features of all windows). A long run goes in parts, since bases are large."""
        starts = range(0, len(slots), CHUNK)
        return np.concatenate([self._advance(slots[i : i + CHUNK], poses[i : i + CHUNK]) for i in starts])

    def _advance(self, slots: np.ndarray, poses: np.ndarray) -> np.ndarray:
        parts = []
        for window, bank in self._banks.items():
            frames = window.descriptor.matrices(self._body, poses)
            parts.append(window.features(frames, *bank.advance(slots, frames)[1:]))
        return np.concatenate(parts, axis=1)


class Scorer(WindowBank):
    def __init__(self, readout: StreamReadout, body: Body) -> None:
        super().__init__(readout.windows, body)
        self._readout = readout

    def step(self, slots: np.ndarray, poses: np.ndarray) -> np.ndarray:
        return softmax(self.advance(slots, poses) @ self._readout.weights + self._readout.bias)
