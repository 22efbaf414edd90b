"""Fitting the clip read-out."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import scipy.linalg

from streamsig.pose.body import Body
from streamsig.recognition.fused.clip import ClipReadout, clip_windows, window_features
from streamsig.recognition.fused.embedding import Embedding, softmax, squared_distances
from streamsig.training.fused.design import CLIP_STEPS, clip_features
from streamsig.training.fused.projection import Emphasis, fit_embedding
from streamsig.training.rehearsal.variation import mirrored
from streamsig.training.task import ClipFit, Task
from streamsig.training.workers import chunked, map_chunks

EMPHASIS = Emphasis(distances=0.85, travel=0.35, signatures=0.8, subspaces=0.8, whitening=0)
SUBSPACE_WEIGHTS = {15: 0.8, 30: 0.5}
"""By the number of clips a label has: subspaces help most where there are few."""
PACES = (0.0, 0.8)
SAMPLE = 2400
TRIAL_CENTRES, MAX_CENTRES = 900, 2560
MIRROR_HARM = 0.05
"""Streams learn from mirror images unless these cost this much accuracy: a user may be left-handed."""
RIDGE = 0.03
CHUNK = 128
SHARPNESS = np.geomspace(2, 40, 30)
"""The factors tried on scores to make them logits."""
USUAL_SHARPNESS = 8.0


def fit_clips(task: Task) -> ClipFit:
    """Kernel ridge regression. Inner folds say whether mirror images help, and how sure a score is."""
    body, rng, count = task.body, np.random.default_rng(task.run.seed), len(task.clips)
    views = _gather(partial(clip_windows, body, CLIP_STEPS, PACES), task.clips, "Conditioning clips")
    choices, each = _mirror_choices(task), views.shape[1]
    twinned = np.flatnonzero((task.twins[task.targets] >= 0) & (True in choices))
    windows = np.concatenate([views, mirrored(body, views[twinned])]).reshape(-1, *views.shape[2:])
    targets = np.concatenate([task.targets, task.twins[task.targets[twinned]]]).repeat(each)
    folds = np.concatenate([task.folds, task.folds[twinned]]).repeat(each)
    order = rng.permutation(len(windows))
    embedding, points = _embed_all(task, windows, order, rng)

    originals, labels = count * each, len(task.labels)
    images = np.arange(len(points)) >= originals
    ridge = _Ridge(points, points[order[:TRIAL_CENTRES]], targets, labels, folds, images)
    held_out = {
        mirror: ridge.held_out(mirror, originals).reshape(count, each, -1).mean(axis=1) for mirror in choices
    }
    judged = np.array([len(set(task.folds[task.targets == label])) > 1 for label in range(len(task.labels))])
    judged = judged[task.targets]
    losses = {mirror: _losses(scores[judged], task.targets[judged]) for mirror, scores in held_out.items()}
    mirror = min(choices, key=lambda choice: losses[choice].min())
    used = order[mirror | ~images[order]]
    centres, one_group = points[used[:MAX_CENTRES]].astype(np.float16), np.zeros(len(used), int)
    ridge = _Ridge(points[used], centres, targets[used], labels, one_group, one_group > 0)
    weights = ridge.weights(mirror) * SHARPNESS[losses[mirror].argmin()]
    readout = ClipReadout(CLIP_STEPS, PACES, embedding, centres, weights.astype(np.float32))
    right = {
        choice: (scores.argmax(axis=1) == task.targets)[judged].sum() for choice, scores in held_out.items()
    }
    harmless = judged.any() and right.get(True, -np.inf) >= right[mirror] - MIRROR_HARM * judged.sum()
    return ClipFit(readout, mirror or bool(harmless), np.where(judged, held_out[mirror].argmax(axis=1), -1))


def _embed_all(
    task: Task, windows: np.ndarray, order: np.ndarray, rng: np.random.Generator
) -> tuple[Embedding, np.ndarray]:
    """Fit an embedding to the first windows in `order`. The others' features exist only a chunk at a time."""
    body, settings, first = task.body, task.config.fused, windows[order[:SAMPLE]]
    weight = np.interp(len(task.clips) / len(task.labels), [*SUBSPACE_WEIGHTS], [*SUBSPACE_WEIGHTS.values()])
    spec = clip_features(body, settings, first)
    sample = _gather(partial(window_features, spec, body), first, "Clip features")
    embedding = fit_embedding(
        spec, body, sample.copy(), settings.clip_size, replace(EMPHASIS, subspaces=float(weight)), rng
    )
    points = np.empty((len(windows), embedding.size), np.float32)
    points[order[:SAMPLE]] = embedding(sample)
    if len(windows) > SAMPLE:
        points[order[SAMPLE:]] = _gather(
            partial(_embed, embedding, body), windows[order[SAMPLE:]], "Clip features"
        )
    return embedding, points


