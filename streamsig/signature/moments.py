"""The mean and spread of many channels over recent intervals.

They are level 2 and 3 signature terms of a channel against time. Joining means and spreads directly gives
them without the difference of large terms that makes a still channel's variance negative.
"""

from collections.abc import Sequence

import numpy as np

from streamsig.kernels import compact, copy, kernel, subroutine
from streamsig.signature.lanes import WIDTH, load, repeat, sqrt, store
from streamsig.signature.rings import LENGTH, NEWER, OLDER, Interval, Rings, entry, look_up


class MomentBank:
    """Sliding moments for any number of people, each in a numbered slot.

    The interval `(a, b)` holds the `b - a` newest values of `a` pushes ago. Before the first push, the
    first value stood.
    """

    def __init__(self, intervals: Sequence[Interval], channels: int) -> None:
        self.shape = (len(intervals), 2, channels)
        self._rings = Rings(intervals, 2 * channels)

    def reset(self, slot: int) -> None:
        self._rings.reset(slot)

    def advance(self, slots: np.ndarray, values: np.ndarray, wanted: np.ndarray | None = None) -> np.ndarray:
        """(n,) slots and (n, channels) values -> (n, intervals, 2, channels) means and standard deviations.

        Rows are taken in order, so one slot repeated is one person over time. With `wanted`, a rising
        list of rows, only those are returned.
        """
        wanted = np.arange(len(slots)) if wanted is None else wanted
        values = np.ascontiguousarray(values, np.float32).reshape(len(slots), self.shape[2])
        rings, out = self._rings, np.empty((len(wanted), *self.shape), np.float32)
        _advance(
            slots, values, wanted, rings.memory, rings.stride, rings.table, rings.lookups, rings.steps, out
        )
        return out


@kernel()
def _advance(
    slots: np.ndarray,
    values: np.ndarray,
    wanted: np.ndarray,
    memories: np.ndarray,
    stride: int,
    table: np.ndarray,
    lookups: np.ndarray,
    steps: np.ndarray,
    out: np.ndarray,
) -> None:
    compact()
    channels, written = out.shape[3], 0
    for row in range(len(slots)):
        slot = slots[row]
        if not 0 <= slot < len(steps):
            raise ValueError("a slot was never reset")
        memory, step = memories[slot], steps[slot]
        newest = entry(table, 0, step) * stride
        for place in range(newest, newest + 1 if step else len(memory), stride):
            copy(values, row * channels, memory, place, channels)
        for ring in range(1, len(table)):
            newer_length = table[table[ring, NEWER], LENGTH]
            newer = entry(table, table[ring, NEWER], step) * stride
            older = entry(table, table[ring, OLDER], step - newer_length) * stride
            share = newer_length / table[ring, LENGTH]
            _pool(memory, entry(table, ring, step) * stride, older, newer, channels, share)
        if written < len(wanted) and wanted[written] == row:
            look_up(memory, stride, table, lookups, step, out[written])
            written += 1
        steps[slot] += 1


@subroutine()
def _pool(memory: np.ndarray, pooled: int, older: int, newer: int, channels: int, share: float) -> None:
    """The moments of two runs of values taken together, `share` of which are in the newer run."""
    compact()
    new, old = repeat(share), repeat(1 - share)
    for at in range(0, channels, WIDTH):
        mean = load(memory, older + at)
        store(memory, pooled + at, mean + new * (load(memory, newer + at) - mean))
    for at in range(0, channels, WIDTH):
        shift = load(memory, newer + at) - load(memory, older + at)
        before, after = load(memory, older + channels + at), load(memory, newer + channels + at)
        variance = old * before * before + new * (after * after + old * shift * shift)
        store(memory, pooled + channels + at, sqrt(variance))
