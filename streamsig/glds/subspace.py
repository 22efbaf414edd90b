"""From a window of frames to a point on the Grassmann manifold.

A basis is (order, blocks * size): orthonormal rows that span the columns of [C; CA; CA^2; ...]. A window with
too little rank leaves the last rows zero. All work is in the state of `order` dimensions, so the Kronecker
product of Tucker's factors is never formed.
"""

import math

import msgspec
import numpy as np

from streamsig.arrays import require
from streamsig.glds.eigen import REORDER, leading_eigenvectors, orthonormalise
from streamsig.glds.stability import gelfand_radius
from streamsig.glds.tucker import tucker
from streamsig.kernels import compact, kernel

MAX_ORDER = 64


class Dynamics(msgspec.Struct, frozen=True):
    """Which system is fitted to a window."""

    order: int
    """The dimension of the state, and of the subspace."""
    blocks: int
    """Blocks of the observability matrix."""
    ranks: tuple[int, ...] = ()
    """Tucker's ranks for the axes of a frame. With none they are full, which makes it an SVD."""
    centred: bool = True
    """Whether the window's mean is removed first."""

    def __post_init__(self) -> None:
        require(0 < self.order <= MAX_ORDER and 0 < self.blocks <= MAX_ORDER, "dynamics")
        require(all(0 < rank < 1 << 31 for rank in self.ranks), "ranks")


def subspaces(windows: np.ndarray, dynamics: Dynamics) -> tuple[np.ndarray, np.ndarray]:
    """Bases, (n, order, blocks * size) float32, and energies, (n,), of windows, (n, steps, *frame).

    A frame is a vector, or a matrix if there are ranks. A is scaled to be stable. Energy is the root
    mean square distance of a window's frames from their mean.
    """
    (count, steps, rows), size, order = windows.shape[:3], math.prod(windows.shape[2:]), dynamics.order
    frames, energy = np.zeros((count, steps, size)), np.empty(count, np.float32)
    windows = np.ascontiguousarray(windows, np.float32).reshape(frames.shape)
    _load(windows, dynamics.centred, np.zeros((count, size)), frames, energy)
    if dynamics.ranks and count:
        fits = [tucker(window.reshape(steps, rows, -1), dynamics.ranks, order) for window in frames]
        values, temporal, spatial = map(np.array, zip(*fits, strict=True))
    else:
        values, temporal = leading_eigenvectors(frames @ frames.mT, order)
        spatial = temporal @ frames
    stacks = np.zeros((count, order, dynamics.blocks * order))
    _realise(values, temporal, np.empty((3, order, order)), stacks)
    bases = stacks.reshape(count, order * dynamics.blocks, order) @ spatial
    return bases.astype(np.float32).reshape(count, order, dynamics.blocks * size), energy


@kernel(REORDER)
def _load(
    windows: np.ndarray, centred: bool, means: np.ndarray, frames: np.ndarray, energy: np.ndarray
) -> None:
    """Copy the windows to `frames`, and find their energies. One that is not finite is left out."""
    count, steps, size = windows.shape
    for index in range(count):
        total, squares, share = 0.0, 0.0, 1 / steps
        for step in range(steps):
            for i in range(size):
                means[index, i] += windows[index, step, i]
                total += windows[index, step, i]
        for step in range(steps if abs(total) < np.inf else 0):
            for i in range(size):
                offset = windows[index, step, i] - means[index, i] * share
                squares += offset * offset
                frames[index, step, i] = offset if centred else windows[index, step, i]
        energy[index] = np.sqrt(squares * share)


@kernel(REORDER)
def _realise(values: np.ndarray, temporal: np.ndarray, work: np.ndarray, stacks: np.ndarray) -> None:
    """For each window: `observability` of its states X = sqrt(values) * temporal, divided by their lengths.

    A is X2 pinv(X1). The rows of `temporal` are orthonormal, so without the last step, v, their Gram matrix
    is I - vv', whose inverse is I + vv' / (1 - v'v).
    """
    compact()
    count, order, steps = temporal.shape
    for index in range(count):
        states, lengths, rest = temporal[index], values[index], 1.0
        for i in range(order):
            rest -= states[i, steps - 1] * states[i, steps - 1]
            lengths[i] = np.sqrt(lengths[i]) if lengths[i] > 0 else 1.0
        gain = 1 / rest if rest > 1e-9 else 0.0
        for i in range(order):
            along = 0.0
            for j in range(order):
                lagged = 0.0
                for step in range(steps - 1):
                    lagged += states[i, step + 1] * states[j, step]
                work[2, i, j] = lagged
                along += lagged * states[j, steps - 1]
            for j in range(order):
                entry = (work[2, i, j] + gain * along * states[j, steps - 1]) * lengths[i] / lengths[j]
                work[0, i, j] = work[2, i, j] = entry
        observability(work[2], 1 / gelfand_radius(work), stacks[index])
        for i in range(order):
            for first in range(0, stacks.shape[2], order):
                for j in range(order):
                    stacks[index, i, first + j] /= lengths[j]


@kernel(REORDER)
def observability(transition: np.ndarray, factor: float, rows: np.ndarray) -> None:
    """Fill zeros, (order, blocks * order), with an orthonormal basis of [I; A; A^2; ...].

    A is factor * transition. Each block of a row, times C', is that block of the system's basis.
    """
    compact()
    order = len(transition)
    for state in range(order):
        rows[state, state] = 1
        for first in range(0, rows.shape[1] - order, order):
            for i in range(order):
                total = 0.0
                for j in range(order):
                    total += transition[i, j] * rows[state, first + j]
                rows[state, first + order + i] = factor * total
        orthonormalise(rows, state)
