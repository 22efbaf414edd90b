"""From a few controls to the 21 joints of a right hand, with the proportions that MediaPipe reports.

A hand's own axes: +x towards the pinky, +y from the wrist to the middle knuckle, +z out of its back.
Its unit is the palm's length, from the wrist to the middle knuckle.
"""

from typing import Any, NamedTuple, Self

import numpy as np

from streamsig.capture.performer.kinematics import Vector, two_bones, unit

PerFinger = tuple[float, float, float, float]
"""Index, middle, ring, pinky."""

_KNUCKLES = np.array([(-0.26, 1.0, -0.02), (0, 1, 0), (0.24, 0.93, 0), (0.48, 0.81, -0.02)])
_PHALANGES = np.array([(0.41, 0.25, 0.21), (0.45, 0.29, 0.22), (0.42, 0.26, 0.21), (0.32, 0.21, 0.19)])
_FAN = np.array([-0.2, 0.0, 0.17, 0.42])
"""Radians by which each finger points towards +x when all are spread."""
_THUMB_BASE, _THUMB_BONES = np.array([-0.32, 0.25, -0.14]), (0.41, 0.56)
_LAST_JOINT_SHARE = 0.4
"""A finger's last joint bends by this share of its middle one."""


class Hand(NamedTuple):
    """The controls, in radians and palm lengths. The defaults are a relaxed hand on a hanging arm."""

    aim: Vector = (0, 0, 0)
    """Added to the forearm's unit direction, in the body's axes, to give the hand's direction."""
    roll: float = 1.2
    """At 0, a hand that points forward has its palm down, and one that points up faces the camera."""
    thumb: Vector = (-0.55, 1.05, -0.45)
    """Where the thumb's tip is."""
    knuckles: PerFinger = (0.35, 0.45, 0.5, 0.5)
    """The bend of each finger's first joint."""
    curls: PerFinger = (0.5, 0.65, 0.75, 0.75)
    """The bend of each finger's middle joint."""
    spread: float = 0.2
    """0 is fingers together, 1 is wide apart."""
    slack: float = 1.0
    """How much the hand fidgets: 1 at rest, less while it holds a shape."""

    def but(self, **controls: Any) -> Self:
        return self._replace(**controls)

    def as_array(self) -> np.ndarray:
        """(17,)."""
        return np.hstack(self)

    def fingertip(self, finger: int) -> np.ndarray:
        """(3,) in the hand's own axes. The index finger is 0."""
        return _fingers(np.array([self.knuckles]), np.array([self.curls]), np.array([[self.spread]]))[
            0, finger, -1
        ]


def hand_joints(controls: np.ndarray, forearm: np.ndarray, proportions: np.ndarray) -> np.ndarray:
    """(frames, 21, 3) from the wrist, in the body's axes.

    `controls` is (frames, 17), `forearm` (frames, 3) from elbow to wrist, and `proportions` (3,) scales
    the hand's own axes.
    """
    aim, roll, thumb, knuckles, curls, spread, _ = np.split(controls, [3, 4, 7, 11, 15, 16], axis=1)
    fingers = _fingers(knuckles, curls, spread).reshape(-1, 16, 3)
    joints = np.concatenate([np.zeros((len(aim), 1, 3)), _thumb(thumb), fingers], axis=1)
    return (joints * proportions) @ _axes(unit(unit(forearm) + aim), roll)


def _fingers(knuckles: np.ndarray, curls: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """(frames, 4 fingers, 4 joints, 3)."""
    bends = np.stack([knuckles, knuckles + curls, knuckles + (1 + _LAST_JOINT_SHARE) * curls], axis=2)
    fan = (spread * _FAN)[..., None]
    bones = np.stack([np.sin(fan) * np.cos(bends), np.cos(fan) * np.cos(bends), -np.sin(bends)], axis=3)
    bones[..., 0] -= 0.25 * _KNUCKLES[:, :1] * (1 - np.cos(bends)) / 2  # bent fingers converge
    bones = unit(bones) * _PHALANGES[..., None]
    return _KNUCKLES[:, None] + np.concatenate([0 * bones[:, :, :1], bones.cumsum(axis=2)], axis=2)


def _thumb(tip: np.ndarray) -> np.ndarray:
    """(frames, 4 joints, 3)."""
    knuckle, tip = two_bones(_THUMB_BASE, tip - _THUMB_BASE, np.array([-1, -0.3, -0.3]), *_THUMB_BONES)
    bulge = knuckle - (0.58 * _THUMB_BASE + 0.42 * tip)
    return np.stack([_THUMB_BASE + 0 * tip, knuckle, 0.43 * knuckle + 0.57 * tip + 0.35 * bulge, tip], axis=1)


def _axes(direction: np.ndarray, roll: np.ndarray) -> np.ndarray:
    """(frames, 3, 3): the hand's axes, as rows, after the shortest turn from forward and then the roll."""
    halfway = unit(direction + np.array([0, 0, -1]))
    across = np.array([1, 0, 0]) - 2 * halfway[:, :1] * halfway
    across = across * np.cos(roll) - np.cross(across, direction) * np.sin(roll)
    return np.stack([across, direction, np.cross(across, direction)], axis=1)
