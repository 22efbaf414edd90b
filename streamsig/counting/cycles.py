"""The cycles of one movement: out from rest to a far point, and back."""

from typing import NamedTuple

import numpy as np
from numba import njit

from streamsig.counting.posture import RATE

REVERSAL = 0.45
"""Going back by less than this share of the movement is a bounce, not a turn."""
MIN_RANGE = 0.65
"""A cycle that goes less far was given up."""
AT_REST = 0.15
"""A cycle starts and ends within this share of its range from rest."""
STILL_RANGE, STILL_STEPS = 0.06, 12
"""A hold begins once the body has stayed within `STILL_RANGE` of the movement for `STILL_STEPS`."""
MAX_STEPS = 20 * RATE
SAMPLES = 9
TEMPO_POWER = 1.5


class Cycles(NamedTuple):
    """A row for each cycle. Times are steps."""

    start: np.ndarray
    far: np.ndarray
    end: np.ndarray
    reach: np.ndarray
    """(cycles, features): from rest to the far point."""
    extent: np.ndarray
    """How far it went along the movement, up to the movement's own length."""
    held: np.ndarray
    """The steps that it spent in holds."""
    similarity: np.ndarray
    """To the cycle before, from 0 to 1: 2 p.q / (p.p + q.q) of their paths, times the ratio of their
    durations to the `TEMPO_POWER`. Holds are left out of both."""

    def take(self, rows: np.ndarray | slice) -> "Cycles":
        return Cycles(*(column[rows] for column in self))

    @classmethod
    def joined(cls, parts: list["Cycles"]) -> "Cycles":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def position(postures: np.ndarray, movement: np.ndarray) -> np.ndarray:
    """(steps,): where the body is along `movement`, a vector from rest to the far point, in its lengths."""
    return postures @ (movement / (movement @ movement))


def find_cycles(postures: np.ndarray, movement: np.ndarray, first: int, stop: int) -> Cycles:
    """The completed cycles of `movement` in `postures[first:stop]`."""
    first = max(first, 0)
    postures = postures[first:stop]
    along, length = position(postures, movement), np.linalg.norm(movement)
    start, far, end = _turns(along).T
    strokes = (postures[far] - postures[np.stack([start, end])]) / (1 - AT_REST)
    sizes = np.linalg.norm(strokes, axis=2)
    ranges, cosines = sizes.min(axis=0) / length, (strokes @ movement / sizes).min(axis=0) / length
    # Halfway round a half circle is 0.71 of the distance, but only 0.5 along the movement.
    kept = (ranges * np.sqrt(cosines) > MIN_RANGE) & (end - start < MAX_STEPS)
    start, end = start[kept], end[kept]
    return Cycles(
        first + start,
        first + far[kept],
        first + end,
        strokes[0, kept].astype(np.float32),
        (length * np.minimum(ranges, 1) * cosines)[kept],
        *_compared(postures, along, start, end),
    )


@njit(cache=True)
def _turns(along: np.ndarray) -> np.ndarray:
    """(cycles, 3): the steps at which each starts, peaks and ends."""
    extremes, rising = [0], False
    for step in range(len(along)):
        onward = (along[step] - along[extremes[-1]]) * (1 if rising else -1)
        if onward > 0:
            extremes[-1] = step
        elif onward < -REVERSAL:
            extremes.append(step)
            rising = not rising
    turns = np.empty(((len(extremes) - 1) // 2, 3), np.int64)
    for row in range(len(turns)):
        rest, far, back = extremes[2 * row], extremes[2 * row + 1], extremes[2 * row + 2]
        turns[row] = _foot(along, far, rest), far, _foot(along, far, back)
    return turns


@njit(cache=True)
def _foot(along: np.ndarray, far: int, rest: int) -> int:
    """The step nearest to `far` at which the body is at rest, on the way to `rest`."""
    depth = (1 - AT_REST) * (along[far] - along[rest])
    step = far
    while along[far] - along[step] < depth:
        step += 1 if rest > far else -1
    return step


@njit(cache=True)
def _compared(
    postures: np.ndarray, along: np.ndarray, starts: np.ndarray, ends: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each cycle's `held` and `similarity`."""
    held, similarity = np.empty(len(starts)), np.zeros(len(starts))
    path, duration = np.zeros(SAMPLES * postures.shape[1]), 1
    for row in range(len(starts)):
        steps = _moving_steps(along, starts[row], ends[row])
        earlier, path = path, _path(postures, steps)
        tempo, duration = min(duration, len(steps)) / max(duration, len(steps)), len(steps)
        held[row] = ends[row] + 1 - starts[row] - duration
        overlap = 2 * (path * earlier).sum() / (path**2 + earlier**2).sum()
        similarity[row] = max(overlap, 0) * tempo**TEMPO_POWER
    return held, similarity


@njit(cache=True)
def _moving_steps(along: np.ndarray, start: int, end: int) -> list[int]:
    moved, steps = start, []
    for step in range(start, end + 1):
        if abs(along[step] - along[moved]) > STILL_RANGE:
            moved = step
        if step - moved < STILL_STEPS:
            steps.append(step)
    return steps


@njit(cache=True)
def _path(postures: np.ndarray, steps: list[int]) -> np.ndarray:
    """The postures at `SAMPLES` of the steps, evenly spread, less their mean and flattened."""
    path = np.empty((SAMPLES, postures.shape[1]))
    for sample in range(SAMPLES):
        path[sample] = postures[steps[round(sample * (len(steps) - 1) / (SAMPLES - 1))]]
    return (path - path.sum(axis=0) / SAMPLES).ravel()
