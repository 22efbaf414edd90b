"""The size of a person, and their proportions, which tell a right joint order from a wrong one."""

from functools import lru_cache

import numpy as np

from streamsig.pose.layouts import LAYOUTS, Layout

# An adult who stands, in centimetres and our axes. Sided joints are the right ones.
_BODY = {
    **{"pelvis": (0, 0, 0), "spine": (0, 24, 0), "chest": (0, 36, 0), "neck": (0, 48, 0)},
    **{"upper_neck": (0, 55, 0), "head": (0, 67, 0), "head_top": (0, 78, 0), "nose": (0, 64, -9)},
    **{"eye_inner": (2, 67, -8), "eye": (3, 67, -8), "eye_outer": (4, 67, -8), "ear": (8, 66, -1)},
    **{"mouth": (3, 61, -8), "clavicle": (4, 48, 0), "shoulder": (17, 47, 0), "elbow": (20, 19, 0)},
    **{"wrist": (20, -6, 0), "hand": (20, -14, 0), "hand_tip": (20, -21, 0), "thumb": (20, -12, -4)},
    **{"index": (20, -14, -2), "pinky": (20, -14, 2), "hip": (10, -2, 0), "knee": (10, -44, 0)},
    **{"ankle": (10, -84, 0), "heel": (10, -89, 3), "foot": (10, -89, -10), "foot_index": (10, -90, -14)},
    **{"big_toe": (8, -90, -14), "small_toe": (14, -90, -11)},
}
# The wrist, then each finger from its base to its tip: the distance along the hand and across it.
_HAND = [(0, 0), (2, 3), (5, 5), (8, 6), (10, 7)] + [
    (along * size, across)
    for size, across in ((0.97, 2.2), (1, 0), (0.95, -2), (0.82, -4))
    for along in (9.5, 13.5, 16, 18.2)
]
_PLACES = {
    **{
        joint: (along, across, 0)
        for joint, (along, across) in zip(LAYOUTS["hand21"].joints, _HAND, strict=True)
    },
    **{
        f"{side}_{joint}": (sign * _BODY["wrist"][0], _BODY["wrist"][1] - along, -across)
        for joint, (along, across) in zip(LAYOUTS["hand21"].joints, _HAND, strict=True)
        for side, sign in (("left", -1), ("right", 1))
    },
    **{joint: (x, y, z) for joint, (x, y, z) in _BODY.items() if not x},
    **{
        name: (sign * x, y, z)
        for joint, (x, y, z) in _BODY.items()
        for side, sign in (("left", -1), ("right", 1))
        for name in (f"{side}_{joint}", f"{joint}_{side}")
    },
}
MIN_BONES = 6
MAX_MISFIT = 0.35
"""Tracked people stay below it but for extreme views; the same joints in another order seldom do."""


@lru_cache(maxsize=64)
def _usual_bones(layout: Layout) -> tuple[np.ndarray, np.ndarray]:
    bones = np.array(layout.bones, int).reshape(-1, 2)
    return bones, _lengths(np.array([_PLACES.get(joint, (np.nan,) * 3) for joint in layout.joints]), bones)


def _lengths(points: np.ndarray, bones: np.ndarray) -> np.ndarray:
    return np.linalg.norm(points[..., bones[:, 0], :] - points[..., bones[:, 1], :], axis=-1)


def radius(points: np.ndarray) -> np.ndarray:
    """(..., joints, dims) -> (...): the root mean square distance of the seen joints from their centre."""
    return np.sqrt(np.nanvar(points, axis=-2).sum(axis=-1))


def misfit(layout: Layout, poses: np.ndarray) -> float:
    """The share of a skeleton's length that lies in the wrong bones; NaN if too few bones are seen.

    For each of (poses, joints, 2 or 3) it is sum(|l - u| + |l - t|) / 2 over the bones in view, where l is a
    bone's share of their length, u its usual share, and t that of its twin on the other side. The result
    is the lower quartile over the poses, because a picture shortens the bones that point at the camera.
    """
    bones, usual = _usual_bones(layout)
    own, twins = _lengths(poses, bones), _lengths(poses[:, layout.mirrored], bones)
    seen = np.isfinite(own + usual)
    lengths = np.where(
        seen, [own, np.broadcast_to(usual, own.shape), np.where(np.isnan(twins), own, twins)], 0
    )
    lengths = lengths[:, (seen.sum(axis=1) >= MIN_BONES) & lengths.any(axis=2).all(axis=0)]
    if not lengths.size:
        return np.nan
    shares = lengths / lengths.sum(axis=2, keepdims=True)
    weight = 0.5 if layout.is_sided.any() else 0.75  # a single hand has no twins to differ from
    misfits = np.sort(np.abs(shares[1:] - shares[0]).sum(axis=(0, 2)))
    return weight * float(misfits[len(misfits) // 4])
