"""Finding what repeats in a run of postures.

Each window of time proposes its principal direction as a movement. A movement's cycles form a chain whose
links score how surely each cycle repeats the one before. The sets are the pieces of chains, apart in
time, with the highest total score.
"""

from collections.abc import Iterable, Iterator

import numpy as np
from numba import njit

from streamsig.counting.cycles import MIN_RANGE, Cycles, find_cycles
from streamsig.counting.posture import RATE

WINDOWS = tuple(round(seconds * RATE) for seconds in (1.5, 3, 6, 12, 24))
HORIZON = 30 * RATE
"""A movement is followed this far on either side of the window that proposed it."""
MIN_MOVEMENT = 0.1
"""In the postures' unit. Standing people sway less."""
LINK_COST = 0.02
"""Taken off each link, so that a long run of small, unlike gestures adds up to nothing."""
SET_COST = 0.16
"""What the sum of a set's links must exceed. A link is worth about 0.7 in squats, and 0.15 in a wave."""
SAME_MOVEMENT = 0.8
"""The cosine above which two movements are one exercise."""
MIN_PAUSE = 4 * RATE


def principal_direction(window: np.ndarray) -> np.ndarray:
    """By four steps of the power method, which come near enough. Zero if nothing moves."""
    centred = window - window.mean(axis=0)
    scatter = centred.T @ centred
    direction = scatter[scatter.diagonal().argmax()]
    for _ in range(4):
        direction = scatter @ direction
        direction /= np.linalg.norm(direction) or 1
    return direction


def propose(window: np.ndarray) -> Iterator[np.ndarray]:
    """The window's principal direction, as long as its range, and with either end as rest."""
    direction = principal_direction(window)
    along = np.sort(window @ direction)
    outliers = len(along) // 32
    if (length := along[-1 - outliers] - along[outliers]) > MIN_MOVEMENT:
        yield from (length * direction, -length * direction)


def follow(postures: np.ndarray, movement: np.ndarray, first: int, stop: int) -> Cycles:
    """The chain that a window proposes. A first pass, near the window, makes the movement a typical one."""
    near = find_cycles(postures, movement, 2 * first - stop, 2 * stop - first)
    if not len(near.far):
        return near
    return find_cycles(postures, typical_movement(near), first - HORIZON, stop + HORIZON)


def typical_movement(cycles: Cycles) -> np.ndarray:
    """The median reach. Cycles that are the other way round than the first are turned."""
    return _median(cycles.reach * np.copysign(1, cycles.reach @ cycles.reach[0])[:, None]).astype(float)


def ranges(cycles: Cycles) -> np.ndarray:
    """How far each cycle went, as a share of the median."""
    sizes = np.linalg.norm(cycles.reach, axis=1)
    return sizes / np.median(sizes)


def pause_after(duration: float | np.ndarray) -> np.ndarray:
    """The steps of rest that end a set of cycles this long."""
    return np.maximum(MIN_PAUSE, 1.5 * duration)


def cosine(first: np.ndarray, second: np.ndarray) -> float:
    return float(first @ second / (np.linalg.norm(first) * np.linalg.norm(second)))


def best_sets(chains: Iterable[Cycles]) -> list[Cycles]:
    """The best pieces of these chains, joined where neither a pause nor a change of exercise parts them."""
    if not (chains := [chain for chain in chains if len(chain.far) > 1]):
        return []
    cycles, links = Cycles.joined(chains), np.concatenate([links_of(chain) for chain in chains])
    rows, opens = _best_pieces(cycles.start, cycles.end, links, SET_COST)
    sets: list[Cycles] = []
    for piece in map(cycles.take, np.split(rows, np.flatnonzero(opens))[1:]):
        if sets and _continues(sets[-1], piece):
            piece = Cycles.joined([sets.pop(), piece])
        sets.append(piece)
    whole = (found.take(ranges(found) > MIN_RANGE) for found in sets)
    return [found for found in whole if len(found.far) > 1]


def links_of(chain: Cycles) -> np.ndarray:
    """The score for each cycle repeating the one before it; minus infinity where it cannot."""
    links = np.minimum(chain.extent[1:], chain.extent[:-1]) * chain.similarity[1:] - LINK_COST
    paused = chain.start[1:] - chain.end[:-1] > pause_after((chain.end - chain.start)[:-1])
    # With rest and far point mistaken for each other, a pause looks like one unusually long hold.
    overlong = chain.held - _median(chain.held) > MIN_PAUSE
    links[paused | overlong[1:] | overlong[:-1]] = -np.inf
    return np.concatenate([[-np.inf], links])


def _median(rows: np.ndarray) -> np.ndarray:
    """As `np.median` along the first axis, without its overhead, which outweighs the work on a few rows."""
    ordered = np.sort(rows, axis=0)
    return (ordered[len(rows) // 2] + ordered[(len(rows) - 1) // 2]) / 2


@njit(cache=True)
def _best_pieces(
    starts: np.ndarray, ends: np.ndarray, links: np.ndarray, cost: float
) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the best choice of cycles, and which of them open a piece. By dynamic programming."""
    total, before = np.zeros(len(links) + 1), np.empty(len(links), np.int64)  # row -1 is the empty choice
    opens = np.ones(len(links), np.bool_)
    best_until, now = np.full(ends.max() + 1, -1), 0
    for row in np.argsort(ends, kind="mergesort"):
        best_until[now : ends[row] + 1], now = best_until[now], ends[row]
        before[row] = best_until[starts[row]]
        total[row] = total[before[row]] - cost
        if total[row - 1] + links[row] > total[row]:
            total[row], before[row], opens[row] = total[row - 1] + links[row], row - 1, False
        if total[row] > total[best_until[now]]:
            best_until[now] = row
    chosen, row = [], best_until[now]
    while row >= 0:
        chosen.append(row)
        row = before[row]
    rows = np.array(chosen[::-1], np.int64)
    return rows, opens[rows]


def _continues(earlier: Cycles, later: Cycles) -> bool:
    rested = later.start[0] - earlier.end[-1] > pause_after(earlier.end[-1] - earlier.start[-1])
    return not rested and abs(cosine(typical_movement(earlier), typical_movement(later))) > SAME_MOVEMENT
