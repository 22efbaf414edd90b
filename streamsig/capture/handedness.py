"""Noticing hands that are not of the side that they are named for."""

import numpy as np

from streamsig.capture.parsing.raw import Rows
from streamsig.pose.mapping import joint_map, missing_joints
from streamsig.pose.trust import trusted

MIN_BEND = 0.05
"""Palm lengths. Fingertips that lie nearer to the palm's plane do not show which side of it is the back."""
MOSTLY = 0.8
_JOINTS = (
    *("wrist", "index_finger_mcp", "pinky_mcp"),
    *(f"{finger}_tip" for finger in ("thumb", "index_finger", "middle_finger", "ring_finger", "pinky")),
)


def look_swapped(sample: Rows) -> bool:
    """Whether left hands mostly look like right ones, and right like left, in our axes.

    Fingers bend only towards the palm, which shows a hand's side in 3D. In 2D, two hands are seldom crossed.
    """
    points = trusted(sample.points, sample.confidence, sample.layout)
    hands = {
        sign: joint_map(sample.layout, joints)(points)
        for side, sign in (("left_", -1), ("right_", 1))
        if not missing_joints(sample.layout, joints := tuple(side + joint for joint in _JOINTS))
    }
    if points.shape[2] == 3:
        votes = np.ravel([sign * _bend(hand) for sign, hand in hands.items()])
        votes = votes[np.abs(votes) > MIN_BEND]
    else:
        votes = hands[1][:, 0, 0] - hands[-1][:, 0, 0] if len(hands) == 2 else np.empty(0)
    return bool((votes < 0).sum() > MOSTLY * np.isfinite(votes).sum())


def _bend(hand: np.ndarray) -> np.ndarray:
    """(poses,): how far the fingertips lie before the palm, in its lengths, if the hand is a right one."""
    index, pinky, *tips = (hand[:, 1:] - hand[:, :1]).swapaxes(0, 1)
    normal = np.cross(index, pinky)
    with np.errstate(all="ignore"):
        size = np.linalg.norm(normal, axis=1) * np.linalg.norm(index, axis=1)
        return (np.mean(tips, axis=0) * normal).sum(axis=1) / size
