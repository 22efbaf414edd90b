"""A look at the first poses of a file, before they are read on."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import chain

import numpy as np

from streamsig.capture.parsing.raw import Rows

MAX_ROWS = 9000
"""How far to look ahead from the first pose: five minutes of one person."""
POSES_A_BLOCK = 32


def look_ahead(
    blocks: Iterable[Rows], is_enough: Callable[[Rows], bool] = lambda sample: True
) -> tuple[Rows | None, Iterator[Rows]]:
    """Some of the first rows that hold a pose, if there are any; and all the blocks, still to be read."""
    blocks, held, sample, seen = iter(blocks), [], None, 0
    for rows in blocks:
        held.append(rows)
        if more := _some_poses(rows):
            sample = _joined(sample, more) if sample else more
        seen += len(rows.times) if sample else 0
        if sample and (seen >= MAX_ROWS or is_enough(sample)):
            break
    return sample, chain(_emptied(held), blocks)


def _emptied(held: list[Rows]) -> Iterator[Rows]:
    """Lets go of each block once it has been read."""
    held.reverse()
    while held:
        yield held.pop()


@lru_cache(maxsize=2)
def _some_poses(rows: Rows) -> Rows | None:
    """Cached, so that the checks which look at one block get one sample, and share what they find in it."""
    if not len(filled := np.flatnonzero((np.abs(rows.points) > 0).any(axis=(1, 2)))):
        return None
    chosen = filled[:: len(filled) // POSES_A_BLOCK | 1]
    confidence = None if rows.confidence is None else rows.confidence[chosen]
    ids = None if rows.ids is None else [rows.ids[row] for row in chosen.tolist()]
    return Rows(rows.layout, rows.times[chosen], rows.points[chosen], confidence, ids)


def _joined(a: Rows, b: Rows) -> Rows:
    return Rows(
        a.layout,
        np.r_[a.times, b.times],
        np.r_[a.points, b.points],
        None if a.confidence is None or b.confidence is None else np.r_[a.confidence, b.confidence],
        None if a.ids is None or b.ids is None else [*a.ids, *b.ids],
    )
