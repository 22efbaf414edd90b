"""Which way a body points, and noticing one that is upside down, on its back or mirrored in our axes.

People do lie down, turn away and stand on their hands, so only a file that looks wrong throughout is doubted.
"""

from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from streamsig.capture.parsing.axes import reversed_axes
from streamsig.capture.parsing.raw import Rows
from streamsig.pose.layouts import Layout
from streamsig.pose.mapping import JointMap, joint_map, missing_joints
from streamsig.pose.trust import trusted

THROUGHOUT = 0.9
MARGIN = 0.1
"""By what share of the shoulders' width one part must lie in front of another to count."""
STEEP = 0.7
"""The cosine from which a trunk counts as pointing up or down."""
SOMETIMES = 0.1
"""The share of poses from which a posture counts as occurring."""
LEVEL = 0.05
"""The sine of the slope below which a body counts as lying flat."""
SLOPING = 0.25
"""The sine of the slope from which the higher end of a lying body is taken to be its head."""
# Places on a body, each the middle of some joints.
_PLACES: dict[str, tuple[str, ...]] = {
    **{joint: (joint,) for joint in ("pelvis", "head", "nose", "left_shoulder", "right_shoulder")},
    **{
        f"{part}s": (f"left_{part}", f"right_{part}")
        for part in ("ear", "elbow", "wrist", "knee", "ankle", "heel")
    },
    "neck": ("left_shoulder", "right_shoulder"),
    "legs": ("left_hip", "right_hip", "left_ankle", "right_ankle"),
    "feet": ("left_foot", "right_foot"),
    "toes": ("left_foot_index", "right_foot_index"),
}
_PALMS = [(f"{side}wrist", f"{side}middle_finger_mcp") for side in ("", "left_", "right_")]
# Places that lie in front of others, whichever way the person faces.
_FRONTS = {
    "face": ("nose", "ears"),
    "toes": ("toes", "heels"),
    "feet": ("feet", "ankles"),
    "knees": ("knees", "legs"),
    "hands": ("wrists", "elbows"),
}
Signs = dict[str, np.ndarray]


class Doubt(NamedTuple):
    text: str
    is_strong: bool
    """Beyond what ordinary recordings show."""


def is_body(sample: Rows) -> bool:
    return _placer(sample.layout, ("left_shoulder", "right_shoulder")) is not None


def is_hand(sample: Rows) -> bool:
    """Whether it is one hand or two, and no body."""
    return not is_body(sample) and any(_placer(sample.layout, joints) for joints in _PALMS)


class Posture(NamedTuple):
    """What the poses of a body or hand say about the direction of y. A slope that is not seen is 0."""

    upright: float
    """The share of the poses that are upright."""
    inverted: float
    trunk: float
    """The median sine of the slope from the hips to the shoulders."""
    length: float
    """The same from the ankles, or from the hips if no ankles are seen."""
    arms_hang: bool
    """Whether the elbows are sometimes well below the shoulders, unlike in a headstand with y down."""


def find_doubt(sample: Rows, axes: str, in_picture: bool = False) -> Doubt | None:
    """About a body that was read with `axes`. A picture's axes need no tilt to show which way is up."""
    signs = _seen_signs(sample)
    doubts = filter(
        None, (_upside_down(signs, axes), None if in_picture else _tilt(signs), _mirror(signs, axes))
    )
    return max(doubts, key=lambda doubt: doubt.is_strong, default=None)


def lying_doubt(sample: Rows, axes: str, min_slope: float, may_be_strong: bool) -> Doubt | None:
    """About a body that is never upright, and rises by less than `min_slope` from its feet to its shoulders.

    With y down a push-up looks like a bench press, so only a clear slope downwards is a strong doubt.
    """
    body = posture(sample)
    if body.upright >= SOMETIMES or body.length >= min_slope or _is_converted(_seen_signs(sample), axes):
        return None
    problem = "the feet stay above the shoulders" if body.length < -LEVEL else "the body is never upright"
    return Doubt(
        f"{problem}. If y points down, give --axes {reversed_axes(axes, 'xy')} as for an image.",
        may_be_strong and max(body.trunk, body.length) < -SLOPING,
    )


@lru_cache(maxsize=2)
def posture(sample: Rows) -> Posture:
    signs, seen = _signs(sample), _seen_signs(sample)
    up = signs["up_y"]
    # Bent legs, or a trunk that points at the camera, leave a body's direction open.
    is_clear = ~(signs.get("legs_y", up) * up < 0) & ~(signs.get("trunk", np.inf) < np.full(len(up), 0.8))
    count = len(trunk := seen.get("up_y", np.zeros(1)))
    return Posture(
        upright=(is_clear & (up > STEEP)).sum() / count,
        inverted=(is_clear & (up < -STEEP)).sum() / count,
        trunk=_median(trunk),
        length=_median(seen.get("length_y", trunk)),
        arms_hang=(signs.get("arms_y", np.zeros(1)) > STEEP).sum() >= SOMETIMES * count,
    )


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


