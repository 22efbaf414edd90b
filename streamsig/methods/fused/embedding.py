"""Thousands of features, reduced to the few hundred directions in which the training data varied."""

import msgspec
import numpy as np
from numba import njit

from streamsig.arrays import require, require_array
from streamsig.kernels import kernel
from streamsig.methods.fused.dot import AT_ONCE, BLOCK, block_dots
from streamsig.methods.fused.features import FeatureSpec
from streamsig.pose.body import Body

TILE = 16
"""Rows that are embedded while four directions stay in the nearest cache."""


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
        points = np.empty((len(features), self.size), np.float32)
        whole = np.empty((min(TILE, len(features)), features.shape[1]), np.int16)
        factors = np.empty(TILE, np.float32)
        _embed(features, self.mean, self.scale, self.directions, self.gains, whole, factors, points)
        return points


@kernel(fastmath=True)
def _embed(
    features: np.ndarray,
    mean: np.ndarray,
    scale: np.ndarray,
    directions: np.ndarray,
    gains: np.ndarray,
    whole: np.ndarray,
    factors: np.ndarray,
    points: np.ndarray,
) -> None:
    """In whole numbers, which is faster, and gives a row the same result in any batch."""
    count, last = features.shape[1], len(directions) - 1
    blocks_end = count - count % BLOCK
    for top in range(0, len(features), TILE):
        rows = min(TILE, len(features) - top)
        for row in range(rows):
            factors[row] = _quantise(features[top + row], mean, scale, whole[row])
        for first in range(0, len(directions), AT_ONCE):
            a, b, c, d = first, min(first + 1, last), min(first + 2, last), min(first + 3, last)
            four = directions[a], directions[b], directions[c], directions[d]
            for row in range(rows):
                totals: tuple[int, ...] = block_dots(four, whole[row])  # type: ignore[call-arg]
                for index in range(first, d + 1):
                    total = totals[index - first]
                    rest = directions[index, blocks_end:]
                    tail = whole[row, blocks_end:]
                    for i in range(len(tail)):
                        total += rest[i] * tail[i]
                    points[top + row, index] = total * gains[index] / factors[row]


# Compiled apart, it would round one way in the process that compiles and another when read from the cache.
@njit(inline="always")
def _quantise(features: np.ndarray, mean: np.ndarray, scale: np.ndarray, whole: np.ndarray) -> np.float32:
    """Write the standardised features to `whole`, times the factor that is returned."""
    squares = np.float32(1e-20)
    for i in range(len(features)):
        squares += ((features[i] - mean[i]) * scale[i]) ** 2
    # At this length no value passes 16 bits and, by Cauchy and Schwarz, no sum passes 32.
    factor = np.float32(min(32_000, 2e9 / 128 / np.sqrt(len(features))) / np.sqrt(squares))
    for i in range(len(features)):
        whole[i] = np.int32(np.rint((features[i] - mean[i]) * scale[i] * factor))
    return factor


def softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def squared_distances(points: np.ndarray, others: np.ndarray) -> np.ndarray:
    """(n, size) and (m, size) -> (n, m)."""
    squares = np.einsum("ij,ij->i", points, points)[:, None] + np.einsum("ij,ij->i", others, others)
    return np.maximum(squares - 2 * points @ others.T, 0)
