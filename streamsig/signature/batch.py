"""Signatures of whole paths, and of intervals of them."""

from collections.abc import Sequence

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from streamsig.signature.chen import complete_line, join, word_splits
from streamsig.signature.lanes import WIDTH, aligned_zeros, padded
from streamsig.signature.rings import Interval, copy

BLOCK_VALUES = 1200
"""Paths are taken in blocks whose signatures hold about this many values, to stay in the nearest cache."""


def signature(paths: ArrayLike, level: int) -> np.ndarray:
    """(..., points, dim) -> (..., terms) float32, as `iisignature.sig`.

    >>> signature([(0, 0), (1, 0), (1, 1)], level=2).tolist()
    [1.0, 1.0, 0.5, 1.0, 0.0, 0.5]
    """
    paths = np.asarray(paths)
    columns = np.moveaxis(paths.reshape(-1, *paths.shape[-2:]), 0, -1)
    terms = interval_signatures(columns, level, [(0, len(columns) - 1)])[0]
    return terms.T.reshape(*paths.shape[:-2], len(terms))


def interval_signatures(paths: np.ndarray, level: int, spans: Sequence[Interval]) -> np.ndarray:
    """(points, dim, paths) -> (spans, terms, paths) float32. A span is the index of a first and a last point.

    Each step of a path is visited once, however many spans hold it.
    """
    points, dim, count = paths.shape
    cuts, pieces = np.unique(spans, return_inverse=True)
    if cuts[0] < 0 or cuts[-1] >= points or any(first > last for first, last in spans):
        raise ValueError(f"the spans {spans} do not lie within {points} points")
    splits = word_splits(dim, level)
    block = WIDTH * max(1, BLOCK_VALUES // (WIDTH * len(splits)))
    stride = padded(len(splits) * block)
    memory = aligned_zeros((len(cuts) + 3) * stride).reshape(-1, stride)
    out = np.empty((len(spans), len(splits), count), np.float32)
    paths = np.ascontiguousarray(paths, np.float32 if paths.dtype == np.float32 else np.float64)
    _signatures(paths, splits, cuts, pieces.reshape(-1, 2), block, memory, out)
    return out


@njit(cache=True, nogil=True)
def _signatures(
    paths: np.ndarray,
    splits: np.ndarray,
    cuts: np.ndarray,
    spans: np.ndarray,
    block: int,
    entries: np.ndarray,
    out: np.ndarray,
) -> None:
    """`spans` index `cuts`. `entries` has room for the piece between each two cuts, and for four more."""
    dim, count = paths.shape[1:]
    memory, stride, flat = entries.reshape(-1), entries.shape[1], out.reshape(-1)
    still, line, total, spare = 0, stride, 2 * stride, 3 * stride
    pieces = (4 + np.arange(len(cuts) - 1)) * stride
    for start in range(0, count, block):
        width = min(block, count - start)
        for piece in range(len(pieces)):
            for point in range(cuts[piece], cuts[piece + 1]):
                begins = point == cuts[piece]
                place = pieces[piece] if begins else line
                for axis in range(dim):
                    here, there = paths[point, axis, start:], paths[point + 1, axis, start:]
                    increments = memory[place + axis * width :]
                    for path in range(width):
                        increments[path] = there[path] - here[path]
                complete_line(memory, place, width, dim, splits)
                if not begins:
                    join(memory, spare, pieces[piece], line, width, dim, splits)
                    pieces[piece], spare = spare, pieces[piece]
        for span in range(len(spans)):
            first, last = spans[span, 0], spans[span, 1]
            result = pieces[first] if first < last else still
            for piece in range(first + 1, last):
                join(memory, spare, result, pieces[piece], width, dim, splits)
                result, total, spare = spare, spare, total
            for term in range(len(splits)):
                copy(memory, result + term * width, flat, (span * len(splits) + term) * count + start, width)