@lru_cache(maxsize=256)
def _places(layout: Layout) -> tuple[list[str], JointMap, np.ndarray]:
    """The places that the layout has, a map to their joints in a row, and how many joints each has."""
    places = {name: joints for name, joints in _PLACES.items() if _placer(layout, joints)}
    wanted = tuple(joint for joints in places.values() for joint in joints)
    sizes = np.array([len(joints) for joints in places.values()])
    return list(places), joint_map(layout, wanted), sizes


@lru_cache(maxsize=2)
def _signs(sample: Rows) -> Signs:
    """For each pose: parts of the body's directions, and how far forward each of its fronts is."""
    points = trusted(sample.points, sample.confidence, sample.layout)
    if not is_body(sample):
        palms = np.concatenate([palm(points) for ends in _PALMS if (palm := _placer(sample.layout, ends))])
        with np.errstate(all="ignore"):
            return {"up_y": _directions((palms[:, 1] - palms[:, 0]).T)[0][0, 1]}
    names, placer, sizes = _places(sample.layout)
    count, _, dims = points.shape
    middles = np.zeros((len(names), 3, count))
    sums = np.add.reduceat(placer(points), sizes.cumsum() - sizes, axis=1)
    middles[:, :dims] = sums.transpose(1, 2, 0) / sizes[:, None, None]
    at = defaultdict(lambda: np.full((3, count), np.nan), zip(names, middles, strict=True))

    with np.errstate(all="ignore"):
        neck, pelvis = at["neck"], at["pelvis"]
        (up, right, legs, length, arms, _), (_, width, *_, trunk) = _directions(
            np.where(np.isnan(pelvis[0]), at["head"] - neck, neck - pelvis),
            at["right_shoulder"] - at["left_shoulder"],
            pelvis - at["ankles"],
            neck - at["ankles"],
            neck - at["elbows"],
            neck - pelvis,
        )
        signs = {"up_y": up[1], "up_z": up[2], "legs_y": legs[1], "right_x": right[0]}
        signs |= {"length_y": length[1], "arms_y": arms[1], "trunk": trunk / width}
        if dims == 2:
            return signs | {"top": np.fmax.reduce(points[..., 1], axis=1)}
        forward = np.cross(up, right, axis=0) / width
        for name, (front, back) in _FRONTS.items():
            if set(_PLACES[front] + _PLACES[back]) <= set(sample.layout.joints):
                signs[name] = ((at[front] - at[back]) * forward).sum(axis=0)
    return signs


def _directions(*vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The unit vectors and the lengths of (3, poses) arrays."""
    stacked = np.array(vectors)
    lengths = np.sqrt((stacked**2).sum(axis=1))
    return stacked / lengths[:, None], lengths


@lru_cache(maxsize=2)
def _seen_signs(sample: Rows) -> Signs:
    signs = {name: values[np.isfinite(values)] for name, values in _signs(sample).items()}
    return {name: values for name, values in signs.items() if len(values)}


def _median(values: np.ndarray) -> float:
    """The upper median, in a tenth of the time that `np.median` takes for a short array."""
    return float(np.sort(values)[len(values) // 2])


def _throughout(holds: np.ndarray) -> bool:
    return len(holds) > 0 and bool(np.count_nonzero(holds) / len(holds) >= THROUGHOUT)


def _is_converted(signs: Signs, axes: str) -> bool:
    """An image's coordinates are negative once converted. Seen from above, a person may lie any way round."""
    return "top" in signs and _throughout(signs["top"] < 0) and axes == "x,y,z"


def _upside_down(signs: Signs, axes: str) -> Doubt | None:
    if "up_y" not in signs:
        return None
    up, legs = signs["up_y"], signs.get("legs_y", np.empty(0))
    is_bent_over = _throughout(legs > 0.3)
    if _median(up) < -0.5 and _throughout(up < 0.5) and not is_bent_over:
        text = (
            f"the body is upside down. If y points down, give --axes {reversed_axes(axes, 'xy')} as for an "
            f"image, or --axes {reversed_axes(axes, 'y')} if x is right."
        )
        is_clear = _throughout(up < -0.7) or _throughout(legs < -0.7)
        return Doubt(text, is_clear and not _is_converted(signs, axes))
    return None


def _tilt(signs: Signs) -> Doubt | None:
    if _throughout(np.abs(signs.get("up_z", np.empty(0))) > 0.9):
        return Doubt("the body lies along z. If the person is upright, give --axes, such as z-up.", False)
    return None


def _mirror(signs: Signs, axes: str) -> Doubt | None:
    medians = {name: _median(signs[name]) for name in _FRONTS if name in signs}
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
