"""How far a movement goes, and how many cycles it has.

A stroke runs from one extreme pose to the next. Poses are apart by the root of their joints' squared
distances, weighed by each joint's share in the label's motion, so no direction and no side is preferred.
"""

import numpy as np

from streamsig.kernels import compact, kernel, subroutine
from streamsig.pose.body import Body

TURN = 0.6
"""A stroke is over once the body has left its far end by this share of a taught cycle's stroke."""
TRAIL_SECONDS = 0.5
_REST, _NEAR, _FAR = range(3)
"""A label's poses: before the movement, at the latest extreme, and the furthest from that one since."""
_OUT, _LONGEST, _SPENT, _TURNS, _CYCLES, _EVEN_REACH, _ODD_REACH = range(7)


class Strokes:
    """One person's strokes in each label's running movement.

    The extremes of cycles alternate between two kinds. A cycle is counted on leaving one of the kind that
    lies further from rest, such as the bottom of a squat or the hands' meeting in a clap.
    """

    def __init__(
        self,
        joint_weights: np.ndarray,
        strokes: np.ndarray,
        cycle_strokes: np.ndarray,
        dims: int,
        rate: float,
        with_path: bool = False,
    ) -> None:
        """`joint_weights` is (labels, points). The strokes are as taught; a label without cycles has 0.

        `with_path` adds the origin's path to that of each joint.
        """
        self._origin, self._seconds = np.zeros(dims), 1 / rate if with_path else 0.0
        labels, points = joint_weights.shape
        self._weights, self._has_cycles = joint_weights.astype(float), (cycle_strokes > 0).tolist()
        self._turns = TURN * np.where(cycle_strokes, cycle_strokes, strokes / 2).astype(float)
        self._poses, self._figures = np.zeros((labels, 3, points, dims)), np.zeros((labels, 7))
        self._trail, self._trailing = np.full((points, dims), np.nan), min(1 / (TRAIL_SECONDS * rate), 1.0)

    def step(self, pose: np.ndarray, resting: np.ndarray) -> None:
        """Take a (points + 1, dims) pose. The `resting` labels start afresh, from a moment ago."""
        if self._seconds:
            self._origin += pose[-1] * self._seconds
            pose = (pose + self._origin).astype(np.float32)
        _step(
            pose, resting, self._weights, self._turns, self._trailing, self._trail, self._poses, self._figures
        )

    def restart(self, label: int) -> None:
        """Begin another movement. The stroke that is under way belongs to the one before."""
        self._figures[label, _LONGEST:], self._figures[label, _SPENT] = 0, 1

    def longest(self, label: int) -> float:
        return float(self._figures[label, _LONGEST])

    def cycles(self, label: int) -> int:
        return int(self._figures[label, _CYCLES]) if self._has_cycles[label] else 0


def measured(
    body: Body, poses: np.ndarray, weights: np.ndarray, cycle_stroke: float = 0
) -> tuple[float, int]:
    """The longest stroke of (steps, points + 1, dims), and its cycles of this size."""
    strokes = Strokes(weights[None], np.zeros(1), np.array([cycle_stroke]), body.dims, 1)
    for pose in body.places(poses).astype(np.float32):
        strokes.step(pose, np.zeros(1, bool))
    return strokes.longest(0), strokes.cycles(0)


@kernel()
def _step(
    pose: np.ndarray,
    resting: np.ndarray,
    weights: np.ndarray,
    turns: np.ndarray,
    trailing: float,
    trail: np.ndarray,
    poses: np.ndarray,
    figures: np.ndarray,
) -> None:
    compact()
    fresh = np.isnan(trail[0, 0])
    for joint in range(trail.shape[0]):
        for axis in range(trail.shape[1]):
            behind = 0.0 if fresh else trail[joint, axis] - pose[joint, axis]
            trail[joint, axis] = pose[joint, axis] + (1 - trailing) * behind
    for label in range(len(weights)):
        rest, near, far, mine = poses[label, _REST], poses[label, _NEAR], poses[label, _FAR], figures[label]
        if fresh or resting[label]:
            _copy(trail, rest)
            _copy(trail, near)
            mine[:] = 0
            continue
        out = _distance(pose, near, weights[label])
        if out >= mine[_OUT]:
            _copy(pose, far)
            mine[_OUT] = out
        back = _distance(pose, far, weights[label])
        mine[_LONGEST] = max(mine[_LONGEST], out * (1 - mine[_SPENT]), back)
        if 0 < turns[label] < back:
            if not mine[_SPENT]:
                _count_turn(mine, _distance(far, rest, weights[label]))
            _copy(far, near)
            _copy(pose, far)
            mine[_OUT], mine[_SPENT] = back, 0


@subroutine()
def _count_turn(figures: np.ndarray, reach: float) -> None:
    turns = figures[_TURNS] = figures[_TURNS] + 1
    figures[_EVEN_REACH + int(turns % 2)] += reach
    odd, even = (turns + 1) // 2, turns // 2
    cycles = even if figures[_EVEN_REACH] * odd > figures[_ODD_REACH] * even else odd
    figures[_CYCLES] = max(figures[_CYCLES], cycles)


@subroutine()
def _copy(pose: np.ndarray, into: np.ndarray) -> None:
    compact()
    for joint in range(into.shape[0]):
        for axis in range(into.shape[1]):
            into[joint, axis] = pose[joint, axis]


@subroutine()
def _distance(pose: np.ndarray, other: np.ndarray, weights: np.ndarray) -> float:
    compact()
    squares = 0.0
    for joint in range(other.shape[0]):
        for axis in range(other.shape[1]):
            squares += weights[joint] * (pose[joint, axis] - other[joint, axis]) ** 2
    return np.sqrt(squares)
