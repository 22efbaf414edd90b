"""A body's shape over time, without its place, its size and its sides."""

from functools import lru_cache

import numpy as np
from numba import njit

from streamsig.pose.layouts import Layout
from streamsig.pose.mapping import JointMap, joint_map, missing_joints

RATE = 30
"""Postures a second."""
MIN_LIMBS = 4
"""With fewer, a layout is not taken for a person's."""
MIN_TRUNK = 0.4
"""As a share of a thigh's length. An adult's is about 1.2."""
DEPTH_IS_GUESSED = ("mediapipe33", "mediapipe73", "hand21", "hands42")
_BINOMIAL_FILTER = np.array([1, 8, 28, 56, 70, 56, 28, 8, 1]) / 256
# Each limb's joints, an adult's length of it in metres, and its weight. People talk with their forearms.
_SIDE = [
    ("neck", "*shoulder", 0.17, 1),
    ("*shoulder", "*elbow", 0.28, 1),
    ("*elbow", "*wrist", 0.25, 0.5),
    ("*shoulder", "*hip", 0.5, 1),
    ("*hip", "*knee", 0.42, 1),
    ("*knee", "*ankle", 0.41, 1),
]
_LIMBS = [("neck", "head", 0.22, 1)] + [
    (near.replace("*", side), far.replace("*", side), length, weight)
    for side in ("left_", "right_")
    for near, far, length, weight in _SIDE
]


class Skeleton:
    """Describes a person by their limbs, and any other layout by each joint's offset from the centre."""

    def __init__(self, layout: Layout) -> None:
        limbs = [limb for limb in _LIMBS if not missing_joints(layout, limb[:2])]
        self._ends: JointMap | None = None
        self._dims = 2 if layout.name in DEPTH_IS_GUESSED else 3
        if len(limbs) >= MIN_LIMBS:
            near, far, lengths, weights = zip(*limbs, strict=True)
            self._ends = joint_map(layout, near + far)
            self._lengths, self._weights = np.array(lengths), np.array(weights)
            self._trunk = [limb for limb, joint in enumerate(far) if joint.endswith("_hip")]
            self._thighs = [limb for limb, joint in enumerate(far) if joint.endswith("_knee")]
            opposites = np.array(Layout("limbs", far).mirrored)
        else:
            self._lengths, self._weights = np.full(len(layout), len(layout) ** -0.5), np.ones(len(layout))
            opposites = np.array(layout.mirrored)
        self._opposites = opposites
        self._weights = self._weights * np.where(opposites == np.arange(len(opposites)), 0.5, 0.5**0.5)

    def limbs(self, points: np.ndarray) -> np.ndarray:
        """(..., joints, dims) -> (..., limbs, dims). NaN is missing."""
        points = points[..., : self._dims]
        if self._ends is None:
            return points - np.nanmean(points, axis=-2, keepdims=True)
        near, far = np.split(self._ends(points), 2, axis=-2)
        limbs = far - near
        if (
            self._trunk and self._thighs
        ):  # furniture that is taken for a person has legs, but hardly any trunk
            lengths = np.linalg.norm(limbs, axis=-1)
            limbs[lengths[..., self._trunk].sum(-1) < MIN_TRUNK * lengths[..., self._thighs].sum(-1)] = np.nan
        return limbs

    def postures(self, times: np.ndarray, limbs: np.ndarray) -> np.ndarray:
        """Limbs at `times` -> (steps, features), smoothed, at `RATE` from the first time on.

        The unit is about a metre on an adult. A pair of limbs becomes its sum and its absolute difference,
        because pose estimators often swap the sides.
        """
        steps = np.arange(int((times[-1] - times[0]) * RATE + 0.5) + 1) / RATE
        limbs, seen = _resampled(steps, times - times[0], limbs)
        return _smoothed(
            _folded(limbs, self._lengths[seen].sum(), self._opposites, self._weights), _BINOMIAL_FILTER
        )


skeleton_of = lru_cache(maxsize=256)(Skeleton)


@njit(cache=True)
def _resampled(steps: np.ndarray, times: np.ndarray, limbs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The limbs at the times `steps` with their gaps bridged, and which were ever seen. The rest are zero."""
    result, seen = np.zeros((len(steps), *limbs.shape[1:])), np.zeros(limbs.shape[1], np.bool_)
    for limb in range(len(seen)):
        rows = np.flatnonzero(~np.isnan(limbs[:, limb, 0]))
        seen[limb], next_row = len(rows) > 0, 0
        for step in range(len(steps) if seen[limb] else 0):
            while next_row < len(rows) - 1 and times[rows[next_row]] < steps[step]:
                next_row += 1
            before, after = rows[max(next_row - 1, 0)], rows[next_row]
            share = min(max((steps[step] - times[before]) / max(times[after] - times[before], 1e-9), 0), 1)
            for axis in range(limbs.shape[2]):
                first, second = limbs[before, limb, axis], limbs[after, limb, axis]
                result[step, limb, axis] = first + share * (second - first)
    return result, seen


@njit(cache=True)
def _folded(limbs: np.ndarray, usual_length: float, opposites: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(steps, limbs, dims) -> (steps, features), as if the limbs' lengths added up to `usual_length`."""
    features = np.empty_like(limbs)
    for step, pose in enumerate(limbs):
        length = 1e-30
        for limb, opposite in enumerate(opposites):
            squares = 0.0
            for axis in range(pose.shape[1]):
                own, other = pose[limb, axis], pose[opposite, axis]
                features[step, limb, axis] = weights[limb] * (
                    abs(own - other) if opposite < limb else own + other
                )
                squares += own * own
            length += squares**0.5
        features[step] *= usual_length / length
    return features.reshape(len(limbs), -1)


@njit(cache=True)
def _smoothed(features: np.ndarray, weights: np.ndarray) -> np.ndarray:
    result, reach = np.zeros_like(features), len(weights) // 2
    for step in range(len(features)):
        for offset, weight in enumerate(weights):
            row = min(max(step + offset - reach, 0), len(features) - 1)
            for column in range(features.shape[1]):
                result[step, column] += weight * features[row, column]
    return result
