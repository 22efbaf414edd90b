"""From a window of frames to a point on the Grassmann manifold, in compiled code.

A basis is (order, blocks * size): orthonormal rows that span the columns of [C; CA; CA^2; ...]. A window with
too little rank leaves the last rows zero. All work is in the state of `order` dimensions, so the Kronecker
product of Tucker's factors is never formed.
"""

import math

import msgspec
import numpy as np

from streamsig.arrays import require
from streamsig.glds.eigen import kernel, leading_eigenvectors, orthonormalise
from streamsig.glds.stability import excess_radius
from streamsig.glds.tucker import tucker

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
    count, steps, rows = windows.shape[:3]
    size = math.prod(windows.shape[2:])
    bases = np.zeros((count, dynamics.order, dynamics.blocks * size), np.float32)
    energy = np.zeros(count, np.float32)
    _fit(
        np.ascontiguousarray(windows, np.float32).reshape(count, steps, size),
        bases,
        energy,
        dynamics.centred,
        # Numba does not compile the code that a None switches off.
        (rows, *dynamics.ranks) if dynamics.ranks else None,
    )
    return bases, energy


@kernel
def _fit(
    windows: np.ndarray,
    bases: np.ndarray,
    energy: np.ndarray,
    centred: bool,
    rows_and_ranks: tuple[int, ...] | None,
) -> None:
    _, steps, size = windows.shape
    order, blocks = bases.shape[1], bases.shape[2] // size
    window = np.empty((steps, size))
    for index in range(len(windows)):
        spread = _load(windows[index], centred, window)
        if not spread < np.inf:
            continue
        energy[index] = spread
        if rows_and_ranks is None:
            values, temporal = leading_eigenvectors(window @ window.T, order)
            spatial = temporal @ window
        else:
            rows, first_rank, second_rank = rows_and_ranks
            values, temporal, spatial = tucker(window, rows, first_rank, second_rank, order)
        if len(values) == 0:
            continue
        transition = _least_squares(temporal, values)
        for state in range(len(values)):
            unit = 1 / np.sqrt(values[state])
            for i in range(size):
                spatial[state, i] *= unit
        basis = observability(transition, 1 / excess_radius(transition), blocks) @ spatial
        for row in range(len(basis)):
            target = bases[index, row // blocks, row % blocks * size :]
            for i in range(size):
                target[i] = basis[row, i]


@kernel
def _load(frames: np.ndarray, centred: bool, window: np.ndarray) -> float:
    """Copy the frames to `window`, and return their energy."""
    steps, size = frames.shape
    mean = np.zeros(size)
    for step in range(steps):
        for i in range(size):
            mean[i] += frames[step, i]
    for i in range(size):
        mean[i] /= steps
    squares = 0.0
    for step in range(steps):
        for i in range(size):
            offset = frames[step, i] - mean[i]
            squares += offset**2
            window[step, i] = offset if centred else frames[step, i]
    return np.sqrt(squares / steps)


@kernel
def _least_squares(temporal: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The transition X2 pinv(X1) for the states X = sqrt(values) * temporal.

    The rows of `temporal` are orthonormal, so without the last step, v, their Gram matrix is I - vv', whose
    inverse is I + vv' / (1 - v'v).
    """
    order, steps = temporal.shape
    last, rest = temporal[:, steps - 1], 1.0
    for i in range(order):
        rest -= last[i] ** 2
    gain = 1 / rest if rest > 1e-9 else 0.0
    transition = np.empty((order, order))
    for i in range(order):
        along = 0.0
        for j in range(order):
            lagged = 0.0
            for step in range(steps - 1):
                lagged += temporal[i, step + 1] * temporal[j, step]
            transition[i, j] = lagged
            along += lagged * last[j]
        for j in range(order):
            transition[i, j] = (transition[i, j] + gain * along * last[j]) * np.sqrt(values[i] / values[j])
    return transition


@kernel
def observability(transition: np.ndarray, factor: float, blocks: int) -> np.ndarray:
    """An orthonormal basis of [I; A; A^2; ...] for A = factor * transition, as (order * blocks, order).

    Multiplied by the orthonormal rows of C', (order, size), it reshapes to the system's basis.
    """
    order = len(transition)
    rows = np.zeros((order, blocks * order))
    for state in range(order):
        rows[state, state] = 1
        for first in range(0, (blocks - 1) * order, order):
            for i in range(order):
                total = 0.0
                for j in range(order):
                    total += transition[i, j] * rows[state, first + j]
                rows[state, first + order + i] = factor * total
        orthonormalise(rows, state)
    return rows.reshape(order * blocks, order)
