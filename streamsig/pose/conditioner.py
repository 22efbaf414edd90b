"""From raw joints at any rate to steady poses: gaps filled, centred, scaled, turned and resampled.

A pose is (points + 1, dims) float32: each joint's offset from the origin in body radii, and in the last
row the origin's own velocity, in the body's `travel_unit`s a second.
"""

import numpy as np

from streamsig.kernels import compact, kernel, subroutine
from streamsig.pose.body import Body
from streamsig.pose.clock import MAX_GAP
from streamsig.pose.recording import Recording

SIZE_SECONDS = 2.0
FACING_SECONDS = 0.5
"""Facing lags, so that a quick turn stays part of the action."""
HOLD_SECONDS = 0.4
"""A missing joint keeps its place for this long, and then sinks towards the rest pose."""
SINK_SECONDS = 1.0
MAX_REACH = 8.0
MAX_SPEED = 10.0
SETTLED_SPEED = 1.0
"""A hand that enters the picture stands still, for its model, until it is first slower than this."""
EARLY = 0.002
"""A frame this many seconds before a step is due still completes it: timestamps get rounded."""

_FRAMES, _START, _TIME, _STEPS, _SIZE, _ACROSS_X, _ACROSS_Z, _ENTERING = range(8)


class Conditioner:
    """Conditions one body's frames in order. No pose depends on a later frame than the one that yields it."""

    def __init__(self, body: Body) -> None:
        self._body = body
        self.hidden = np.full(body.points, np.inf)
        """Seconds since each joint was last seen."""
        self._state = np.zeros(8)
        self._raw = np.zeros((body.points, body.dims))
        self._poses = np.zeros((3, body.points + 1, body.dims))
        self._constants = (
            body.rest.astype(float),
            body.bones.astype(np.int64),
            body.lengths.astype(float),
            body.anchors.astype(np.int64),
            body.across.astype(np.int64),
            body.neighbours,
            body.travel_unit,
            body.is_hands,
        )

    @property
    def time(self) -> float:
        """That of the latest frame which showed enough of the body to be used."""
        return float(self._state[_TIME]) if self._state[_FRAMES] else -np.inf

    def push(self, times: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Take frames, (n,) and (n, points, dims) float64, and give the times and poses of the steps due."""
        return self._run(times, points, self._body.rate, frozen=False)

    def whole(self, points: np.ndarray) -> np.ndarray:
        """The poses of a clip with a frame for each step, with size and facing taken from all of them."""
        steps, rate = np.arange(len(points)), self._body.rate
        self._run(steps * 1e-6, points, rate, frozen=False)  # settles on the means
        self._state[_FRAMES] = 0
        return self._run(steps / rate, points, rate, frozen=True)[1]

    def _run(
        self, times: np.ndarray, points: np.ndarray, rate: float, frozen: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        return _condition(
            times, points, rate, frozen, self._state, self.hidden, self._raw, self._poses, *self._constants
        )


def condition_stream(body: Body, recording: Recording) -> tuple[np.ndarray, np.ndarray]:
    """The step times and poses that a recognizer would see for an adapted recording without long gaps."""
    points = recording.points.reshape(len(recording.times), body.points, body.dims)
    return Conditioner(body).push(recording.times.astype(float), np.ascontiguousarray(points, float))


@kernel(allocates=True)
def _condition(
    times: np.ndarray,
    frames: np.ndarray,
    rate: float,
    frozen: bool,
    state: np.ndarray,
    hidden: np.ndarray,
    raw: np.ndarray,
    poses: np.ndarray,
    rest: np.ndarray,
    bones: np.ndarray,
    lengths: np.ndarray,
    anchors: np.ndarray,
    across: np.ndarray,
    neighbours: np.ndarray,
    travel_unit: float,
    enters: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """`poses` holds the frame before, this frame and the step before; their last row is the origin's path."""
    compact()
    joints, dims = raw.shape
    capacity, previous = 1, state[_TIME]
    for time in times:
        capacity += int(min(abs(time - previous), MAX_GAP) * rate) + 2
        previous = time
    step_times, steps = np.empty(capacity), np.empty((capacity, joints + 1, dims), np.float32)
    before, now, last_step = poses[0], poses[1], poses[2]
    origin = np.empty(dims)
    made = 0
    for index in range(len(times)):
        time, points = times[index], frames[index]
        size = _size(points, bones, lengths)
        if state[_FRAMES] and not 0 < time - state[_TIME] <= MAX_GAP:
            state[_FRAMES] = 0
        fresh = state[_FRAMES] == 0
        seen = False
        for joint in range(joints):
            seen |= not np.isnan(points[joint, 0])
        if not size > 0 and (fresh or not seen):
            continue
        elapsed = 0.0 if fresh else time - state[_TIME]
        state[_FRAMES] += 1
        if not frozen:
            if size > 0:
                state[_SIZE] += (size - state[_SIZE]) * max(elapsed / SIZE_SECONDS, 1 / state[_FRAMES])
            _turn(state, points, across, max(elapsed / FACING_SECONDS, 1 / state[_FRAMES]))
        size, width = state[_SIZE], np.hypot(state[_ACROSS_X], state[_ACROSS_Z])
        cos, sin = (state[_ACROSS_X] / width, state[_ACROSS_Z] / width) if width > 0 else (1.0, 0.0)

        if fresh:
            hidden[:] = np.inf
            state[_START], state[_STEPS], state[_ENTERING] = time, 0, enters and not frozen
        _centre(raw, anchors, origin)
        for axis in range(dims):
            now[joints, axis] = -origin[axis]
        _fill(raw, points, hidden, elapsed, rest, neighbours, size, cos, sin)
        _centre(raw, anchors, origin)
        for axis in range(dims):
            for joint in range(joints):
                now[joint, axis] = min(max((raw[joint, axis] - origin[axis]) / size, -MAX_REACH), MAX_REACH)
            limit = MAX_SPEED * elapsed
            now[joints, axis] = min(
                max((now[joints, axis] + origin[axis]) / (size * travel_unit), -limit), limit
            )
        if state[_ENTERING] and not fresh:
            state[_ENTERING] = np.hypot(now[joints, 0], now[joints, 1]) > SETTLED_SPEED * elapsed
            for axis in range(dims):
                now[joints, axis] = 0
        if dims == 3:
            for row in now:
                row[0], row[2] = cos * row[0] + sin * row[2], cos * row[2] - sin * row[0]
        for axis in range(dims):
            now[joints, axis] = 0 if fresh else now[joints, axis] + before[joints, axis]
            if fresh:
                last_step[joints, axis] = 0

        while made < capacity:
            due = state[_START] + state[_STEPS] / rate
            if due > time + EARLY:
                break
            share = 1.0 if fresh else min((due - state[_TIME]) / elapsed, 1.0)
            for axis in range(dims):
                for joint in range(joints):
                    steps[made, joint, axis] = (1 - share) * before[joint, axis] + share * now[joint, axis]
                place = (1 - share) * before[joints, axis] + share * now[joints, axis]
                steps[made, joints, axis] = (place - last_step[joints, axis]) * rate
                last_step[joints, axis] = place
            step_times[made] = due
            made += 1
            state[_STEPS] += 1
        state[_TIME] = time
        for joint in range(joints + 1):
            for axis in range(dims):
                before[joint, axis] = now[joint, axis]
    return step_times[:made], steps[:made]


@subroutine()
def _size(points: np.ndarray, bones: np.ndarray, lengths: np.ndarray) -> float:
    """The body radius in the source's unit, from the bones in view; 0 if none is."""
    compact()
    measured = expected = 0.0
    for bone in range(len(bones)):
        squares = 0.0
        for axis in range(points.shape[1]):
            squares += (points[bones[bone, 0], axis] - points[bones[bone, 1], axis]) ** 2
        if not np.isnan(squares):
            measured, expected = measured + squares**0.5, expected + lengths[bone]
    return measured / expected if measured > 1e-12 else 0.0


@subroutine()
def _turn(state: np.ndarray, points: np.ndarray, across: np.ndarray, share: float) -> None:
    """Move the running left-to-right direction towards this frame's."""
    compact()
    x = z = 0.0
    for pair in across:
        step = points[pair[1], 0] - points[pair[0], 0]
        if points.shape[1] == 3 and not np.isnan(step):
            x, z = x + step, z + points[pair[1], 2] - points[pair[0], 2]
    state[_ACROSS_X] += (x - state[_ACROSS_X]) * share
    state[_ACROSS_Z] += (z - state[_ACROSS_Z]) * share


@subroutine()
def _centre(raw: np.ndarray, anchors: np.ndarray, origin: np.ndarray) -> None:
    compact()
    for axis in range(len(origin)):
        origin[axis] = 0
        for joint in anchors:
            origin[axis] += raw[joint, axis] / len(anchors)


@subroutine()
def _fill(
    raw: np.ndarray,
    points: np.ndarray,
    hidden: np.ndarray,
    elapsed: float,
    rest: np.ndarray,
    neighbours: np.ndarray,
    size: float,
    cos: float,
    sin: float,
) -> None:
    """Move `raw` to `points`. A missing joint hangs from its nearest neighbour in view."""
    compact()
    joints, dims = raw.shape
    for joint in range(joints):
        if not np.isnan(points[joint, 0]):
            continue
        hidden[joint] += elapsed
        sink = min(elapsed / SINK_SECONDS, 1.0) if hidden[joint] > HOLD_SECONDS else 0.0
        if hidden[joint] == np.inf:
            sink = 1.0
        for near in neighbours[joint]:
            if not np.isnan(points[near, 0]):
                for axis in range(dims):
                    at_rest = rest[joint, axis] - rest[near, axis]
                    if dims == 3 and axis != 1:
                        other = rest[joint, 2 - axis] - rest[near, 2 - axis]
                        at_rest = cos * at_rest + (axis - 1) * sin * other
                    held = raw[joint, axis] - raw[near, axis]
                    raw[joint, axis] = points[near, axis] + (1 - sink) * held + sink * at_rest * size
                break
    for joint in range(joints):
        if not np.isnan(points[joint, 0]):
            hidden[joint] = 0
            for axis in range(dims):
                raw[joint, axis] = points[joint, axis]
