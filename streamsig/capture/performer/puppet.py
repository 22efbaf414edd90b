"""From a few controls to the joints of a body. It faces the camera, so forward is -z."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from streamsig.capture.performer.hand import Hand
from streamsig.capture.performer.kinematics import Vector, two_bones
from streamsig.pose.layouts import LAYOUTS

LAYOUT = LAYOUTS["kinect20"]
# Bone lengths in metres, as a Kinect measures an adult.
UPPER_ARM, FOREARM, HAND, THIGH, SHIN = 0.27, 0.26, 0.08, 0.47, 0.40
_TRUNK = {"spine": (0, 0.08, 0.02), "neck": (0, 0.43, 0.01), "head": (0, 0.62, -0.03)}
_SHOULDER, _HIP, _FOOT = (0.175, 0.33, 0.01), (0.085, -0.07, 0), (0.02, -0.05, -0.09)


class Posture(NamedTuple):
    """The controls, in metres and radians. A limb's x points outwards, so both sides read alike."""

    pelvis: Vector = (0, 1.0, 0)
    """From the floor between the feet."""
    trunk: Vector = (0, 0, 0)
    """Lean forward, twist that brings the right shoulder forward, tilt to the right."""
    right_wrist: Vector = (0.05, -0.51, -0.08)
    """From the shoulder."""
    left_wrist: Vector = (0.05, -0.51, -0.08)
    right_elbow: Vector = (0.5, -0.5, 0.7)
    """The direction in which the elbow points."""
    left_elbow: Vector = (0.5, -0.5, 0.7)
    right_ankle: Vector = (0.13, 0.065, 0.02)
    """From the floor between the feet."""
    left_ankle: Vector = (0.13, 0.065, 0.02)
    right_hand: Hand = Hand()
    left_hand: Hand = Hand()

    def but(self, **controls: Any) -> Self:
        return self._replace(**controls)

    def with_arms(self, wrist: Vector, elbow: Vector, hand: Hand | None = None) -> Self:
        arms = self._replace(right_wrist=wrist, left_wrist=wrist, right_elbow=elbow, left_elbow=elbow)
        return arms._replace(right_hand=hand, left_hand=hand) if hand else arms

    def mirrored(self) -> "Posture":
        (x, y, z), (lean, twist, tilt) = self.pelvis, self.trunk
        limbs: list[Any] = [self[index ^ 1] for index in range(2, len(self))]
        return Posture((-x, y, z), (lean, -twist, -tilt), *limbs)

    def body(self) -> np.ndarray:
        """(8, 3): the controls without the hands'."""
        return np.array(self[:-2], float)

    def hands(self) -> np.ndarray:
        """(2, 17): the left hand's controls and the right one's."""
        return np.array([self.left_hand.as_array(), self.right_hand.as_array()])


Key = tuple[float, Posture]
"""The seconds to get there, and the posture."""


def joints(postures: np.ndarray) -> np.ndarray:
    """From the body's controls (frames, 8, 3) to `LAYOUT` (frames, 20, 3)."""
    control = dict(zip(Posture._fields[:-2], postures.swapaxes(0, 1), strict=True))
    pelvis, (lean, twist, tilt) = control["pelvis"], control["trunk"].T

    def on_trunk(offset: Sequence[float] | np.ndarray) -> np.ndarray:
        x, y, z = offset
        x, z = _turned(x, z, -twist)
        y, z = _turned(y, z, -lean)
        x, y = _turned(x, y, -tilt)
        return pelvis + np.stack([x, y, z], axis=1)

    places = {"pelvis": pelvis} | {joint: on_trunk(offset) for joint, offset in _TRUNK.items()}
    for side, outwards in (("left", np.array([-1, 1, 1])), ("right", np.ones(3))):
        shoulder, hip = on_trunk(outwards * _SHOULDER), pelvis + outwards * _HIP
        reach, hint = outwards * control[f"{side}_wrist"], outwards * control[f"{side}_elbow"]
        elbow, wrist = two_bones(shoulder, reach, hint, UPPER_ARM, FOREARM)
        knee, ankle = two_bones(
            hip, outwards * control[f"{side}_ankle"] - hip, outwards * (0.1, 0.6, -1), THIGH, SHIN
        )
        hand, foot = wrist + (wrist - elbow) * HAND / FOREARM, ankle + outwards * _FOOT
        names = ("shoulder", "elbow", "wrist", "hand", "hip", "knee", "ankle", "foot")
        limbs = (shoulder, elbow, wrist, hand, hip, knee, ankle, foot)
        places |= {f"{side}_{name}": place for name, place in zip(names, limbs, strict=True)}
    return np.stack([places[joint] for joint in LAYOUT.joints], axis=1)


def _turned(a: float | np.ndarray, b: float | np.ndarray, angle: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return a * np.cos(angle) - b * np.sin(angle), a * np.sin(angle) + b * np.cos(angle)
