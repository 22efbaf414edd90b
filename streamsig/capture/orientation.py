"""Noticing bodies that come out upside down, on their back or mirrored, because the axes are not ours.

People do lie down, turn away and stand on their hands, so a file is doubted only if it looks wrong throughout.
"""

import logging
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from streamsig.capture.parsing.take import Rows
from streamsig.errors import StreamsigError
from streamsig.pose.frame import trusted
from streamsig.pose.mapping import joint_map, missing_joints

log = logging.getLogger("streamsig")
MAX_ROWS = 9000
"""How far to look ahead for a sound pose: five minutes of one person."""
THROUGHOUT = 0.9
_SAMPLE = 32
# Parts that lie in front of others, and by what share of the shoulders' width that is beyond doubt.
_FRONTS = {
    "face": (["nose"], ["left_ear", "right_ear"], 0.1),
    "toes": (["left_foot_index", "right_foot_index"], ["left_heel", "right_heel"], 0.1),
    "feet": (["left_foot", "right_foot"], ["left_ankle", "right_ankle"], 0.1),
    "knees": (["left_knee", "right_knee"], ["left_hip", "right_hip", "left_ankle", "right_ankle"], 0.1),
    "hands": (["left_wrist", "right_wrist"], ["left_elbow", "right_elbow"], 0.1),
}


def checked(blocks: Iterable[Rows], path: Path, may_refuse: bool) -> Iterator[Rows]:
    """The same rows. A doubt is a warning or, if it is strong and `may_refuse`, an error."""
    blocks, held, signs, doubt = iter(blocks), [], [], None
    for rows in blocks:
        held.append(rows)
        signs.append(_signs(rows))
        evidence = {name: np.concatenate([part[name] for part in signs]) for name in signs[0]}
        doubt = _doubt(evidence)
        nobody_yet = evidence and np.isnan(evidence["right_x"]).all()
        if not (doubt or nobody_yet) or sum(len(rows.times) for rows in held) >= MAX_ROWS:
            break
    if doubt and doubt[1] and may_refuse:
        raise StreamsigError(f"{path}: {doubt[0]} If the file is right as it is, give --axes x,y,z.")
    if doubt:
        log.warning("%s: %s", path, doubt[0])
    yield from held
    yield from blocks


def _signs(rows: Rows) -> dict[str, np.ndarray]:
    """For a sample of rows: the body's up and right as unit vectors, and how far forward its fronts are."""
    sample = slice(None, None, len(rows.times) // _SAMPLE | 1)
    layout = rows.layout
    points = trusted(
        rows.points[sample], None if rows.confidence is None else rows.confidence[sample], layout
    )

    def middle(*joints: str) -> np.ndarray:
        if missing_joints(layout, joints):
            return np.full((len(points), 3), np.nan)
        place = joint_map(layout, joints)(points).mean(axis=1)
        return np.column_stack([place, np.zeros((len(place), 3 - place.shape[1]))])

    if missing_joints(layout, ["left_shoulder", "right_shoulder"]):
        return {}
    right, neck = (
        middle("right_shoulder") - middle("left_shoulder"),
        middle("left_shoulder", "right_shoulder"),
    )
    up = neck - middle("pelvis")
    up = np.where(np.isnan(up), middle("head") - neck, up)
    with np.errstate(all="ignore"):
        width = np.linalg.norm(right, axis=1, keepdims=True)
        up, right = up / np.linalg.norm(up, axis=1, keepdims=True), right / width
        signs = {"up_y": up[:, 1], "up_z": up[:, 2], "right_x": right[:, 0]}
        if points.shape[2] == 3:
            forward = np.cross(up, right) / width
            for name, (front, back, margin) in _FRONTS.items():
                if set(front + back) <= set(layout.joints):
                    signs[name] = ((middle(*front) - middle(*back)) * forward).sum(axis=1) / margin
    return signs


def _doubt(signs: dict[str, np.ndarray]) -> tuple[str, bool] | None:
    """What looks wrong, and whether that is beyond what ordinary recordings show."""

    def throughout(name: str, sign: int, least: float) -> bool:
        values = signs[name][np.isfinite(signs[name])] if name in signs else np.empty(0)
        return len(values) > 0 and bool(np.mean(sign * values > least) >= THROUGHOUT)

    if throughout("up_y", -1, 0.7):
        return (
            "the body is upside down throughout. If y points down, as in an image, give --axes image.",
            True,
        )
    if throughout("up_z", 1, 0.9) or throughout("up_z", -1, 0.9):
        return "the body lies along z throughout. If the person is upright, give --axes, such as z-up.", False
    medians = {
        name: np.nanmedian(signs[name]) for name in _FRONTS if np.isfinite(signs.get(name, np.nan)).any()
    }
    backwards = [name for name, median in medians.items() if median < -1]
    forwards = [name for name, median in medians.items() if median > 1]
    turned = throughout("right_x", -1, 0.5)
    if throughout("face", -1, 1) or (len(backwards) > len(forwards) and (turned or len(backwards) >= 3)):
        strong = not forwards and ("face" in backwards or (turned and len(backwards) >= 2))
        return (
            f"the body is mirrored: its {' and '.join(backwards)} point backwards. If x is the other way round, "
            "give --axes -x,y,z; if z is, --axes x,y,-z.",
            strong,
        )
    if turned and not forwards:
        return (
            "the person faces away throughout, or the body is mirrored. If it is, give --axes -x,y,z.",
            False,
        )
    return None
