"""Ring buffers from which a summary of any recent interval is a look-up.

The summary of the last 2n steps joins that of the last n to the one made n steps ago. So a step costs about
log2(window) joins, nothing is ever subtracted, and no value outlives the longest interval.
"""

from collections.abc import Sequence
from numbers import Integral

import numpy as np

from streamsig.errors import StreamsigError
from streamsig.kernels import compact, copy, subroutine
from streamsig.signature.lanes import aligned_zeros, padded

Interval = tuple[int, int]
LENGTH, FIRST, DEPTH, OLDER, NEWER = range(5)
"""The columns of `Rings.table`: the steps that a ring's summaries span, its first entry, its number of
entries, and the two rings that are joined to fill it."""
MAX_BYTES = 4 << 30
"""For one slot."""


class Rings:
    """A ring of summaries for each length that the intervals need, for each of a growing number of slots."""

    def __init__(self, intervals: Sequence[Interval], size: int) -> None:
        """`size` is the number of values in a summary."""
        self.table, self.lookups = _plan(_checked(intervals))
        self.stride = padded(size)
        self.slot_size = int(self.table[:, DEPTH].sum()) * self.stride
        if 4 * self.slot_size > MAX_BYTES:
            raise StreamsigError(
                f"These intervals would take {4 * self.slot_size / 2**30:.3g} GiB, and the limit is "
                f"{MAX_BYTES >> 30}. Use a shorter window, a lower level or fewer paths."
            )
        self.memory = aligned_zeros(0).reshape(0, self.slot_size)
        self.steps = np.zeros(0, np.int64)
        """How many steps each slot has taken."""

    def reset(self, slot: int) -> None:
        if (known := len(self.steps)) <= slot:
            slots = max(slot + 1, known + known // 2)
            memory = aligned_zeros(slots * self.slot_size).reshape(slots, -1)
            memory[:known] = self.memory
            self.memory, self.steps = memory, np.pad(self.steps, (0, slots - known))
        self.memory[slot] = self.steps[slot] = 0


def _checked(intervals: Sequence[Interval]) -> list[Interval]:
    for interval in intervals:
        whole = np.shape(interval) == (2,) and all(isinstance(end, Integral) for end in interval)
        if not (whole and 0 <= interval[0] < interval[1] < 2**31):
            raise StreamsigError(
                f"The interval {interval} should be two whole numbers (a, b) with 0 <= a < b: "
                "the path from b pushes ago to a pushes ago."
            )
    if len(intervals) == 0:
        raise StreamsigError("Give at least one interval, such as (0, 32).")
    return [(int(a), int(b)) for a, b in intervals]


def _plan(intervals: list[Interval]) -> tuple[np.ndarray, np.ndarray]:
    """The table of rings, shortest first, and for each interval its ring and how many steps ago it ended."""
    oldest: dict[int, int] = {}

    def need(length: int, ago: int) -> None:
        if length > 1 and length not in oldest:
            need(_newer_part(length), 0)
            need(length - _newer_part(length), _newer_part(length))
        oldest[length] = max(oldest.get(length, 0), ago)

    for a, b in intervals:
        need(b - a, a)
    lengths = sorted(oldest)
    table = np.zeros((len(lengths), 5), np.int64)
    table[:, LENGTH] = lengths
    table[:, DEPTH] = [oldest[length] + 1 for length in lengths]
    table[1:, FIRST] = np.cumsum(table[:-1, DEPTH])
    table[1:, NEWER] = [lengths.index(_newer_part(length)) for length in lengths[1:]]
    table[1:, OLDER] = [lengths.index(length - _newer_part(length)) for length in lengths[1:]]
    return table, np.array([(lengths.index(b - a), a) for a, b in intervals], np.int64)


def _newer_part(length: int) -> int:
    """The largest power of two below `length`."""
    return 1 << (length - 1).bit_length() - 1


@subroutine()
def entry(table: np.ndarray, ring: int, step: int) -> int:
    """Which entry holds this ring's summary that ends at this step."""
    return table[ring, FIRST] + step % table[ring, DEPTH]


@subroutine()
def look_up(
    memory: np.ndarray, stride: int, table: np.ndarray, lookups: np.ndarray, step: int, out: np.ndarray
) -> None:
    """Copy each interval's summary from a slot's memory to `out`, (intervals, rows, columns)."""
    compact()
    size = out.shape[1] * out.shape[2]
    for interval in range(len(lookups)):
        source = entry(table, lookups[interval, 0], step - lookups[interval, 1]) * stride
        copy(memory, source, out, interval * size, size)
