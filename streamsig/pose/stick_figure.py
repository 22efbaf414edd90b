"""What to draw of a skeleton. The window, the studio, reports and pictures all draw these lines."""

from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from streamsig.pose.layouts import LAYOUTS, Layout

TURN = np.radians(25)
"""A body is shown a little from the side, or a punch at the camera would not show."""
_FACE = {"eye", "ear", "mouth", "nose"}
_TORSO = ("left_shoulder", "right_shoulder", "right_hip", "left_hip")
_FINGER_JOINTS = LAYOUTS["hand21"].joints[1:]
_KNUCKLES = [joint for joint in _FINGER_JOINTS[4:] if joint.endswith("mcp")]
_COARSE_HAND = ("hand", "hand_tip", "index", "pinky", "thumb")
"""The joints with which a body tracker sketches a hand. Fingers replace them."""

Side = Literal["left", "right"] | None


class Line(NamedTuple):
    """A line between two joints, or a dot where they are the same."""

    start: int
    end: int
    side: Side
    """None in the middle of the body, and from one side to the other."""
    is_finger: bool


class StickFigure(NamedTuple):
    lines: tuple[Line, ...]
    """The left side comes first, and so lies below. The face has none."""
    torso: tuple[int, ...]
    """The joints at its four corners, if the layout has them."""
    head: int | None

    def seen(self, places: np.ndarray) -> list[Line]:
        """The lines whose ends are not NaN in (joints, dims)."""
        is_seen = ~np.isnan(places[:, 0])
        return [line for line in self.lines if is_seen[line.start] and is_seen[line.end]]


@lru_cache(maxsize=64)
def stick_figure(layout: Layout) -> StickFigure:
    """
    >>> figure = stick_figure(LAYOUTS["hands42"])
    >>> len(figure.lines), figure.lines[0], figure.head
    (42, Line(start=0, end=1, side='left', is_finger=True), None)
    """
    places = {joint: index for index, joint in enumerate(layout.joints)}

    def on_hands(joints: tuple[str, ...] | list[str]) -> set[int]:
        return {places[side + joint] for side in layout.hands for joint in joints if side + joint in places}

    face = {index for joint, index in places.items() if _FACE & set(joint.split("_"))}
    hidden, fingers = face | on_hands(_COARSE_HAND), on_hands(_FINGER_JOINTS)
    inner_knuckles = on_hands(_KNUCKLES[1:-1])
    ends = [(a, b) for a, b in layout.bones if not {a, b} & hidden and b not in inner_knuckles]
    for side in layout.hands:  # a palm is drawn as its outline
        ends += pairwise(places[side + joint] for joint in _KNUCKLES if side + joint in places)
    jointed = hidden.union(*ends)
    ends += [(joint, joint) for joint in range(len(layout)) if joint not in jointed]
    lines = [Line(a, b, _side(layout.joints[a], layout.joints[b]), b in fingers) for a, b in ends]
    return StickFigure(
        tuple(sorted(lines, key=lambda line: line.side != "left")),
        tuple(places[joint] for joint in _TORSO) if places.keys() >= set(_TORSO) else (),
        places.get("head", places.get("nose")),
    )


def as_in_a_mirror(points: np.ndarray, layout: Layout) -> np.ndarray:
    """(..., joints, dims) -> (..., joints, 2) on a screen: y is down, and the person's right is right."""
    flat = points[..., :2] * (1, -1)
    if points.shape[-1] == 3 and not layout.is_only_hands:
        flat[..., 0] = np.cos(TURN) * points[..., 0] - np.sin(TURN) * points[..., 2]
    return flat


def _side(*joints: str) -> Side:
    is_left, is_right = (any(side in joint.lower() for joint in joints) for side in ("left", "right"))
    return None if is_left == is_right else "left" if is_left else "right"
