"""The signature of a straight line, and Chen's identity, for many paths at once.

A signature here is a place in a flat float32 `memory` from which (terms, paths) numbers follow, with the
terms in iisignature's order. Lanes that run past the end of a row land in the next row, which is written
later, or in the padding that `lanes.padded` leaves after the last.
"""

from functools import cache
from itertools import product

import numpy as np

from streamsig.errors import StreamsigError
from streamsig.kernels import compact, subroutine
from streamsig.signature.lanes import WIDTH, load, repeat, store

MAX_LEVEL = 16
_INVERSES = 1 / np.arange(MAX_LEVEL + 1, dtype=np.float32).clip(1)


def term_count(dim: int, level: int) -> int:
    """How many terms a signature has, without the constant 1.

    >>> term_count(30, 4)
    837930
    """
    return sum(dim**length for length in range(1, level + 1))


def words(dim: int, level: int) -> list[tuple[int, ...]]:
    """For each term, the axes along which it integrates.

    >>> words(2, 2)
    [(0,), (1,), (0, 0), (0, 1), (1, 0), (1, 1)]
    """
    return [word for length in range(1, level + 1) for word in product(range(dim), repeat=length)]


@cache
def word_splits(dim: int, level: int) -> np.ndarray:
    """(terms, level - 1, 3): a word cut before its last 1, 2, ... letters.

    Each cut gives the terms of the head, of the tail, and of the tail's first letter.
    """
    if not 1 <= level <= MAX_LEVEL:
        raise StreamsigError(f"A signature's level is from 1 to {MAX_LEVEL}, not {level}.")
    splits = np.zeros((term_count(dim, level), level - 1, 3), np.uint32)
    for length in range(2, level + 1):
        rows = splits[term_count(dim, length - 1) : term_count(dim, length)]
        for tail in range(1, length):
            heads, tails = np.divmod(np.arange(len(rows)), dim**tail)
            rows[:, tail - 1, 0] = term_count(dim, length - tail - 1) + heads
            rows[:, tail - 1, 1] = term_count(dim, tail - 1) + tails
            rows[:, tail - 1, 2] = tails // dim ** (tail - 1)
    return splits


@subroutine()
def complete_line(memory: np.ndarray, line: int, paths: int, dim: int, splits: np.ndarray) -> None:
    """Fill in the higher levels of a straight line whose first level, its increment, is in place."""
    compact()
    first, count = dim, dim * dim
    for length in range(2, splits.shape[1] + 2):
        share = repeat(1 / length)
        for term in range(first, first + count):
            head, letter = line + splits[term, 0, 0] * paths, line + splits[term, 0, 1] * paths
            for path in range(0, paths, WIDTH):
                value = load(memory, head + path) * load(memory, letter + path) * share
                store(memory, line + term * paths + path, value)
        first, count = first + count, count * dim


@subroutine()
def join(
    memory: np.ndarray, joined: int, older: int, newer: int, paths: int, dim: int, splits: np.ndarray
) -> None:
    """Chen's identity: write the signature of one path followed by another, to a third place.

    Words that differ only in their last letter share their heads, and their tails are neighbours. So four
    are taken at once, and the last is repeated where there are fewer.
    """
    compact()
    first, count, last_lanes = 0, dim, paths - WIDTH if paths > WIDTH else 0
    for cuts in range(splits.shape[1] + 1):
        for word in range(first, first + count, dim):
            for term in range(word, word + dim, 4):
                b = paths * (term + 1 < word + dim)
                c = b + paths * (term + 2 < word + dim)
                d = c + paths * (term + 3 < word + dim)
                for lanes in range(0, paths, WIDTH):
                    path = lanes if lanes < last_lanes else last_lanes  # the next rows are partly written
                    old = older + term * paths + path
                    new = newer + term * paths + path
                    out = joined + term * paths + path
                    w = load(memory, old) + load(memory, new)
                    x = load(memory, old + b) + load(memory, new + b)
                    y = load(memory, old + c) + load(memory, new + c)
                    z = load(memory, old + d) + load(memory, new + d)
                    for cut in range(cuts):
                        head = load(memory, older + splits[term, cut, 0] * paths + path)
                        tail = newer + splits[term, cut, 1] * paths + path
                        w, x = w + head * load(memory, tail), x + head * load(memory, tail + b)
                        y, z = y + head * load(memory, tail + c), z + head * load(memory, tail + d)
                    store(memory, out, w)
                    store(memory, out + b, x)
                    store(memory, out + c, y)
                    store(memory, out + d, z)
        first, count = first + count, count * dim


@subroutine()
def extend(
    memory: np.ndarray, joined: int, older: int, line: int, paths: int, dim: int, splits: np.ndarray
) -> None:
    """As `join` when the newer path is a straight line, of which only the increment is in place.

    Horner's rule spares computing the line's own signature.
    """
    compact()
    first, count = 0, dim
    for cuts in range(splits.shape[1] + 1):
        for term in range(first, first + count):
            row = term * paths
            initial = line + (splits[term, cuts - 1, 0] if cuts else term) * paths
            for path in range(0, paths, WIDTH):
                total = load(memory, initial + path)
                for cut in range(cuts - 1, -1, -1):
                    head = load(memory, older + splits[term, cut, 0] * paths + path)
                    letter = load(memory, line + splits[term, cut, 2] * paths + path)
                    total = (head + total * repeat(_INVERSES[cut + 2])) * letter
                store(memory, joined + row + path, total + load(memory, older + row + path))
        first, count = first + count, count * dim
