"""Signatures of whole paths, and of intervals of them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from streamsig.kernels import copy, kernel
from streamsig.signature.chen import complete_line, extend, join, word_splits
from streamsig.signature.lanes import WIDTH, aligned_zeros, padded
from streamsig.signature.rings import Interval

BLOCK_VALUES = 3000
"""Paths are taken in blocks whose signatures hold about this many values, to stay in the nearest caches."""
_join = kernel()(join)


def signature(paths: ArrayLike, level: int) -> np.ndarray:
    """(..., points, dim) -> (..., terms) float32, as `iisignature.sig`.

    >>> signature([(0, 0), (1, 0), (1, 1)], level=2).tolist()
    [1.0, 1.0, 0.5, 1.0, 0.0, 0.5]
    """
    paths = np.asarray(paths)
    columns = np.moveaxis(paths.reshape(-1, *paths.shape[-2:]), 0, -1)
    terms = interval_signatures(columns, level, [(0, len(columns) - 1)])[0]
    return terms.T.reshape(*paths.shape[:-2], len(terms))


def interval_signatures(
    paths: np.ndarray, level: int, spans: Sequence[Interval], out: np.ndarray | None = None
) -> np.ndarray:
    """(points, dim, paths) -> (spans, terms, paths) float32. A span is the index of a first and a last point.

    Each step of a path is visited once, however many spans hold it.
    """
    points, dim, count = paths.shape
    if not all(0 <= first <= last < points for first, last in spans):
        raise ValueError(f"the spans {spans} do not lie within {points} points")
    splits = word_splits(dim, level)
    shape = (len(spans), len(splits), count)
    if out is None:
        out = np.empty(shape, np.float32)
    elif out.shape != shape or out.dtype != np.float32 or not out.flags.c_contiguous:
        raise ValueError(f"`out` should be a contiguous float32 array of shape {shape}")
    cuts = sorted({end for span in spans for end in span})
    pieces = np.searchsorted(cuts, spans)
    block = max(1, min(count, WIDTH * max(1, BLOCK_VALUES // (WIDTH * len(splits)))))
    stride = padded(len(splits) * block)
    memory = aligned_zeros((len(cuts) + 3) * stride).reshape(-1, stride)
    increments = np.empty((points - 1, dim, count), np.float32)
    np.subtract(paths[1:], paths[:-1], out=increments, casting="unsafe")
    _signatures(
        increments, splits, np.array(cuts), pieces, block, memory, np.arange(4, len(memory)) * stride, out
    )
    return out


def concatenated(older: np.ndarray, newer: np.ndarray, dim: int, level: int) -> np.ndarray:
    """The signatures of paths followed by other paths, from theirs. All three are (terms, paths)."""
    memory = np.zeros((3, stride := padded(older.size)), np.float32)
    memory[0, : older.size], memory[1, : older.size] = older.ravel(), newer.ravel()
    splits = word_splits(dim, level)
    result = memory[2, : older.size].reshape(len(splits), -1)
    _join(memory.ravel(), 2 * stride, 0, stride, result.shape[1], dim, splits)
    return result


@kernel()
def _signatures(
    increments: np.ndarray,
    splits: np.ndarray,
    cuts: np.ndarray,
    spans: np.ndarray,
    block: int,
    memory: np.ndarray,
    pieces: np.ndarray,
    out: np.ndarray,
) -> None:
    """`spans` index `cuts`. `memory` has four rows for work, and at `pieces` one between each two cuts."""
    _, dim, count = increments.shape
    still, line, total, spare = 0, memory.shape[1], 2 * memory.shape[1], 3 * memory.shape[1]
    for start in range(0, count, block):
        width = min(block, count - start)
        for piece in range(len(pieces)):
            for step in range(cuts[piece], cuts[piece + 1]):
                begins = step == cuts[piece]
                place = pieces[piece] if begins else line
                for axis in range(dim):
                    copy(increments, (step * dim + axis) * count + start, memory, place + axis * width, width)
                if begins:
                    complete_line(memory, place, width, dim, splits)
                else:
                    extend(memory, spare, pieces[piece], line, width, dim, splits)
                    pieces[piece], spare = spare, pieces[piece]
        for span in range(len(spans)):
            first, last = spans[span, 0], spans[span, 1]
            result = pieces[first] if first < last else still
            for piece in range(first + 1, last):
                join(memory, spare, result, pieces[piece], width, dim, splits)
                result, total, spare = spare, spare, total
            for term in range(len(splits)):
                copy(memory, result + term * width, out, (span * len(splits) + term) * count + start, width)
