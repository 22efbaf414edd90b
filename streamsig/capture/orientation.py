"""Which way a body points, and noticing one that is upside down, on its back or mirrored in our axes.

People do lie down, turn away and stand on their hands, so only a file that looks wrong throughout is doubted.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from streamsig.capture.parsing.axes import reversed_axes
from streamsig.capture.parsing.take import Rows
from streamsig.pose.layouts import Layout
from streamsig.pose.mapping import JointMap, joint_map, missing_joints
from streamsig.pose.trust import trusted

THROUGHOUT = 0.9
MARGIN = 0.1
"""By what share of the shoulders' width one part must lie in front of another to count."""
STEEP = 0.7
"""The cosine from which a trunk counts as pointing up or down."""
# Joints that lie in front of others, whichever way the person faces.
_FRONTS = {
    "face": (["nose"], ["left_ear", "right_ear"]),
    "toes": (["left_foot_index", "right_foot_index"], ["left_heel", "right_heel"]),
    "feet": (["left_foot", "right_foot"], ["left_ankle", "right_ankle"]),
    "knees": (["left_knee", "right_knee"], ["left_hip", "right_hip", "left_ankle", "right_ankle"]),
    "hands": (["left_wrist", "right_wrist"], ["left_elbow", "right_elbow"]),
}
Signs = dict[str, np.ndarray]


class Doubt(NamedTuple):
    text: str
    is_strong: bool
    """Beyond what ordinary recordings show."""


def is_body(sample: Rows) -> bool:
    return _placer(sample.layout, ("left_shoulder", "right_shoulder")) is not None


def is_hand(sample: Rows) -> bool:
    return _placer(sample.layout, ("wrist", "middle_finger_mcp")) is not None


def find_doubt(sample: Rows, axes: str, in_picture: bool) -> Doubt | None:
    """About a body that was read with `axes`. A picture's axes need no tilt to show which way is up."""
    signs = {name: values[np.isfinite(values)] for name, values in _signs(sample).items()}
    signs = {name: values for name, values in signs.items() if len(values)}
    tilt = None if in_picture else _tilt(signs, axes, is_recorded=sample.ids is not None)
    doubts = list(filter(None, (_upside_down(signs, axes), tilt, _mirror(signs, axes))))
    return max(doubts, key=lambda doubt: doubt.is_strong, default=None)


def upright_shares(sample: Rows) -> tuple[float, float]:
    """The shares of the poses in which a body or hand is upright, and in which it is upside down."""
    signs = _signs(sample)
    up = signs["up_y"]
    # Bent legs, or a trunk that points at the camera, leave a body's direction open.
    is_clear = ~(signs.get("legs_y", up) * up < 0) & ~(signs.get("trunk", np.inf) < np.full(len(up), 0.8))
    seen = max(np.isfinite(up).sum(), 1)
    return (is_clear & (up > STEEP)).sum() / seen, (is_clear & (up < -STEEP)).sum() / seen


def shoulder_line(sample: Rows) -> str | None:
    """The axis along which the shoulders of a body in 2D mostly lie, unless it is seen from the side."""
    signs = _signs(sample)
    across = np.abs(signs["right_x"][~(signs["trunk"] > 2.5)])
    shares = {"x": (across > STEEP).sum(), "y": (across < STEEP).sum()}
    return next(
        (axis for axis, count in shares.items() if 2 * count > np.isfinite(signs["right_x"]).sum()), None
    )


@lru_cache(maxsize=256)
def _placer(layout: Layout, joints: tuple[str, ...]) -> JointMap | None:
    return None if missing_joints(layout, joints) else joint_map(layout, joints)


