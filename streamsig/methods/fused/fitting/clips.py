"""Fitting the clip read-out."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np

from streamsig.methods.fused.clip import ClipReadout, clip_windows, embed_windows, window_features
from streamsig.methods.fused.embedding import Embedding, softmax
from streamsig.methods.fused.fitting.design import CLIP_STEPS, clip_features
from streamsig.methods.fused.fitting.motifs import fit_motifs
from streamsig.methods.fused.fitting.projection import Emphasis, fit_embedding
from streamsig.methods.fused.fitting.ridge import Ridge
from streamsig.methods.fused.motifs import Motifs
from streamsig.training.rehearsal.variation import mirrored
from streamsig.training.task import ClipFit, Task
from streamsig.training.workers import chunked, map_chunks, map_rows

EMPHASIS = Emphasis(distances=0.85, travel=0.35, signatures=0.8, subspaces=0.8, whitening=0)
PACES = (0.0, 0.8)
SAMPLE = 1600
TRIAL_CENTRES, MAX_CENTRES = 900, 2560
MIRROR_HARM = 0.05
"""Streams learn from mirror images unless these cost this much accuracy: a user may be left-handed."""
CHUNK = 128
SHARPNESS = np.geomspace(2, 40, 30)
"""The factors tried on scores to make them logits."""
USUAL_SHARPNESS = 8.0


@dataclass(frozen=True)
class _Views:
    """The views of all clips and of their mirror images, in random order, so that any slice is a sample."""

    windows: np.ndarray
    clips: np.ndarray
    images: np.ndarray
    """Which are mirror images."""


def fit_clips(task: Task) -> ClipFit:
    """Kernel ridge regression. Inner folds say whether mirror images help, and how sure a score is."""
    rng, choices, labels = np.random.default_rng(task.run.seed), _mirror_choices(task), len(task.labels)
    views = _views(task, True in choices, rng)
    embedding, motifs, points = _embed(task, views.windows, rng)
    targets = np.where(views.images, task.mirror_labels[task.targets[views.clips]], task.targets[views.clips])

    trial = Ridge(points, targets, labels, 2 * task.folds[views.clips] + views.images, points[:TRIAL_CENTRES])
    held_out = {mirror: _held_out(task, views, trial, mirror) for mirror in choices}
    in_several_folds = np.array([len(set(task.folds[task.targets == label])) > 1 for label in range(labels)])
    judged = in_several_folds[task.targets]
    losses = {mirror: _losses(scores[judged], task.targets[judged]) for mirror, scores in held_out.items()}
    mirror = min(choices, key=lambda choice: losses[choice].min())

    used = mirror | ~views.images
    centres = points[np.flatnonzero(used)[:MAX_CENTRES]].astype(np.float16)
    weights = Ridge(points, targets, labels, used - 1, centres).weights([0])
    weights *= SHARPNESS[losses[mirror].argmin()]
    readout = ClipReadout(CLIP_STEPS, PACES, embedding, centres, weights.astype(np.float32), motifs)
    right = {
        choice: (scores.argmax(axis=1) == task.targets)[judged].sum() for choice, scores in held_out.items()
    }
    harmless = judged.any() and right.get(True, -np.inf) >= right[mirror] - MIRROR_HARM * judged.sum()
    return ClipFit(readout, mirror or bool(harmless), np.where(judged, held_out[mirror].argmax(axis=1), -1))


def _mirror_choices(task: Task) -> tuple[bool, ...]:
    """A few takes by one person cannot show whether a side matters, so there it is taken to."""
    if task.config.body.mirror != "auto":
        return (task.config.body.mirror == "always",)
    varied = task.subjects >= 3 or len(task.clips) >= 10 * len(task.labels)
    return (False, True) if varied and len(task.labels) > 1 else (False,)


def _views(task: Task, mirror: bool, rng: np.random.Generator) -> _Views:
    condition = partial(clip_windows, task.body, CLIP_STEPS, PACES)
    each, *shape = condition(task.clips[:1]).shape[1:]
    has_image = (task.mirror_labels[task.targets] >= 0) & mirror
    clips = np.concatenate([np.arange(len(task.clips)), np.flatnonzero(has_image)]).repeat(each)
    order = rng.permutation(len(clips))
    places = np.argsort(order).reshape(-1, each)
    windows, places_of_images = np.empty((len(clips), *shape), np.float32), iter(places[len(task.clips) :])
    conditioned = chain.from_iterable(
        map_chunks(condition, chunked(task.clips, CHUNK), "Conditioning clips", task.progress(0, 0.2))
    )
    for index, views in enumerate(conditioned):
        windows[places[index]] = views
        if has_image[index]:
            windows[next(places_of_images)] = mirrored(task.body, views)
    return _Views(windows, clips[order], order >= each * len(task.clips))


def _embed(
    task: Task, windows: np.ndarray, rng: np.random.Generator
) -> tuple[Embedding, Motifs | None, np.ndarray]:
    """Fit an embedding to the first windows. The others' features exist only a chunk at a time."""
    body, settings, first = task.body, task.config.fused, windows[:SAMPLE]

    def fill(out: np.ndarray, work: Callable, windows: np.ndarray, start: float, end: float) -> np.ndarray:
        return map_rows(work, chunked(windows, CHUNK), out, "Clip features", task.progress(start, end))

    spec = clip_features(body, settings, first)
    sample = np.empty((len(first), spec.size(body)), np.float32)
    fill(sample, partial(window_features, spec, body), first, 0.2, 0.4)
    embedding = fit_embedding(spec, body, sample.copy(), settings.clip_size, EMPHASIS, rng)
    motifs = fit_motifs(body, first, settings.motifs, rng) if "motifs" in settings.families else None
    points = np.empty((len(windows), embedding.size + (len(motifs.frames) if motifs else 0)), np.float32)
    points[:SAMPLE, : embedding.size] = embedding(sample)
    if motifs:
        fill(points[:SAMPLE, embedding.size :], partial(motifs, body), first, 0.5, 0.6)
    fill(points[SAMPLE:], partial(embed_windows, embedding, motifs, body), windows[SAMPLE:], 0.6, 0.9)
    return embedding, motifs, points


def _held_out(task: Task, views: _Views, ridge: Ridge, mirror: bool) -> np.ndarray:
    """(clips, labels): the mean score of each clip's views, without its fold."""
    scores, folds = np.zeros((len(task.clips), len(task.labels))), set(task.folds.tolist())
    for fold in folds:
        weights = ridge.weights(2 * other + image for other in folds - {fold} for image in {False, mirror})
        rows = np.flatnonzero((task.folds[views.clips] == fold) & ~views.images)
        np.add.at(scores, views.clips[rows], ridge.scores(rows, weights))
    return scores * len(task.clips) / (~views.images).sum()


def _losses(scores: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The log loss under each of `SHARPNESS`, drawn towards the usual one where there are few scores."""
    rows = np.arange(len(targets))
    losses = [-np.log(softmax(scores * factor)[rows, targets] + 1e-3).sum() for factor in SHARPNESS]
    return np.array(losses) + 2 * np.log(SHARPNESS / USUAL_SHARPNESS) ** 2
