"""Thousands of features, reduced to the few hundred directions in which the training data varied."""

from functools import cached_property

import msgspec
import numpy as np

from streamsig.arrays import require_array
from streamsig.pose.body import Body
from streamsig.recognition.fused.features import FeatureSpec


class Embedding(msgspec.Struct, frozen=True, dict=True, eq=False):
    features: FeatureSpec
    mean: np.ndarray
    scale: np.ndarray
    directions: np.ndarray
    """(size, features) float16, on centred and scaled features."""

    def check(self, body: Body) -> None:
        self.features.check(body)
        count = self.features.size(body)
        require_array(self.mean, "mean", count)
        require_array(self.scale, "scale", count)
        require_array(self.directions, "directions", None, count)

    @property
    def size(self) -> int:
        return len(self.directions)

    @cached_property
    def _matrix(self) -> np.ndarray:
        return self.directions.astype(np.float32) * self.scale.astype(np.float32)

    def __call__(self, features: np.ndarray) -> np.ndarray:
        """(n, features) -> (n, size). The features are overwritten."""
        features -= self.mean
        return features @ self._matrix.T


def softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def squared_distances(points: np.ndarray, others: np.ndarray) -> np.ndarray:
    """(n, size) and (m, size) -> (n, m)."""
    squares = np.einsum("ij,ij->i", points, points)[:, None] + np.einsum("ij,ij->i", others, others)
    return np.maximum(squares - 2 * points @ others.T, 0)
