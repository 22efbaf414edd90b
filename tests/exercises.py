"""Exercises by a stick figure, with every depth and duration under a test's control."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from streamsig.capture.performer.actions import STANDING
from streamsig.capture.performer.puppet import LAYOUT, joints
from streamsig.pose.recording import Recording

# An exercise is its bends: a joint, how many joints hang from it, and its turn in degrees about x, y and z.
SQUAT = [
    (f"{side}_{joint}", *bend)
    for side in ("left", "right")
    for joint, *bend in [("hip", 3, (90, 0, 0)), ("knee", 2, (-110, 0, 0))]
]
RAISE = [("left_shoulder", 3, (0, 0, -165)), ("right_shoulder", 3, (0, 0, 165))]
LIFT = [("right_hip", 3, (0, 0, 45))]


def repetitions(number, bends=SQUAT, seconds=2.0, depth=1.0, hold=0.0, bounce=0.0):
    """Key poses: the seconds to get there, the exercise, and the share of its bends."""
    far = [(hold, depth)] * (hold > 0) + [(0.2, depth - bounce), (0.2, depth)] * (bounce > 0)
    return [(time, bends, share) for time, share in [(seconds / 2, depth), *far, (seconds / 2, 0)] * number]


def rest(seconds):
    return [(seconds, [], 0.0)]


def exercise(*parts, fps=30, jitter=0.005):
    """The parts in turn, with a second of rest on either side."""
    durations, exercises, shares = zip(
        *(key for part in (rest(0), rest(1), *parts, rest(1)) for key in part), strict=True
    )
    arrivals, shares = np.cumsum(durations), np.array(shares)
    times = np.arange(0, arrivals[-1], 1 / fps)
    key, way = np.divmod(np.interp(times, arrivals, np.arange(len(arrivals))), 1)
    points = joints(np.array([STANDING.body()] * len(times)))
    for number, bends in enumerate(exercises[1:]):
        rows = key == number
        depth = shares[number] + (shares[number + 1] - shares[number]) * np.sin(way[rows] * np.pi / 2) ** 2
        for joint, hanging, degrees in bends if rows.any() else ():
            limb = slice(LAYOUT.index(joint), LAYOUT.index(joint) + hanging + 1)
            turns = Rotation.from_rotvec(depth[:, None] * degrees, degrees=True).as_matrix()
            pivot = points[rows, limb][:, :1]
            points[rows, limb] = pivot + (points[rows, limb] - pivot) @ turns.mT
    points += np.random.default_rng(0).normal(0, jitter, points.shape)
    return Recording("exercise", LAYOUT, times, points[:, None].astype(np.float32))


def side_by_side(first, second):
    frames = min(len(first.times), len(second.times))
    points = np.concatenate([first.points[:frames], np.add(second.points[:frames], (2, 0, 0))], axis=1)
    return replace(first, times=first.times[:frames], points=points)