@lru_cache(maxsize=2)
def _signs(sample: Rows) -> Signs:
    """For each pose: parts of the body's directions, and how far forward each of its fronts is."""
    layout = sample.layout
    dims = sample.points.shape[2]
    points = np.zeros((*sample.points.shape[:2], 3))
    points[..., :dims] = trusted(sample.points, sample.confidence, layout)

    def middle(*joints: str) -> np.ndarray:
        placer = _placer(layout, joints)
        return (
            np.full((len(points), 3), np.nan) if placer is None else placer(points).sum(axis=1) / len(joints)
        )

    def direction(vectors: np.ndarray) -> np.ndarray:
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    if not is_body(sample):
        with np.errstate(all="ignore"):
            return {"up_y": direction(middle("middle_finger_mcp") - middle("wrist"))[:, 1]}
    neck, pelvis = middle("left_shoulder", "right_shoulder"), middle("pelvis")
    across = middle("right_shoulder") - middle("left_shoulder")
    with np.errstate(all="ignore"):
        up, right = (
            direction(np.where(np.isnan(pelvis), middle("head") - neck, neck - pelvis)),
            direction(across),
        )
        legs = direction(pelvis - middle("left_ankle", "right_ankle"))
        signs = {"up_y": up[:, 1], "up_z": up[:, 2], "legs_y": legs[:, 1], "right_x": right[:, 0]}
        signs["length_y"] = direction(neck - middle("left_ankle", "right_ankle"))[:, 1]
        signs["trunk"] = np.linalg.norm(neck - pelvis, axis=1) / np.linalg.norm(across, axis=1)
        if dims == 2:
            return signs | {"top": np.fmax.reduce(points[..., 1], axis=1)}
        forward = np.cross(up, right) / np.linalg.norm(across, axis=1, keepdims=True)
        for name, (front, back) in _FRONTS.items():
            if set(front + back) <= set(layout.joints):
                signs[name] = ((middle(*front) - middle(*back)) * forward).sum(axis=1)
    return signs


def _throughout(holds: np.ndarray) -> bool:
    return len(holds) > 0 and bool(holds.mean() >= THROUGHOUT)


def _is_converted(signs: Signs, axes: str) -> bool:
    """An image's coordinates are negative once converted. Seen from above, a person may lie any way round."""
    return "top" in signs and _throughout(signs["top"] < 0) and axes == "x,y,z"


def _upside_down(signs: Signs, axes: str) -> Doubt | None:
    if "up_y" not in signs:
        return None
    up, legs = signs["up_y"], signs.get("legs_y", np.empty(0))
    is_bent_over = _throughout(legs > 0.3)
    if np.median(up) < -0.5 and _throughout(up < 0.5) and not is_bent_over:
        text = (
            f"the body is upside down. If y points down, give --axes {reversed_axes(axes, 'xy')} as for an "
            f"image, or --axes {reversed_axes(axes, 'y')} if x is right."
        )
        is_clear = _throughout(up < -0.7) or _throughout(legs < -0.7)
        return Doubt(text, is_clear and not _is_converted(signs, axes))
    return None


def _tilt(signs: Signs, axes: str, is_recorded: bool) -> Doubt | None:
    """Feet seldom stay above the shoulders, but a recording with ids may be ours, and show just that."""
    length, deep = (signs.get(name, np.empty(0)) for name in ("length_y", "up_z"))
    if len(length) and np.median(length) < -0.05 and _throughout(length < 0.2):
        text = (
            f"the feet stay above the shoulders. If y points down, give --axes {reversed_axes(axes, 'xy')}."
        )
        return Doubt(text, not is_recorded and not _is_converted(signs, axes))
    if _throughout(np.abs(deep) > 0.9):
        return Doubt("the body lies along z. If the person is upright, give --axes, such as z-up.", False)
    return None


def _mirror(signs: Signs, axes: str) -> Doubt | None:
    medians = {name: np.median(signs[name]) for name in _FRONTS if len(signs.get(name, ()))}
    backwards = [name for name, median in medians.items() if median < -MARGIN]
    forwards = [name for name, median in medians.items() if median > MARGIN]
    turned = _throughout(signs.get("right_x", np.empty(0)) < -0.5)
    reverse_x = f"--axes {reversed_axes(axes, 'x')}"
    if len(backwards) > len(forwards) and (turned or "face" in backwards or len(backwards) > 1):
        # A Kinect takes everybody to face it, so in its recordings a person who turns away is back to front.
        is_strong = not forwards and ("face" in backwards or (turned and len(backwards) > 1))
        return Doubt(
            f"the body looks mirrored, with its {' and '.join(backwards)} pointing backwards. If x is "
            f"reversed, give {reverse_x}; if z is, --axes {reversed_axes(axes, 'z')}.",
            is_strong,
        )
    if turned and not forwards:
        return Doubt(f"the person faces away, or the body is mirrored. If it is, give {reverse_x}.", False)
    return None