def _gather(work: Callable[[Any], np.ndarray], items: Any, what: str) -> np.ndarray:
    return np.concatenate(list(map_chunks(work, chunked(items, CHUNK), what)))


def _mirror_choices(task: Task) -> tuple[bool, ...]:
    """A few takes by one person cannot show whether a side matters, so there it is taken to."""
    if task.config.body.mirror != "auto":
        return (task.config.body.mirror == "always",)
    varied = task.subjects >= 3 or len(task.clips) >= 10 * len(task.labels)
    return (False, True) if varied and len(task.labels) > 1 else (False,)


def _embed(embedding: Embedding, body: Body, windows: np.ndarray) -> np.ndarray:
    return embedding(window_features(embedding.features, body, windows))


def _losses(scores: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The log loss under each of `SHARPNESS`, drawn towards the usual one where there are few scores."""
    rows = np.arange(len(targets))
    losses = [-np.log(softmax(scores * factor)[rows, targets] + 1e-3).sum() for factor in SHARPNESS]
    return np.array(losses) + 2 * np.log(SHARPNESS / USUAL_SHARPNESS) ** 2


class _Ridge:
    """Normal equations summed for each fold, apart for mirror images, so that any union solves at once."""

    def __init__(
        self,
        points: np.ndarray,
        centres: np.ndarray,
        targets: np.ndarray,
        labels: int,
        folds: np.ndarray,
        images: np.ndarray,
    ) -> None:
        self._points, self._centres, self._folds = points, centres.astype(float), folds
        self._penalty = RIDGE * (self._likeness(centres) + 1e-5 * np.eye(len(centres)))
        self._sums: dict[tuple[int, bool], np.ndarray] = {}
        wanted = np.eye(labels) - 1 / labels
        for fold, image in sorted({*zip(folds.tolist(), images.tolist(), strict=True)}):
            total = self._sums[fold, image] = np.zeros((len(centres), len(centres) + labels))
            for rows in chunked(np.flatnonzero((folds == fold) & (images == image)), 2048):
                likeness = self._likeness(points[rows])
                total += np.hstack([likeness.T @ likeness, likeness.T @ wanted[targets[rows]]])

    def weights(self, mirror: bool, without: int | None = None) -> np.ndarray:
        size = len(self._centres)
        total = np.zeros_like(next(iter(self._sums.values())))
        for (fold, image), part in self._sums.items():
            if fold != without and (mirror or not image):
                total += part
        factor = scipy.linalg.cho_factor(total[:, :size] + self._penalty, check_finite=False)
        return scipy.linalg.cho_solve(factor, total[:, size:], check_finite=False)

    def held_out(self, mirror: bool, count: int) -> np.ndarray:
        weights = {fold: self.weights(mirror, without=fold) for fold in set(self._folds.tolist())}
        scores = np.empty((count, next(iter(weights.values())).shape[1]))
        for fold, fold_weights in weights.items():
            for rows in chunked(np.flatnonzero(self._folds[:count] == fold), 2048):
                scores[rows] = self._likeness(self._points[rows]) @ fold_weights
        return scores

    def _likeness(self, points: np.ndarray) -> np.ndarray:
        return np.exp(-squared_distances(points.astype(float), self._centres))
