"""One label for a whole clip: kernel ridge regression on its embedding."""

from collections.abc import Sequence

import msgspec
import numpy as np

from streamsig.arrays import require, require_array
from streamsig.pose.body import Body
from streamsig.pose.conditioner import condition_clip
from streamsig.pose.recording import Recording
from streamsig.recognition.fused.embedding import Embedding, softmax, squared_distances
from streamsig.recognition.fused.features import MAX_WINDOW, FeatureBank, FeatureSpec
from streamsig.recognition.importance import Importance

CHUNK = 256


def window_features(spec: FeatureSpec, body: Body, windows: Sequence[np.ndarray] | np.ndarray) -> np.ndarray:
    """(windows, features): what the sliding engine holds once each (steps, points + 1, dims) has passed."""
    bank, features = FeatureBank(spec, body), np.empty((len(windows), spec.size(body)), np.float32)
    for row, poses in zip(features, windows, strict=True):
        bank.reset(0)
        row[:] = bank.advance(np.zeros(len(poses), np.int64), poses)[-1]
    return features


class ClipReadout(msgspec.Struct, frozen=True, eq=False):
    steps: int
    """A clip is stretched to this many poses."""
    embedding: Embedding
    centres: np.ndarray
    """(centres, size): each adds exp(-squared distance) times its weights to the labels' logits."""
    weights: np.ndarray
    """(centres, labels)."""

    def check(self, body: Body, labels: int) -> None:
        self.embedding.check(body)
        require(1 < self.steps <= MAX_WINDOW, "steps")
        require_array(self.centres, "centres", None, self.embedding.size)
        require_array(self.weights, "weights", len(self.centres), labels)

    def probabilities(self, body: Body, clips: Sequence[Recording]) -> np.ndarray:
        logits = np.empty((len(clips), self.weights.shape[1]))
        for first in range(0, len(clips), CHUNK):
            windows = [condition_clip(body, clip, self.steps) for clip in clips[first : first + CHUNK]]
            points = self.embedding(window_features(self.embedding.features, body, windows))
            logits[first : first + CHUNK] = self._likeness(points) @ self.weights
        return softmax(logits)

    def _likeness(self, points: np.ndarray) -> np.ndarray:
        return np.exp(-squared_distances(points.astype(float), self.centres.astype(float)))

    def importance(self, body: Body) -> list[Importance]:
        """From the slope of each label's logit along each standardised feature, averaged over the centres."""
        centres, spec = self.centres.astype(float), self.embedding.features
        likeness = self._likeness(centres).mean(axis=0)[:, None]
        slopes = (self.weights * likeness).T @ (centres - centres.mean(axis=0)) @ self.embedding.directions
        shapes = spec.shapes(body)
        blocks = np.split(abs(slopes), np.cumsum([np.prod(shape) for shape in shapes[:2]]), axis=1)
        moments, terms = (
            block.reshape(len(block), *shape) for block, shape in zip(blocks, shapes[:2], strict=False)
        )

        def spans(intervals: tuple[tuple[int, int], ...]) -> np.ndarray:
            return (1 - np.array(intervals).reshape(-1, 2)[:, ::-1] / (self.steps - 1)).clip(0, 1)

        families = [
            Importance(
                False, spec.pairs, spans(spec.moment_intervals), moments[:, :, 0, :, :-1].mean(axis=2)
            ),
            Importance(True, spec.pairs, spans(spec.moment_intervals), moments[:, :, 1, :, :-1].mean(axis=2)),
            Importance(
                True,
                np.arange(body.points)[:, None],
                spans(spec.path_intervals),
                terms[..., :-1].mean(axis=2),
            ),
        ]
        return [family for family in families if len(family.spans)]
