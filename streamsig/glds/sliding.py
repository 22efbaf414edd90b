"""The system of each person's trailing window, refitted as frames arrive."""

import math

import numpy as np

from streamsig.glds.eigen import kernel
from streamsig.glds.subspace import Dynamics, fit_window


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
        self._rings = np.zeros((0, window, frame[0], math.prod(frame[1:])), np.float32)
        self._counts = np.zeros(0, np.int64)
        self._size = math.prod(frame)
        self._constants = (refit_every, dynamics.order, dynamics.blocks, *dynamics.switches())

    def reset(self, slot: int) -> None:
        """Start a slot afresh, making room for it if need be."""
        if slot >= len(self._counts):
            more = max(slot + 1, 2 * len(self._counts)) - len(self._counts)
            self._counts = np.pad(self._counts, (0, more))
            self._rings = np.pad(self._rings, [(0, more), (0, 0), (0, 0), (0, 0)])
        self._counts[slot] = 0

    def advance(self, slots: np.ndarray, frames: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Take (n,) slots and (n, *frame) frames in order.

        Returns the rows at which a slot was refitted, which are its first and then every `refit_every`th,
        with their bases and energies as `subspaces` gives them.
        """
        frames = np.ascontiguousarray(frames, np.float32).reshape(len(slots), self._size)
        return _advance(self._rings, self._counts, slots, frames, *self._constants)


@kernel
def _advance(
    rings: np.ndarray,
    counts: np.ndarray,
    slots: np.ndarray,
    frames: np.ndarray,
    refit_every: int,
    order: int,
    blocks: int,
    centred: bool,
    scale: bool,
    ranks: tuple[int, int] | None,
    constraints: bool | None,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    steps, size = rings.shape[1], frames.shape[1]
    ahead, due = counts.copy(), 0
    for slot in slots:
        if not 0 <= slot < len(counts):
            raise IndexError("A slot must be reset before it is used.")
        due += ahead[slot] % refit_every == 0
        ahead[slot] += 1
    rows, energy = np.empty(due, np.int64), np.empty(due, np.float32)
    bases, done = np.zeros((due, order, blocks * size), np.float32), 0
    for row in range(len(slots)):
        slot = slots[row]
        count, ring = counts[slot], rings[slot].reshape(steps, size)
        counts[slot] += 1
        for step in range(count % steps, count % steps + 1 if count else steps):
            for i in range(size):
                ring[step, i] = frames[row, i]
        if count % refit_every == 0:
            rows[done] = row
            energy[done] = fit_window(rings[slot], count + 1, bases[done], centred, scale, ranks, constraints)
            done += 1
    return rows, bases, energy
