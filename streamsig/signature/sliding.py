"""Signatures of the recent past of many paths, updated a step at a time."""

from collections.abc import Sequence
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from streamsig.errors import StreamsigError
from streamsig.kernels import compact, kernel
from streamsig.signature.chen import MAX_LEVEL, complete_line, join, term_count, word_splits
from streamsig.signature.lanes import aligned_zeros
from streamsig.signature.rings import LENGTH, NEWER, OLDER, Interval, Rings, entry, look_up

_MISUSE = "the values have the wrong shape, or a slot was never reset"


class SignatureBank:
    """The sliding signatures of the same `paths` for any number of people, each in a numbered slot."""

    def __init__(self, dim: int, level: int, intervals: Sequence[Interval], paths: int) -> None:
        if not all(isinstance(n, Integral) and n > 0 for n in (dim, level, paths)) or level > MAX_LEVEL:
            raise StreamsigError(
                f"dim, level and the number of paths should be whole numbers from 1 up, and level at most "
                f"{MAX_LEVEL}; got {dim}, {level} and {paths}."
            )
        self.shape = (len(intervals), term_count(int(dim), int(level)), int(paths))
        self._rings = Rings(intervals, self.shape[1] * self.shape[2])
        self._splits = word_splits(dim, level)
        self._latest = np.zeros((0, paths, dim))

    def reset(self, slot: int) -> None:
        """Start a slot, new or used, with paths that have stood still."""
        self._rings.reset(slot)
        if missing := len(self._rings.steps) - len(self._latest):
            self._latest = np.pad(self._latest, [(0, missing), (0, 0), (0, 0)])

    def advance(self, slots: np.ndarray, points: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
        """(n,) slots and (n, paths, dim) points -> (n, intervals, terms, paths) float32.

        Rows are taken in order, so one slot repeated is one person over time.
        """
        return self._run(slots, points, True, out)

    def advance_by(self, slots: np.ndarray, increments: np.ndarray) -> np.ndarray:
        """As `advance`, given each path's step instead of its new point."""
        return self._run(slots, increments, False, None)

    def _run(
        self, slots: np.ndarray, values: np.ndarray, are_points: bool, out: np.ndarray | None
    ) -> np.ndarray:
        if values.shape != (len(slots), *self._latest.shape[1:]):
            raise ValueError(_MISUSE)
        if out is None:
            out = np.empty((len(slots), *self.shape), np.float32)
        rings = self._rings
        _advance(
            slots, values, are_points, self._latest, self._splits,
            rings.memory, rings.stride, rings.table, rings.lookups, rings.steps, out,
        )  # fmt: skip
        return out


class SlidingSignature:
    """The signatures of several paths over intervals that trail their newest point.

    An interval `(a, b)` is the path from `b` pushes ago to `a` pushes ago. Before the first push a path
    stands still. A NaN spoils only its own path, and only the intervals that touch it.

    >>> window = SlidingSignature(dim=2, level=2, intervals=[(0, 2), (0, 1)])
    >>> for point in [(0, 0), (1, 0), (1, 1)]:
    ...     terms = window.push([point])
    >>> terms[:, 0].tolist()
    [[1.0, 1.0, 0.5, 1.0, 0.0, 0.5], [0.0, 1.0, 0.0, 0.0, 0.0, 0.5]]
    """

    def __init__(self, dim: int, level: int, intervals: Sequence[Interval]) -> None:
        self.dim, self.level, self.intervals = dim, level, list(intervals)
        self._bank = SignatureBank(dim, level, self.intervals, paths=1)  # refuses bad settings at once
        self._shape: tuple[int, ...] | None = None
        self._slot = np.zeros(1, np.int64)

    def push(self, points: ArrayLike) -> np.ndarray:
        """(paths, dim) -> (intervals, paths, terms) float32, in iisignature's order of terms.

        The result is a view that the next push overwrites.
        """
        points = np.ascontiguousarray(points, np.float64)
        if points.shape != self._shape:
            self._start(points.shape)
        return self._bank.advance(self._slot, points[None], self._out)[0].transpose(0, 2, 1)

    def _start(self, shape: tuple[int, ...]) -> None:
        if self._shape or len(shape) != 2 or shape[1] != self.dim:
            expected = f"{self._shape}, as before" if self._shape else f"(paths, {self.dim})"
            raise StreamsigError(f"push takes points of shape {expected}; got {shape}.")
        self._bank = SignatureBank(self.dim, self.level, self.intervals, paths=shape[0])
        self._bank.reset(0)
        self._out = aligned_zeros(int(np.prod(self._bank.shape))).reshape(1, *self._bank.shape)
        self._shape = shape


@kernel()
def _advance(
    slots: np.ndarray,
    values: np.ndarray,
    are_points: bool,
    latest: np.ndarray,
    splits: np.ndarray,
    memories: np.ndarray,
    stride: int,
    table: np.ndarray,
    lookups: np.ndarray,
    steps: np.ndarray,
    out: np.ndarray,
) -> None:
    compact()
    _, paths, dim = latest.shape
    for row in range(len(slots)):
        slot = slots[row]
        if not 0 <= slot < len(steps):
            raise ValueError(_MISUSE)
        memory, step = memories[slot], steps[slot]
        line = entry(table, 0, step) * stride
        for axis in range(dim):
            for path in range(paths):
                increment = point = np.float64(values[row, path, axis])
                if are_points:  # subtracted in float64, so that a far origin costs no precision
                    increment -= latest[slot, path, axis] if step else point
                    latest[slot, path, axis] = point
                memory[np.uint64(line + axis * paths + path)] = increment
        complete_line(memory, line, paths, dim, splits)
        for ring in range(1, len(table)):
            newer = entry(table, table[ring, NEWER], step) * stride
            older = entry(table, table[ring, OLDER], step - table[table[ring, NEWER], LENGTH]) * stride
            join(memory, entry(table, ring, step) * stride, older, newer, paths, dim, splits)
        look_up(memory, stride, table, lookups, step, out[row])
        steps[slot] += 1
