"""A look at the first poses of a file, before they are read on."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

import numpy as np

from streamsig.capture.parsing.take import Rows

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
        if len(filled := np.flatnonzero((np.abs(rows.points) > 0).any(axis=(1, 2)))):
            sample = _with_more(sample, rows, filled[:: len(filled) // POSES_A_BLOCK | 1])
        seen += len(rows.times) if sample else 0
        if sample and (seen >= MAX_ROWS or is_enough(sample)):
            break
    return sample, chain(_emptied(held), blocks)


def _emptied(held: list[Rows]) -> Iterator[Rows]:
    """Lets go of each block once it has been read."""
    held.reverse()
    while held:
        yield held.pop()


def _with_more(sample: Rows | None, rows: Rows, chosen: np.ndarray) -> Rows:
    times, points = rows.times[chosen], rows.points[chosen]
    confidence = None if rows.confidence is None else rows.confidence[chosen]
    ids = None if rows.ids is None else [rows.ids[row] for row in chosen]
    if sample is None:
        return Rows(rows.layout, times, points, confidence, ids)
    return Rows(
        rows.layout,
        np.r_[sample.times, times],
        np.r_[sample.points, points],
        None if confidence is None or sample.confidence is None else np.r_[sample.confidence, confidence],
        None if ids is None or sample.ids is None else [*sample.ids, *ids],
    )
