"""Counting one person's repetitions as they happen, by searching their recent past again and again."""

import math
from itertools import compress

import numpy as np

from streamsig.counting.cycles import AT_REST, MAX_STEPS, MIN_RANGE, Cycles, find_cycles, position
from streamsig.counting.posture import RATE, Skeleton
from streamsig.counting.search import (
    MIN_PAUSE,
    SAME_MOVEMENT,
    WINDOWS,
    best_sets,
    cosine,
    follow,
    pause_after,
    propose,
    typical_movement,
)
from streamsig.counting.sets import Repetition
from streamsig.counting.untaught import repetitions_of

PAST_SECONDS = 45.0
SEARCH_SECONDS, EAGER_SECONDS = 0.5, 0.06
"""Searches are `SEARCH_SECONDS` apart, or `EAGER_SECONDS` while a repetition looks complete."""
RETURNED, SETTLED_STEPS = 0.8, 5
"""A repetition is complete once it is `RETURNED` of the way back, or no further for `SETTLED_STEPS`."""
UNDER_WAY = 0.25
"""The progress from which a repetition has begun."""
OPPOSITE = -0.5
"""The cosine below which a movement is the running one, with rest and far point exchanged."""


Completion = tuple[Repetition, int]
"""A repetition, and its number in its set."""


class _Past:
    """The limbs of the last `PAST_SECONDS` at least, in arrays that are seldom copied."""

    def __init__(self) -> None:
        self._times, self._limbs, self._size = np.empty(0), np.empty(0), 0

    @property
    def times(self) -> np.ndarray:
        return self._times[: self._size]

    def append(self, time: float, limbs: np.ndarray) -> None:
        if self._size == len(self._times):
            times, kept = self.since(time - PAST_SECONDS)
            self._size, room = len(times), 2 * len(times) + RATE
            self._times, self._limbs = np.resize(times, room), np.resize(kept, (room, *limbs.shape))
        self._times[self._size], self._limbs[self._size] = time, limbs
        self._size += 1

    def since(self, time: float) -> tuple[np.ndarray, np.ndarray]:
        first = max(int(np.searchsorted(self.times, time)) - 1, 0)
        return self.times[first:], self._limbs[first : self._size]


class PersonCounter:
    """A set is found after its second repetition at the earliest. Its first ones then complete together."""

    def __init__(self, skeleton: Skeleton) -> None:
        self.count = 0
        self.progress = 0.0
        self.similarity = 0.0
        """The cosine between the latest repetition and its set's movement."""
        self.departure, self.range = 0.0, 0.0
        """When the repetition under way left rest, and how far it has gone."""
        self._skeleton, self._past = skeleton, _Past()
        self._movement: np.ndarray | None = None
        self._searched = self._counted = self._resting = self._expires = -math.inf
        """The times of the last search, the last repetition's end, the last rest, and the set's end."""

    @property
    def last_seen(self) -> float:
        return float(self._past.times[-1])

    def push(self, time: float, points: np.ndarray) -> list[Completion]:
        """Take (joints, dims) at a later time than before."""
        self._past.append(time, self._skeleton.limbs(points))
        completions = []
        self._update_progress()
        if time - self._searched >= (EAGER_SECONDS if self.progress >= 1 else SEARCH_SECONDS):
            completions = self.search()
        if time > self._expires + (MAX_STEPS / RATE if self.progress > UNDER_WAY else 0):
            self._movement, self.count, self.progress, self.similarity = None, 0, 0.0, 0.0
        return completions

    def search(self, last: bool = False) -> list[Completion]:
        """The repetitions not counted yet. The `last` search does not wait for anything."""
        self._searched = self.last_seen
        origin, postures = self._postures(self.last_seen - PAST_SECONDS)
        if (cycles := self._latest_set(postures)) is None:
            return []
        if anew := self._starts_anew(cycles, origin):
            cycles = _from_rest(postures, cycles, round(max(self._counted - origin, 0) * RATE))
        movement, due = typical_movement(cycles), origin + cycles.far / RATE > self._counted
        due[-1] &= last or _is_settled(postures, cycles, movement)
        if due.sum() < (2 if anew else 1):
            return []
        if anew:
            self.count = 0
        repetitions = list(compress(repetitions_of(cycles, origin), due))
        completions = [(it, self.count + number) for number, it in enumerate(repetitions, 1)]
        self.count, self._counted, self._movement = completions[-1][1], repetitions[-1].end, movement
        self.similarity, self._resting = max(cosine(cycles.reach[due][-1], movement), 0), self._counted
        self._expires = self.last_seen + float(pause_after(np.median(np.diff(cycles.far)))) / RATE
        self._update_progress()
        return completions

    def _postures(self, since: float) -> tuple[float, np.ndarray]:
        times, limbs = self._past.since(since)
        return float(times[0]), self._skeleton.postures(times, limbs)

    def _latest_set(self, postures: np.ndarray) -> Cycles | None:
        now, running = len(postures), self._movement
        proposals = [
            (it, steps) for steps in WINDOWS if steps <= 2 * now for it in propose(postures[-steps:])
        ]
        if running is not None:
            proposals = [
                (running, WINDOWS[-1]),
                *(it for it in proposals if cosine(it[0], running) > OPPOSITE),
            ]
        sets = best_sets(follow(postures, movement, now - steps, now) for movement, steps in proposals)
        return sets[-1] if sets else None

    def _starts_anew(self, cycles: Cycles, origin: float) -> bool:
        return self._movement is None or (
            origin + cycles.far[0] / RATE > self._counted
            and cosine(typical_movement(cycles), self._movement) < SAME_MOVEMENT
        )

    def _update_progress(self) -> None:
        """The way out is the first half of the progress, and the way back the second."""
        if self._movement is None:
            return
        origin, postures = self._postures(self._resting)
        along = position(postures, self._movement)
        height = along - np.minimum.accumulate(along)
        far = int(height.argmax())
        self.departure = origin + int(np.flatnonzero(height[: far + 1] <= AT_REST)[-1]) / RATE
        self.range = float(height[far])
        if (out := min(self.range, 1.0) / 2) < MIN_RANGE / 2:
            self.progress = float(height[-1] / 2)
        else:
            self.progress = out + (1 - out) * min(float(height[far] - height[-1]) / RETURNED, 1.0)
        # Back at rest with nothing counted: the next attempt is measured afresh.
        if (
            self.range > AT_REST
            and height[-SETTLED_STEPS:].max() <= AT_REST
            and _has_stopped_falling(along[far:])
        ):
            self._resting = self.last_seen


def _is_settled(postures: np.ndarray, cycles: Cycles, movement: np.ndarray) -> bool:
    """Whether the last cycle is complete. An unlike one waits, as it may be the first of another exercise."""
    along = position(postures[cycles.far[-1] :], movement)
    alike = cosine(cycles.reach[-1], movement) > SAME_MOVEMENT
    returned = along[0] - along[-1] >= RETURNED or _has_stopped_falling(along)
    return bool(returned and (alike or len(postures) - cycles.end[-1] > MIN_PAUSE))


def _has_stopped_falling(along: np.ndarray) -> bool:
    return bool(along.argmin() < len(along) - SETTLED_STEPS)


def _from_rest(postures: np.ndarray, cycles: Cycles, first: int) -> Cycles:
    """A set begins at rest. If a whole stroke leads into these cycles, their far point is the true rest."""
    movement = -typical_movement(cycles)
    other = find_cycles(postures, movement, first, len(postures))
    other = other.take(other.end > cycles.start[0])
    return other if len(other.far) >= len(cycles.far) and other.far[0] < cycles.far[0] else cycles
