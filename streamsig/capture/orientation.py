"""Noticing bodies that come out upside down, on their back or mirrored, because the axes are not ours.

People do lie down, turn away and stand on their hands, so only a file that looks wrong throughout is doubted.
"""

import logging
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from streamsig.capture.parsing.axes import reversed_axes
from streamsig.capture.parsing.take import Rows
from streamsig.errors import StreamsigError
from streamsig.pose.mapping import joint_map, missing_joints
from streamsig.pose.trust import trusted

log = logging.getLogger("streamsig")
MAX_ROWS = 9000
"""How far to look ahead for a sound pose: five minutes of one person."""
THROUGHOUT = 0.9
MARGIN = 0.1
"""By what share of the shoulders' width one part must lie in front of another to count."""
_SAMPLE = 32
# Joints that lie in front of others, whichever way the person faces.
_FRONTS = {
    "face": (["nose"], ["left_ear", "right_ear"]),
    "toes": (["left_foot_index", "right_foot_index"], ["left_heel", "right_heel"]),
    "feet": (["left_foot", "right_foot"], ["left_ankle", "right_ankle"]),
    "knees": (["left_knee", "right_knee"], ["left_hip", "right_hip", "left_ankle", "right_ankle"]),
    "hands": (["left_wrist", "right_wrist"], ["left_elbow", "right_elbow"]),
}
Signs = dict[str, np.ndarray]


class _Doubt(NamedTuple):
    text: str
    is_strong: bool
    """Beyond what ordinary recordings show."""


def checked(blocks: Iterable[Rows], path: Path, axes: str, may_refuse: bool) -> Iterator[Rows]:
    """The same rows, which were read with `axes`. A doubt is a warning; a strong one may be an error."""
    blocks, held, samples, doubt = iter(blocks), [], [], None
    for rows in blocks:
        held.append(rows)
        samples.append(_signs(rows))
        signs = {name: np.concatenate([sample[name] for sample in samples]) for name in samples[0]}
        signs = {name: values[np.isfinite(values)] for name, values in signs.items()}
        doubt = _tilt({n: v for n, v in signs.items() if len(v)}, axes) or _mirror(signs, axes)
        nobody_yet = "right_x" in signs and not len(signs["right_x"])
        if not (doubt or nobody_yet) or sum(len(rows.times) for rows in held) >= MAX_ROWS:
            break
    if doubt and doubt.is_strong and may_refuse:
        raise StreamsigError(f"{path}: {doubt.text} If the file is right as it is, give --axes {axes}.")
    if doubt:
        log.warning("%s: %s", path, doubt.text)
    yield from held
    del held
    yield from blocks


def _signs(rows: Rows) -> Signs:
    """For a sample of rows: parts of the body's directions, and how far forward each of its fronts is."""
    layout, sample = rows.layout, slice(None, None, len(rows.times) // _SAMPLE | 1)
    if missing_joints(layout, ["left_shoulder", "right_shoulder"]):
        return {}
    points = trusted(
        rows.points[sample], None if rows.confidence is None else rows.confidence[sample], layout
    )

    def middle(*joints: str) -> np.ndarray:
        if missing_joints(layout, joints):
            return np.full((len(points), 3), np.nan)
        place = joint_map(layout, joints)(points).mean(axis=1)
        return np.column_stack([place, np.zeros((len(place), 3 - place.shape[1]))])

    def direction(vectors: np.ndarray) -> np.ndarray:
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    neck, pelvis = middle("left_shoulder", "right_shoulder"), middle("pelvis")
    across = middle("right_shoulder") - middle("left_shoulder")
    with np.errstate(all="ignore"):
        up, right = (
            direction(np.where(np.isnan(pelvis), middle("head") - neck, neck - pelvis)),
            direction(across),
        )
        legs = direction(pelvis - middle("left_ankle", "right_ankle"))
        signs = {"up_y": up[:, 1], "up_z": up[:, 2], "legs_y": legs[:, 1], "right_x": right[:, 0]}
        if points.shape[2] == 2:
            return signs | {"height": neck[:, 1]}
        forward = np.cross(up, right) / np.linalg.norm(across, axis=1, keepdims=True)
        for name, (front, back) in _FRONTS.items():
            if set(front + back) <= set(layout.joints):
                signs[name] = ((middle(*front) - middle(*back)) * forward).sum(axis=1)
    return signs


def _throughout(holds: np.ndarray) -> bool:
    return len(holds) > 0 and bool(holds.mean() >= THROUGHOUT)


def _tilt(signs: Signs, axes: str) -> _Doubt | None:
    if "up_y" not in signs:
        return None
    up, legs = signs["up_y"], signs.get("legs_y", np.empty(0))
    if np.median(up) < -0.5 and _throughout(up < 0.5):
        text = (
            f"the body is upside down. If y points down, give --axes {reversed_axes(axes, 'xy')} as for an "
            f"image, or --axes {reversed_axes(axes, 'y')} if x is right."
        )
        # An image's coordinates are negative once converted. Seen from above, a person may lie any way round.
        converted = "height" in signs and bool((signs["height"] < 0).all()) and axes == "x,y,z"
        return _Doubt(text, (_throughout(up < -0.7) or _throughout(legs < -0.7)) and not converted)
    if _throughout(np.abs(signs["up_z"]) > 0.9):
        return _Doubt("the body lies along z. If the person is upright, give --axes, such as z-up.", False)
    return None


def _mirror(signs: Signs, axes: str) -> _Doubt | None:
    medians = {name: np.median(signs[name]) for name in _FRONTS if len(signs.get(name, ()))}
    backwards = [name for name, median in medians.items() if median < -MARGIN]
    forwards = [name for name, median in medians.items() if median > MARGIN]
    turned = _throughout(signs.get("right_x", np.empty(0)) < -0.5)
    reverse_x = f"--axes {reversed_axes(axes, 'x')}"
    if len(backwards) > len(forwards) and (turned or "face" in backwards or len(backwards) > 1):
        # A Kinect takes everybody to face it, so in its recordings a person who turns away is back to front.
        is_strong = not forwards and ("face" in backwards or (turned and len(backwards) > 1))
        return _Doubt(
            f"the body looks mirrored, with its {' and '.join(backwards)} pointing backwards. If x is "
            f"reversed, give {reverse_x}; if z is, --axes {reversed_axes(axes, 'z')}.",
            is_strong,
        )
    if turned and not forwards:
        return _Doubt(f"the person faces away, or the body is mirrored. If it is, give {reverse_x}.", False)
    return None
