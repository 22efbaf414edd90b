"""From a window of frames to a point on the Grassmann manifold, in compiled code.

A basis is (order, blocks * size): orthonormal rows that span the columns of [C; CA; CA^2; ...]. A window with
too little rank leaves the last rows zero. All work is in the state of `order` dimensions, so the Kronecker
product of Tucker's factors is never formed.
"""

import math
from typing import Literal

import msgspec
import numpy as np

from streamsig.arrays import require
from streamsig.glds.eigen import kernel, leading_eigenvectors, orthonormalise
from streamsig.glds.stability import constrain, excess_radius
from streamsig.glds.tucker import spatial_projection

MAX_ORDER = 64
MAX_STEPS = 1024
Stability = Literal["constraints", "scale", "none"]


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
    stability: Stability = "scale"

    def __post_init__(self) -> None:
        require(0 < self.order <= MAX_ORDER and 0 < self.blocks <= MAX_ORDER, "dynamics")
        require(all(0 < rank < 1 << 31 for rank in self.ranks), "ranks")

    def switches(self) -> tuple:
        """The last arguments of `fit_window`. Numba leaves out the code that a None switches off."""
        constraints = True if self.stability == "constraints" else None
        return self.centred, self.stability == "scale", self.ranks or None, constraints


def subspaces(windows: np.ndarray, dynamics: Dynamics) -> tuple[np.ndarray, np.ndarray]:
    """Bases, (n, order, blocks * size) float32, and energies, (n,), of windows, (n, steps, *frame).

    A frame is a vector, or a matrix if there are ranks. Energy is the root mean square distance of a window's
    frames from their mean.
    """
    count, steps, rows = windows.shape[:3]
    columns = math.prod(windows.shape[3:])
    bases = np.zeros((count, dynamics.order, dynamics.blocks * rows * columns), np.float32)
    windows = np.ascontiguousarray(windows, np.float32).reshape(count, steps, rows, columns)
    return bases, _fit_windows(windows, bases, *dynamics.switches())


@kernel
def _fit_windows(
    windows: np.ndarray,
    bases: np.ndarray,
    centred: bool,
    scale: bool,
    ranks: tuple[int, int] | None,
    constraints: bool | None,
) -> np.ndarray:
    energy = np.empty(len(windows), np.float32)
    for index in range(len(windows)):
        energy[index] = fit_window(windows[index], 0, bases[index], centred, scale, ranks, constraints)
    return energy


@kernel
def fit_window(
    ring: np.ndarray,
    oldest: int,
    basis: np.ndarray,
    centred: bool,
    scale: bool,
    ranks: tuple[int, int] | None,
    constraints: bool | None,
) -> float:
    """Fill a zeroed `basis` from a ring of frames, (steps, rows, columns), and return their energy."""
    steps, rows, columns = ring.shape
    size = rows * columns
    window, energy = _unroll(ring.reshape(steps, size), oldest, centred)
    if not energy < np.inf:
        return 0.0
    if ranks is not None:
        window = spatial_projection(window.reshape(steps, rows, columns), ranks, len(basis))
    values, temporal = leading_eigenvectors(window @ window.T, len(basis))
    if len(values) == 0:
        return energy
    transition, precision = _least_squares(temporal, values)
    if constraints is not None:
        transition = constrain(transition, precision)
    powers = observability(
        transition, 1 / excess_radius(transition) if scale else 1.0, basis.shape[1] // size
    )
    for state in range(len(values)):
        unit = 1 / np.sqrt(values[state])
        for step in range(steps):
            temporal[state, step] *= unit
    spread = powers @ (temporal @ window)
    flat, filled = spread.ravel(), basis.ravel()
    for i in range(len(flat)):
        filled[i] = flat[i]
    return energy


@kernel
def _unroll(ring: np.ndarray, oldest: int, centred: bool) -> tuple[np.ndarray, float]:
    """The frames in order as float64, and their energy."""
    steps, size = ring.shape
    window, mean = np.empty((steps, size)), np.zeros(size)
    for step in range(steps):
        for i in range(size):
            mean[i] += ring[step, i]
    for i in range(size):
        mean[i] /= steps
    squares = 0.0
    for step in range(steps):
        frame = ring[(oldest + step) % steps]
        for i in range(size):
            offset = frame[i] - mean[i]
            squares += offset**2
            window[step, i] = offset if centred else frame[i]
    return window, np.sqrt(squares / steps)


@kernel
def _least_squares(temporal: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The transition X2 pinv(X1) for the states X = sqrt(values) * temporal, and the inverse of X1 X1'.

    The rows of `temporal` are orthonormal, so without the last step, v, their Gram matrix is I - vv', whose
    inverse is I + vv' / (1 - v'v).
    """
    order, steps = temporal.shape
    last, rest = temporal[:, steps - 1], 1.0
    for i in range(order):
        rest -= last[i] ** 2
    gain = 1 / rest if rest > 1e-9 else 0.0
    transition, precision = np.empty((order, order)), np.empty((order, order))
    for i in range(order):
        along = 0.0
        for j in range(order):
            lagged = 0.0
            for step in range(steps - 1):
                lagged += temporal[i, step + 1] * temporal[j, step]
            transition[i, j] = lagged
            along += lagged * last[j]
        for j in range(order):
            unit = 1 / np.sqrt(values[i] * values[j])
            transition[i, j] = (transition[i, j] + gain * along * last[j]) * values[i] * unit
            precision[i, j] = ((i == j) + gain * last[i] * last[j]) * unit
    return transition, precision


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
