"""The sets of whatever repeats in a whole recording."""

from collections.abc import Iterator

import numpy as np

from streamsig.counting.cycles import MAX_STEPS, Cycles, find_cycles
from streamsig.counting.posture import RATE, skeleton_of
from streamsig.counting.search import WINDOWS, best_sets, follow, links_of, propose, ranges, typical_movement
from streamsig.counting.sets import Repetition, RepetitionSet
from streamsig.pose.recording import Recording
from streamsig.pose.tracker import MEMORY
from streamsig.pose.trust import trusted

WHOLE = 0.9
"""A whole cycle covers this share of the movement. Getting into position covers less."""
LONE_EXTENT, LONE_SHARE = 0.5, 1 / 3
"""A cycle that is not repeated counts only from `LONE_EXTENT` and `LONE_SHARE` of the recording up."""


def untaught_sets(recording: Recording) -> Iterator[RepetitionSet]:
    for person in range(recording.points.shape[1]):
        for origin, postures in appearances(recording, person):
            for cycles in _find_sets(postures, recording.duration):
                yield RepetitionSet(person, None, repetitions_of(cycles, origin))


def appearances(recording: Recording, person: int) -> Iterator[tuple[float, np.ndarray]]:
    """The first time and the postures of each stretch in which the person is in view."""
    confidence = None if recording.confidence is None else recording.confidence[:, person]
    points = trusted(recording.points[:, person], confidence, recording.layout)
    skeleton = skeleton_of(recording.layout)
    seen = np.flatnonzero(~np.isnan(points[..., 0]).all(axis=1))
    for rows in np.split(seen, np.flatnonzero(np.diff(recording.times[seen]) > MEMORY) + 1):
        if len(rows):
            times = recording.times[rows]
            yield float(times[0]), skeleton.postures(times, skeleton.limbs(points[rows]))


def repetitions_of(cycles: Cycles, origin: float) -> tuple[Repetition, ...]:
    """The cycles of one set, whose step 0 is at the time `origin`."""
    columns = origin + cycles.start / RATE, origin + cycles.end / RATE, ranges(cycles)
    return tuple(Repetition(*row) for row in np.column_stack(columns).round(3).tolist())


def _find_sets(postures: np.ndarray, seconds: float) -> list[Cycles]:
    """The sets in (steps, features), in order. `seconds` is the length of the whole recording."""
    chains = [
        follow(postures, movement, first, first + steps)
        for steps in WINDOWS
        for first in range(0, len(postures) - steps // 2, steps // 2)
        for movement in propose(postures[first : first + steps])
    ]
    sets = best_sets(chains)
    for place, cycles in enumerate(sets):
        first = sets[place - 1].end[-1] if place else 0
        stop = sets[place + 1].start[0] if place + 1 < len(sets) else len(postures)
        sets[place] = _recounted(postures, cycles, first, stop)
    return sets or _lone_cycle(chains, seconds * RATE)


def _recounted(postures: np.ndarray, cycles: Cycles, first: int, stop: int) -> Cycles:
    """The set as one chain between the steps `first` and `stop`, if that has more cycles.

    A set loses a cycle where two pieces were joined, and where rest and far point were exchanged.
    Exchanging them back needs whole cycles at both ends.
    """
    typical = typical_movement(cycles)
    first, stop = max(first, cycles.start[0] - MAX_STEPS), min(stop, cycles.end[-1] + MAX_STEPS)
    for movement, whole in ((typical, 0), (-typical, WHOLE)):
        other = find_cycles(postures, movement, first, stop)
        other = other.take((other.end > cycles.start[0]) & (other.start < cycles.end[-1]))
        if (
            len(other.far) > len(cycles.far)
            and other.extent[[0, -1]].min() > whole * np.linalg.norm(movement)
            and np.isfinite(links_of(other)[1:]).all()
        ):
            return other
    return cycles


def _lone_cycle(chains: list[Cycles], steps: float) -> list[Cycles]:
    """A clip of one large movement is a set of one."""
    if not chains:
        return []
    cycles = Cycles.joined(chains)
    cycles = cycles.take((cycles.extent > LONE_EXTENT) & (cycles.end - cycles.start > LONE_SHARE * steps))
    return [cycles.take(np.argsort(cycles.extent)[-1:])] if len(cycles.far) else []
