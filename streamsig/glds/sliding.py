"""The system of each person's trailing window, refitted as frames arrive."""

import math

import numpy as np

from streamsig.glds.eigen import kernel
from streamsig.glds.subspace import Dynamics, subspaces


class SubspaceBank:
    """Trailing windows in numbered slots. Before a slot's first frame, that frame stood still.

    A refit reads nothing but its window, so errors do not build up and a NaN leaves with its frame.

    >>> bank = SubspaceBank((2,), window=8, dynamics=Dynamics(order=2, blocks=3), refit_every=4)
    >>> bank.reset(0)
    >>> circle = np.stack([np.cos(np.arange(10)), np.sin(np.arange(10))], axis=1)
    >>> rows, bases, energy = bank.advance(np.zeros(10, int), circle)
    >>> rows.tolist(), bases.shape
    ([0, 4, 8], (3, 2, 6))
    """

    def __init__(self, frame: tuple[int, ...], window: int, dynamics: Dynamics, refit_every: int = 1) -> None:
        """`frame` is the shape of a frame: (size,), or (rows, columns) if the dynamics have ranks."""
        self._frame, self._dynamics, self._refit_every = frame, dynamics, refit_every
        self._rings = np.zeros((0, window, math.prod(frame)), np.float32)
        self._counts = np.zeros(0, np.int64)

    def reset(self, slot: int) -> None:
        """Start a slot afresh, making room for it if need be."""
        if slot >= len(self._counts):
            more = max(slot + 1, 2 * len(self._counts)) - len(self._counts)
            self._counts = np.pad(self._counts, (0, more))
            self._rings = np.pad(self._rings, [(0, more), (0, 0), (0, 0)])
        self._counts[slot] = 0

    def advance(
        self, slots: np.ndarray, frames: np.ndarray, wanted: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Take (n,) slots and (n, *frame) frames in order.

        Returns the rows at which a slot was refitted, which are its first and then every `refit_every`th,
        with their bases and energies as `subspaces` gives them. With `wanted`, a rising list of rows, a
        refit is left out if another replaces it before any of those.
        """
        _, steps, size = self._rings.shape
        frames = np.ascontiguousarray(frames, np.float32).reshape(len(slots), size)
        rows, windows = _advance(self._rings, self._counts, slots, frames, self._refit_every, wanted)
        return rows, *subspaces(windows.reshape(len(rows), steps, *self._frame), self._dynamics)


@kernel
def _advance(
    rings: np.ndarray,
    counts: np.ndarray,
    slots: np.ndarray,
    frames: np.ndarray,
    refit_every: int,
    wanted: np.ndarray | None,
) -> tuple[np.ndarray, np.ndarray]:
    """The rows that are due, and their windows, oldest frame first."""
    _, steps, size = rings.shape
    rows = _due(counts, slots, refit_every, wanted)
    windows, due = np.empty((len(rows), steps, size), np.float32), 0
    for row, slot in enumerate(slots):
        count = counts[slot]
        counts[slot] += 1
        for step in range(count % steps, count % steps + 1 if count else steps):
            place = rings[slot, step]
            for i in range(size):
                place[i] = frames[row, i]
        if due < len(rows) and rows[due] == row:
            for step in range(steps):
                frame, place = rings[slot, (count + 1 + step) % steps], windows[due, step]
                for i in range(size):
                    place[i] = frame[i]
            due += 1
    return rows, windows


@kernel
def _due(counts: np.ndarray, slots: np.ndarray, refit_every: int, wanted: np.ndarray | None) -> np.ndarray:
    counts, due = counts.copy(), np.zeros(len(slots), np.bool_)
    for row, slot in enumerate(slots):
        if not 0 <= slot < len(counts):
            raise IndexError("A slot must be reset before it is used.")
        due[row] = counts[slot] % refit_every == 0
        counts[slot] += 1
    if wanted is not None:
        needed, place = np.ones(len(counts), np.bool_), len(wanted) - 1  # a later call may need the last
        for row in range(len(slots) - 1, -1, -1):
            if place >= 0 and wanted[place] == row:
                needed[slots[row]], place = True, place - 1
            if due[row]:
                due[row], needed[slots[row]] = needed[slots[row]], False
    return np.flatnonzero(due)
