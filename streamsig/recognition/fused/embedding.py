"""Thousands of features, reduced to the few hundred directions in which the training data varied."""

import msgspec
import numpy as np
from numba import njit

from streamsig.arrays import require, require_array
from streamsig.pose.body import Body
from streamsig.recognition.fused.dot import BLOCK, block_dot
from streamsig.recognition.fused.features import FeatureSpec


class Embedding(msgspec.Struct, frozen=True, eq=False):
    """`gains * (directions @ ((features - mean) * scale))`.

    The directions are bytes: reading them is most of the cost of a live step, and most of a model's size.
    """

    features: FeatureSpec
    mean: np.ndarray
    scale: np.ndarray
    directions: np.ndarray
    """(size, features) int8."""
    gains: np.ndarray

    def check(self, body: Body) -> None:
        self.features.check(body)
        count = self.features.size(body)
        require_array(self.mean, "mean", count)
        require_array(self.scale, "scale", count)
        require_array(self.directions, "directions", None, count)
        require_array(self.gains, "gains", self.size)
        kinds = [array.dtype for array in (self.mean, self.scale, self.gains, self.directions)]
        require(kinds == [np.float32] * 3 + [np.int8] and self.directions.flags.c_contiguous, "embedding")

    @property
    def size(self) -> int:
        return len(self.directions)

    def __call__(self, features: np.ndarray) -> np.ndarray:
        """(n, features) -> (n, size), both float32."""
        return _embed(features, self.mean, self.scale, self.directions, self.gains)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _embed(
    features: np.ndarray, mean: np.ndarray, scale: np.ndarray, directions: np.ndarray, gains: np.ndarray
) -> np.ndarray:
    """In whole numbers, which is faster, and gives a row the same result in any batch."""
    count = features.shape[1]
    points = np.empty((len(features), len(directions)), np.float32)
    values, whole = np.empty(count, np.float32), np.empty(count, np.int16)
    for row in range(len(features)):
        given, squares = features[row], np.float32(1e-20)
        for i in range(count):
            values[i] = (given[i] - mean[i]) * scale[i]
            squares += values[i] * values[i]
        # At this length no value passes 16 bits and, by Cauchy and Schwarz, no sum passes 32.
        factor = np.float32(min(32_000, 2e9 / 128 / np.sqrt(count)) / np.sqrt(squares))
        for i in range(count):
            whole[i] = np.int32(np.rint(values[i] * factor))
        for index in range(len(directions)):
            total: int = block_dot(directions[index], whole)  # type: ignore[call-arg]
            for i in range(count - count % BLOCK, count):
                total += directions[index, i] * whole[i]
            points[row, index] = total * gains[index] / factor
    return points


def softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def squared_distances(points: np.ndarray, others: np.ndarray) -> np.ndarray:
    """(n, size) and (m, size) -> (n, m)."""
    squares = np.einsum("ij,ij->i", points, points)[:, None] + np.einsum("ij,ij->i", others, others)
    return np.maximum(squares - 2 * points @ others.T, 0)
