"""Giving each person a small number that stays theirs from frame to frame."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
from numba import njit

from streamsig.kernels import compact, kernel
from streamsig.pose.frame import MAX_PEOPLE

MEMORY = 2.0
"""Seconds for which a person who is out of sight keeps their number."""
REACH = 2.5
"""How far from where they were expected a person may turn up, in body radii."""
REACH_GROWTH = 1.2
"""The share of the reach that is added for each second out of sight."""
VELOCITY_SECONDS = 0.25


@dataclass(slots=True)
class _Track:
    time: float
    points: np.ndarray
    velocity: np.ndarray
    source_id: int | str | None


class Tracker:
    """Follows the source's ids where it has them, and otherwise each body's place, speed and shape.

    Numbers are reused from 0 up once their owner has been gone for `MEMORY` seconds.
    """

    def __init__(self, reach: float = REACH) -> None:
        self._reach = reach
        self._tracks: dict[int, _Track] = {}

    def update(
        self, time: float, points: np.ndarray, ids: Sequence[int | str] | None = None
    ) -> list[int | None]:
        """The person for each row of (people, joints, dims) float64; None for a row that is all NaN."""
        if len(points) == 1 == len(self._tracks):  # the usual case, in one call
            [(person, track)] = self._tracks.items()
            reach = self._reach if ids is None else np.inf if ids[0] == track.source_id else -1.0
            if _is_followed(track.points, track.velocity, points[0], time - track.time, reach):
                track.time = time
                return [person]
        self._tracks = {
            person: track for person, track in self._tracks.items() if abs(time - track.time) <= MEMORY
        }
        rows = [row for row in range(len(points)) if _radius(points[row]) >= 0]
        found = self._match_by_place(time, points, rows) if ids is None else self._match_by_id(ids, rows)
        for row in rows:
            if row in found:
                track = self._tracks[found[row]]
                _follow(track.points, track.velocity, points[row], max(time - track.time, 1e-3))
                track.time = time
            else:
                found[row] = self._free_number(time)
                source_id = None if ids is None else ids[row]
                self._tracks[found[row]] = _Track(
                    time, points[row].copy(), np.zeros(points.shape[2]), source_id
                )
        return [found.get(row) for row in range(len(points))]

    def _free_number(self, time: float) -> int:
        if len(self._tracks) >= 2 * MAX_PEOPLE:  # a source that invents new ids in every frame
            del self._tracks[max(self._tracks, key=lambda person: abs(time - self._tracks[person].time))]
        return next(person for person in count() if person not in self._tracks)

    def _match_by_id(self, ids: Sequence[int | str], rows: list[int]) -> dict[int, int]:
        known = {track.source_id: person for person, track in self._tracks.items()}
        return {row: known.pop(ids[row]) for row in rows if ids[row] in known}

    def _match_by_place(self, time: float, points: np.ndarray, rows: list[int]) -> dict[int, int]:
        def cost(row: int, track: _Track) -> float:
            return _cost(track.points, track.velocity, points[row], abs(time - track.time), self._reach)

        tracks = self._tracks.items()
        candidates = sorted((cost(row, track), row, person) for row in rows for person, track in tracks)
        found: dict[int, int] = {}
        taken = set()
        for distance, row, person in candidates:
            if distance < np.inf and row not in found and person not in taken:
                found[row] = person
                taken.add(person)
        return found


@njit(cache=True)
def keeps_one_number(times: np.ndarray, poses: np.ndarray, reach: float) -> bool:
    """Whether a `Tracker` that is given these (frames, joints, dims) without ids needs no second number."""
    last, velocity, then = np.zeros(poses.shape[1:]), np.zeros(poses.shape[2]), -np.inf
    for frame, time in enumerate(times):
        pose = poses[frame].astype(np.float64)
        if _radius(pose) < 0:
            continue
        if time - then > MEMORY:
            last, velocity[:] = pose, 0
        elif not _is_followed(last, velocity, pose, time - then, reach):
            return False
        then = time
    return True


@kernel(nogil=False)
def _is_followed(
    last: np.ndarray, velocity: np.ndarray, points: np.ndarray, elapsed: float, reach: float
) -> bool:
    """Move a track to `points`, if they are seen soon enough and within reach."""
    if not (0 <= elapsed <= MEMORY and reach > 0 and _radius(points) >= 0):
        return False
    if reach < np.inf and _cost(last, velocity, points, elapsed, reach) == np.inf:
        return False
    _follow(last, velocity, points, max(elapsed, 1e-3))
    return True


@kernel(nogil=False)
def _radius(points: np.ndarray) -> float:
    """The root mean square distance of the seen joints from their centre; -1 if none is seen."""
    compact()
    variance = 0.0
    for axis in range(points.shape[1]):
        seen, total, squares = 0, 0.0, 0.0
        for value in points[:, axis]:
            if not np.isnan(value):
                seen, total, squares = seen + 1, total + value, squares + value * value
        if not seen:
            return -1.0
        variance += max(squares / seen - (total / seen) ** 2, 0.0)
    return variance**0.5


@kernel(nogil=False)
def _cost(last: np.ndarray, velocity: np.ndarray, points: np.ndarray, elapsed: float, reach: float) -> float:
    """The mean distance of the joints from where they were expected, in body radii; inf if out of reach."""
    compact()
    shared, total = 0, 0.0
    for joint in range(len(points)):
        squares = 0.0
        for axis in range(points.shape[1]):
            squares += (points[joint, axis] - last[joint, axis] - velocity[axis] * elapsed) ** 2
        if not np.isnan(squares):
            shared, total = shared + 1, total + squares**0.5
    radius = max(_radius(last), _radius(points))
    if not shared or radius <= 0:
        return reach
    distance = total / shared / radius
    # The time since a person was last seen breaks ties in favour of those still in view.
    return distance + 0.2 * elapsed if distance <= reach * (1 + REACH_GROWTH * elapsed) else np.inf


@kernel(nogil=False)
def _follow(last: np.ndarray, velocity: np.ndarray, points: np.ndarray, elapsed: float) -> None:
    """Move a track to `points`. Joints that are not seen travel with the others."""
    compact()
    for axis in range(points.shape[1]):
        shared, total = 0, 0.0
        for joint in range(len(points)):
            step = points[joint, axis] - last[joint, axis]
            if not np.isnan(step):
                shared, total = shared + 1, total + step
        shift = total / max(shared, 1)
        velocity[axis] += (shift / elapsed - velocity[axis]) * elapsed / (elapsed + VELOCITY_SECONDS)
        for joint in range(len(points)):
            value = points[joint, axis]
            last[joint, axis] = last[joint, axis] + shift if np.isnan(value) else value
