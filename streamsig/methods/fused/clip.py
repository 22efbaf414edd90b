"""One label for a whole clip: kernel ridge regression on its embedding."""

from collections.abc import Sequence

import msgspec
import numpy as np

from streamsig.arrays import require, require_array
from streamsig.methods.fused.embedding import Embedding, softmax, squared_distances
from streamsig.methods.fused.features import MAX_WINDOW, FeatureBank, FeatureSpec
from streamsig.methods.fused.motifs import Motifs
from streamsig.pose.body import Body
from streamsig.pose.recording import Recording
from streamsig.pose.stretching import condition_clip, resample
from streamsig.recognition.importance import Importance

CHUNK = 256
AT_ONCE = 8


def clip_windows(body: Body, steps: int, paces: Sequence[float], clips: Sequence[Recording]) -> np.ndarray:
    """(clips, views, steps, points + 1, dims) float32: a view for each pace, and each order of two people.

    At pace 0 the steps are evenly spaced in time; at 1, in distance moved, so that pauses take none.
    """
    windows = np.empty((len(clips), len(paces), steps, body.points + 1, body.dims), np.float32)
    even = np.linspace(0, 1, steps)
    for views, clip in zip(windows, clips, strict=True):
        poses = condition_clip(body, clip, steps).astype(float)
        strides = np.diff(poses[:, :-1], axis=0, prepend=poses[:1, :-1], append=poses[-1:, :-1])
        smoothed = strides[:-2] + 2 * strides[1:-1] + strides[2:]
        moved = np.concatenate([[0], np.cumsum(np.linalg.norm(smoothed, axis=(1, 2)) + 1e-3)])
        for view, pace in zip(views, paces, strict=True):
            view[:] = resample(pace * moved / moved[-1] + (1 - pace) * even, poses, even)
    return np.concatenate(body.orders(windows), axis=1)


def window_features(spec: FeatureSpec, body: Body, windows: np.ndarray) -> np.ndarray:
    """(windows, features): what the sliding engine holds once each (steps, points + 1, dims) has passed."""
    bank, features = FeatureBank(spec, body), np.empty((len(windows), spec.size(body)), np.float32)
    steps = windows.shape[1]
    for first in range(0, len(windows), AT_ONCE):
        group = windows[first : first + AT_ONCE]
        for slot in range(len(group)):
            bank.reset(slot)
        slots, poses = np.arange(len(group)).repeat(steps), group.reshape(-1, *group.shape[2:])
        features[first : first + AT_ONCE] = bank.advance(
            slots, poses, np.arange(steps - 1, len(slots), steps)
        )
    return features


def embed_windows(embedding: Embedding, motifs: Motifs | None, body: Body, windows: np.ndarray) -> np.ndarray:
    """(windows, size): the embedding of each one's features, and then its motifs."""
    points = embedding(window_features(embedding.features, body, windows))
    return points if motifs is None else np.hstack([points, motifs(body, windows)])


class ClipReadout(msgspec.Struct, frozen=True, eq=False):
    steps: int
    """A clip is stretched to this many poses."""
    paces: tuple[float, ...]
    """A clip is seen once at each of these paces; see `clip_windows`."""
    embedding: Embedding
    centres: np.ndarray
    """(centres, size): each adds exp(-squared distance) times its weights to the labels' logits."""
    weights: np.ndarray
    """(centres, labels)."""
    motifs: Motifs | None = None

    def check(self, body: Body, labels: int) -> None:
        self.embedding.check(body)
        require(1 < self.steps <= MAX_WINDOW and 0 < len(self.paces) <= 8, "steps")
        require(all(0 <= pace <= 1 for pace in self.paces), "paces")
        if self.motifs:
            self.motifs.check(body)
        size = self.embedding.size + (len(self.motifs.frames) if self.motifs else 0)
        require_array(self.centres, "centres", None, size)
        require_array(self.weights, "weights", len(self.centres), labels)

    def probabilities(self, body: Body, clips: Sequence[Recording]) -> np.ndarray:
        logits = np.empty((len(clips), self.weights.shape[1]))
        for first in range(0, len(clips), CHUNK):
            windows = clip_windows(body, self.steps, self.paces, clips[first : first + CHUNK])
            points = embed_windows(self.embedding, self.motifs, body, np.concatenate(windows))
            views = self._similarity(points) @ self.weights
            logits[first : first + CHUNK] = views.reshape(*windows.shape[:2], -1).mean(axis=1)
        return softmax(logits)

    def _similarity(self, points: np.ndarray) -> np.ndarray:
        return np.exp(-squared_distances(points.astype(float), self.centres.astype(float)))

    def importance(self, body: Body) -> list[Importance]:
        """From the slope of each label's logit along each standardised feature, averaged over the centres."""
        centres, spec = self.centres.astype(float), self.embedding.features
        similarity = self._similarity(centres).mean(axis=0)[:, None]
        slopes = (self.weights * similarity).T @ (centres - centres.mean(axis=0))
        slopes = (slopes[:, : self.embedding.size] * self.embedding.gains) @ self.embedding.directions
        shapes = spec.shapes(body)
        blocks = np.split(abs(slopes), np.cumsum([np.prod(shape) for shape in shapes[:2]]), axis=1)
        moments, terms = (
            block.reshape(len(block), *shape) for block, shape in zip(blocks, shapes[:2], strict=False)
        )

        def spans(intervals: tuple[tuple[int, int], ...]) -> np.ndarray:
            return (1 - np.array(intervals).reshape(-1, 2)[:, ::-1] / (self.steps - 1)).clip(0, 1)

        joints, moment_spans = np.arange(body.points)[:, None], spans(spec.moment_intervals)
        families = [
            Importance(False, spec.pairs, moment_spans, moments[:, :, 0, :, :-1].mean(axis=2)),
            Importance(True, spec.pairs, moment_spans, moments[:, :, 1, :, :-1].mean(axis=2)),
            Importance(True, joints, spans(spec.path_intervals), terms[..., :-1].mean(axis=2)),
        ]
        return [family for family in families if len(family.spans)]
