"""The trained network as one matrix."""

import msgspec
import numpy as np

from streamsig.arrays import require, require_array
from streamsig.methods.fused.embedding import softmax
from streamsig.methods.psf.features import FeatureSet
from streamsig.recognition.importance import Importance

_FINE_STEPS = 1 << 10


class Classifier(msgspec.Struct, frozen=True, eq=False):
    features: FeatureSet
    limits: np.ndarray
    """(2, terms): the range of each term that training mapped to [-1, 1]. Values are kept within it."""
    weights: np.ndarray
    """(classes, terms): both layers and the normalisation, multiplied out."""
    bias: np.ndarray

    def __post_init__(self) -> None:
        require_array(self.bias, "bias", None)
        require_array(self.limits, "limits", 2, self.features.size)
        require_array(self.weights, "weights", len(self.bias), self.features.size)
        require(self.features.size > 0, "features")

    def check(self, points: int, dim: int, classes: int) -> None:
        require(
            (self.features.points, self.features.dim, len(self.bias)) == (points, dim, classes), "weights"
        )

    def probabilities(self, rows: np.ndarray) -> np.ndarray:
        """(n, terms), which it overwrites -> (n, classes)."""
        np.fmax(np.fmin(rows, self.limits[1], out=rows), self.limits[0], out=rows)
        return softmax(np.nan_to_num(rows @ self.weights.T + self.bias).astype(float))

    def importance(self) -> list[Importance]:
        """The mean absolute weight of each group's normalised terms, less what all classes share."""
        weights = np.abs(self.weights - self.weights.mean(axis=0)) * np.ptp(self.limits, axis=0) / 2
        result = []
        for key, block in self.features.split(weights).items():
            _, groups, temporal = self.features.blocks[key]
            frames = self.features.sampled(_FINE_STEPS)
            spans = np.array(temporal.spans(_FINE_STEPS)) if temporal else np.stack([frames, frames], axis=1)
            result.append(Importance(temporal is not None, groups, spans / _FINE_STEPS, block.mean(axis=2)))
        return result
