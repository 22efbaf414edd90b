"""The system of each person's trailing window, refitted as frames arrive."""

import math

import numpy as np

from streamsig.glds.subspace import Dynamics, subspaces
from streamsig.kernels import compact, copy, kernel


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
        self._no_refit = np.zeros((0, dynamics.order, dynamics.blocks * math.prod(frame)), np.float32)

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
        wanted = np.arange(len(slots)) if wanted is None else wanted
        rows = np.empty(len(slots), np.int64)
        windows = np.empty((len(slots), steps, *self._frame), np.float32)
        work = np.zeros(len(self._counts), np.int64)
        due = _advance(
            self._rings, self._counts, slots, frames, self._refit_every, wanted, work, rows, windows
        )
        if not due:
            return rows[:0], self._no_refit, np.empty(0, np.float32)
        return rows[:due], *subspaces(windows[:due], self._dynamics)


@kernel()
def _advance(
    rings: np.ndarray,
    counts: np.ndarray,
    slots: np.ndarray,
    frames: np.ndarray,
    refit_every: int,
    wanted: np.ndarray,
    next_wanted: np.ndarray,
    rows: np.ndarray,
    windows: np.ndarray,
) -> int:
    """Write the rows that are due and their windows, oldest frame first. Returns how many there are."""
    compact()
    _, steps, size = rings.shape
    place, due = len(wanted) - 1, 0
    for row in range(len(slots) - 1, -1, -1):  # until its turn, `rows` has the slot's steps to a wanted row
        slot = slots[row]
        if not 0 <= slot < len(counts):
            raise IndexError("A slot must be reset before it is used.")
        if place >= 0 and wanted[place] == row:
            next_wanted[slot], place = 0, place - 1
        rows[row] = next_wanted[slot]
        next_wanted[slot] += 1
    for row in range(len(slots)):
        count, ring = counts[slots[row]], slots[row] * steps
        counts[slots[row]] += 1
        for step in range(count % steps, count % steps + 1 if count else steps):
            copy(frames, row * size, rings, (ring + step) * size, size)
        if count % refit_every == 0 and rows[row] < refit_every:
            for step in range(steps):
                copy(
                    rings,
                    (ring + (count + 1 + step) % steps) * size,
                    windows,
                    (due * steps + step) * size,
                    size,
                )
            rows[due], due = row, due + 1
    return due
