"""Getting the joints that a model wants from the joints that a source has."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from streamsig.errors import StreamsigError
from streamsig.kernels import compact, kernel
from streamsig.pose.layouts import Layout

Recipe = dict[str, float]
"""A joint as a weighted sum of others, its terms. A joint's recipes are listed best first."""
_FACE = ("nose", "left_eye", "right_eye", "left_ear", "right_ear")
_SIDED_RECIPES: dict[str, list[Recipe]] = {
    "*hand": [{"*index": 0.5, "*pinky": 0.5}, {"*wrist": 1.3, "*elbow": -0.3}],
    "*wrist": [{"*hand": 0.77, "*elbow": 0.23}],
    "*foot": [{"*foot_index": 1}, {"*big_toe": 1}, {"*ankle": 1.15, "*knee": -0.15}],
    "*ankle": [{"*foot": 0.87, "*knee": 0.13}],
}
_RECIPES: dict[str, list[Recipe]] = {
    "pelvis": [{"left_hip": 0.5, "right_hip": 0.5}],
    "neck": [{"left_shoulder": 0.5, "right_shoulder": 0.5}],
    "spine": [dict.fromkeys(("left_hip", "right_hip", "left_shoulder", "right_shoulder"), 0.25)],
    "head": [dict.fromkeys(_FACE, 0.2), {"nose": 1}, {"head_top": 0.5, "upper_neck": 0.5}],
    **{
        f"{side}thumb_cmc": [{f"{side}wrist": 0.5, f"{side}thumb_mcp": 0.5}]
        for side in ("", "left_", "right_")
    },
    **{
        joint.replace("*", side): [
            {name.replace("*", side): w for name, w in recipe.items()} for recipe in recipes
        ]
        for joint, recipes in _SIDED_RECIPES.items()
        for side in ("left_", "right_")
    },
}


def _recipe(layout: Layout, joint: str) -> Recipe | None:
    recipes = [{joint: 1.0}, *_RECIPES.get(joint, [])]
    return next((recipe for recipe in recipes if all(term in layout.joints for term in recipe)), None)


def missing_joints(layout: Layout, wanted: Sequence[str]) -> list[str]:
    """The wanted joints that `layout` neither has nor can derive."""
    return [joint for joint in wanted if _recipe(layout, joint) is None]


class JointMap:
    """Takes points from one layout to other joints, by name or by derivation."""

    def __init__(self, source: Layout, wanted: Sequence[str]) -> None:
        if missing := missing_joints(source, wanted):
            raise StreamsigError(f"The layout {source.name} lacks the joints {', '.join(missing)}.")
        self._weights = np.zeros((len(wanted), len(source)))
        for row, joint in zip(self._weights, wanted, strict=True):
            for term, weight in (_recipe(source, joint) or {}).items():
                row[source.index(term)] = weight
        self._terms = (self._weights != 0).astype(float)
        self._term_counts = self._terms.sum(axis=1)
        # Any point of a face places the head; other joints need all their terms.
        self._needed = np.where([joint == "head" for joint in wanted], 1, self._term_counts)
        self._term_columns = np.argsort(-self._terms, kind="stable")[:, : int(self._term_counts.max())].copy()
        self._shares = np.take_along_axis(self._weights, self._term_columns, axis=1)
        self._columns = self._weights.argmax(axis=1) if (self._term_counts == 1).all() else None

    def __call__(self, points: np.ndarray) -> np.ndarray:
        """(..., source joints, dims) -> (..., wanted joints, dims). NaN is missing."""
        if self._columns is not None:
            return points.take(self._columns, axis=-2)
        result = np.empty((*points.shape[:-2], len(self._needed), points.shape[-1]))
        poses = np.ascontiguousarray(points, float).reshape(-1, *points.shape[-2:])
        _derive(poses, self._term_columns, self._shares, self._needed, result.reshape(-1, *result.shape[-2:]))
        return result

    def confidence(self, confidence: np.ndarray) -> np.ndarray:
        """(..., source joints) -> (..., wanted joints): the mean over each joint's terms."""
        return np.nan_to_num(confidence, nan=1.0) @ self._terms.T / self._term_counts


@lru_cache(maxsize=256)
def joint_map(source: Layout, wanted: tuple[str, ...]) -> JointMap:
    return JointMap(source, wanted)


@kernel()
def _derive(
    poses: np.ndarray, columns: np.ndarray, shares: np.ndarray, needed: np.ndarray, result: np.ndarray
) -> None:
    """Each joint from those of its `columns` that are seen, if they are as many as it needs."""
    compact()
    for pose in range(len(poses)):
        for joint in range(len(columns)):
            for axis in range(poses.shape[2]):
                total, found, terms = 0.0, 0, 0
                for term in range(columns.shape[1]):
                    if shares[joint, term]:
                        value, terms = poses[pose, columns[joint, term], axis], terms + 1
                        if not np.isnan(value):
                            total, found = total + shares[joint, term] * value, found + 1
                result[pose, joint, axis] = total * (terms / found) if found >= needed[joint] else np.nan
