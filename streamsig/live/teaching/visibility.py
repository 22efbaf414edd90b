"""Which parts of a body a sensor does not see."""

import numpy as np

from streamsig.pose.frame import Frame
from streamsig.pose.layouts import Layout
from streamsig.pose.trust import trusted

BODY = "body"
_PARTS = {
    "head": ("head", "nose"),
    "shoulders": ("left_shoulder", "right_shoulder"),
    "hands": ("left_wrist", "right_wrist", "left_hand", "right_hand"),
    "fingers": ("left_index_finger_tip", "right_index_finger_tip"),
    "legs": ("left_ankle", "right_ankle", "left_foot", "right_foot"),
}


def nobody_advice(layout: Layout) -> str:
    if layout.is_only_hands:
        return "No hand is in view. Hold one up, with all its fingers in the picture."
    return "Nobody is in view. Face the sensor, with your head, shoulders and hands showing."


def out_of_view(frame: Frame) -> tuple[str, ...]:
    """The parts of which no joint is seen on anyone; only `BODY` if nobody is there."""
    seen = ~np.isnan(trusted(frame.points, frame.confidence, frame.layout)[..., 0]).all(axis=0)
    if not seen.any():
        return (BODY,)
    joints = dict(zip(frame.layout.joints, seen.tolist(), strict=True))
    views = {part: [joints[name] for name in names if name in joints] for part, names in _PARTS.items()}
    return tuple(part for part, view in views.items() if view and not any(view))
