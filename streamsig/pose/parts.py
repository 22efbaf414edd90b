"""The parts of a person that act on their own: the body, each hand, and both hands together."""

from typing import Literal, get_args

import numpy as np

Part = Literal["body", "hand", "hands"]
"""What a label is made with. A `hand` is either one."""
PartName = Literal["left_hand", "right_hand", "hands"]
"""What made an event. The body has no name, nor has the one hand of a layout without sides."""

SIDES: dict[PartName, str] = {"left_hand": "left_", "right_hand": "right_"}
HAND_TRAVEL = 4.0
"""The hand radii that count as one along a hand's path, so that a swipe weighs as much as a grab."""
FINGERS = ("index_finger", "middle_finger", "ring_finger", "pinky")
MOST_UNSEEN = 0.4
"""A hand, or a pair of them, is out of view without this share of its joints."""


def part_named(text: str) -> PartName | None:
    """
    >>> part_named("Left hand"), part_named("arm")
    ('left_hand', None)
    """
    return next((name for name in get_args(PartName) if name == "_".join(text.lower().split())), None)


def hands_in_view(points: np.ndarray) -> np.ndarray:
    """(..., joints, dims) of one hand or two -> (...) bool."""
    return np.count_nonzero(np.isnan(points[..., 0]), axis=-1) < MOST_UNSEEN * points.shape[-2]
