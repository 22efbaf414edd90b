"""Finding where made-up motion happens to be a taught action, so that it is not taught as `none`."""

from collections.abc import Sequence

import numpy as np
from numba import njit

from streamsig.pose.body import Body
from streamsig.training.rehearsal.movements import Movement

KEYS = 8
TEMPOS = np.array([0.7, 1.0, 1.4])
SIMILAR = 0.35
"""Motion is similar to a movement if it differs by less than this share of how far the movement goes."""
LEAST_REACH, LEAST_HAND_REACH = 0.2, 2.0
"""How far any movement counts as going, in body radii. A hand that turns a little moves its tips far."""
LOOP_SHARE, LEAST_EXTENT = 0.2, 0.5
"""A hand's path is a loop if its area is over `LOOP_SHARE` * max(its extent, `LEAST_EXTENT`) ** 2."""
IDLE_SHARE = 0.7
"""A similar stretch is a performance, and no negative, if less than this share of it is idle."""


class Similarity:
    """A stretch of motion is similar to a movement if it passes near the movement's key poses on time.

    The distance is that of the most different joint, as a root mean square over the key poses.
    """

    def __init__(self, body: Body, movements: Sequence[Movement], upright: np.ndarray) -> None:
        self._body = body
        self._held = np.array([movement.held for movement in movements])
        rows = np.array([_key_steps(movement) for movement in movements])
        keys = np.array(
            [body.places(movement.poses)[steps] for movement, steps in zip(movements, rows, strict=True)]
        )
        self._loops = np.array([0 if m.held else loop_area(body.path(m.poses)) for m in movements])
        self._keys = keys.astype(np.float32)
        # The joints that stray furthest come first, since they rule out most stretches.
        self._orders = np.argsort(-((keys - upright[:-1]) ** 2).sum(axis=(1, 3)))
        self._offsets = (rows[:, None] * TEMPOS[:, None]).round().astype(int)
        reach = np.maximum(_distance(keys, keys[:, :1]).clip(max=2), 0.5 * _distance(keys, upright[:-1]))
        self._radii = SIMILAR * reach.clip(LEAST_HAND_REACH if body.is_hands else LEAST_REACH)
        if len(keys) > 1:  # where examples differ widely, as those of many people do, so may new ones
            nearest = np.array([np.partition(_distance(keys, mine), 1)[1] for mine in keys])
            self._radii = np.clip(1.3 * nearest, self._radii, 1.6 * self._radii)

    def steps_like(self, poses: np.ndarray, idle: np.ndarray) -> np.ndarray:
        """(2, steps) bool: which steps lie in idle stretches that are like a motion, and like a held pose."""
        movements, firsts, lengths = self.matches(poses)
        idle_before = np.concatenate([[0], np.cumsum(idle)])
        mostly_idle = idle_before[firsts + lengths] - idle_before[firsts] > IDLE_SHARE * lengths
        edges, kinds = np.zeros((2, len(poses) + 1), int), self._held[movements].astype(int)
        np.add.at(edges, (kinds, firsts), mostly_idle.astype(int))
        np.subtract.at(
            edges, (kinds, (firsts + lengths * 6 // 5).clip(max=len(poses))), mostly_idle.astype(int)
        )
        return edges.cumsum(axis=1)[:, :-1] > 0

    def is_any(self, poses: np.ndarray) -> bool:
        """Whether a motion, between stillness, is similar to any movement."""
        still = len(poses) // 3
        return len(self.matches(poses[np.pad(np.arange(len(poses)), still, "edge")])[0]) > 0

    def matches(self, poses: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each similar stretch: the movement's index, the first step and the length."""
        joints = np.ascontiguousarray(self._body.places(poses).transpose(1, 2, 0), np.float32)
        origins = np.ascontiguousarray((path := self._body.path(poses)).T, np.float32)
        lengths = _match_lengths(
            joints, origins, self._keys, self._orders, self._offsets, self._radii**2 * KEYS
        )
        movements, firsts = np.nonzero(lengths)
        lengths, loops = lengths[movements, firsts], self._loops[movements]
        # To be similar to a loop, a stretch must enclose some of its area, the same way round.
        alike = loops * _areas(path, firsts, firsts + lengths - 1) >= LOOP_SHARE * loops**2
        return movements[alike], firsts[alike], lengths[alike]


def _areas(path: np.ndarray, firsts: np.ndarray, lasts: np.ndarray) -> np.ndarray:
    """The signed areas in the picture's plane between stretches of a (steps, dims) path and their chords."""
    x, y = path.T[:2]
    swept = np.cumsum([0, *(x[:-1] * y[1:] - y[:-1] * x[1:])])
    return (swept[lasts] - swept[firsts] - x[firsts] * y[lasts] + y[firsts] * x[lasts]) / 2


def loop_area(path: np.ndarray) -> float:
    """The signed area of a path that is a loop; else 0."""
    area, extent = _areas(path, np.array(0), np.array(-1)), np.ptp(path, axis=0).max()
    return float(area) if abs(area) > LOOP_SHARE * max(extent, LEAST_EXTENT) ** 2 else 0.0


def _key_steps(movement: Movement) -> np.ndarray:
    if movement.held:
        return np.arange(KEYS).clip(max=len(movement.poses) - 1)
    return np.searchsorted(movement.phases, np.linspace(0, 0.999, KEYS))


def _distance(keys: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The distance of (n, `KEYS`, points, dims) from poses that broadcast to them."""
    return np.sqrt(((keys - other) ** 2).sum(axis=3).mean(axis=1).max(axis=1))


@njit(cache=True, nogil=True, fastmath=True)
def _match_lengths(
    joints: np.ndarray,
    origins: np.ndarray,
    keys: np.ndarray,
    orders: np.ndarray,
    offsets: np.ndarray,
    limits: np.ndarray,
) -> np.ndarray:
    """(movements, steps): the length of a similar stretch that begins there, or 0.

    `joints` is (points, dims, steps). A stretch is measured from its first of the (dims, steps) `origins`.
    """
    _, dims, steps = joints.shape
    lengths = np.zeros((len(keys), steps), np.int32)
    worst, squares = np.empty(steps, np.float32), np.empty(steps, np.float32)
    for movement in range(len(keys)):
        for offset in offsets[movement]:
            count = max(steps - offset[-1], 0)
            worst[:] = 0
            for joint in orders[movement]:
                squares[:] = 0
                for key in range(len(offset)):
                    for axis in range(dims):
                        path, place = joints[joint, axis, offset[key] :], keys[movement, key, joint, axis]
                        origin = origins[axis]
                        for step in range(count):
                            off = path[step] - origin[step] - place
                            squares[step] += off * off
                near = 0
                for step in range(count):
                    worst[step] = max(worst[step], squares[step])
                    near += worst[step] < limits[movement]
                if not near:
                    break
            for step in range(count):
                if worst[step] < limits[movement]:
                    lengths[movement, step] = offset[-1] + 1
    return lengths
