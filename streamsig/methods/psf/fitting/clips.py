"""Training the clip read-out as the paper does."""

from collections.abc import Sequence
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from streamsig.errors import StreamsigError
from streamsig.methods.psf.clip import ClipReadout, Head
from streamsig.methods.psf.extraction import extract
from streamsig.methods.psf.features import FeatureSet
from streamsig.methods.psf.fitting.budget import choose_features, spare_memory
from streamsig.methods.psf.fitting.learner import Learner, rows_of
from streamsig.methods.psf.fitting.transformer import learn_normalisation
from streamsig.methods.psf.linear import Classifier
from streamsig.methods.psf.normalisation import Normalisation
from streamsig.pose.body import Body
from streamsig.pose.recording import Recording
from streamsig.signature.backends import get_backend
from streamsig.training.task import Task

EXAMPLES_FOR_LIMITS = 4000


class Example(NamedTuple):
    clip: Recording
    mirrored: bool
    noise: float
    seed: int


def fit_readout(task: Task, mirror: bool) -> ClipReadout:
    settings, body = task.config.psf, task.body
    normalisation = learn_normalisation(body, task.clips, settings.clip)
    labels = np.arange(len(task.labels))
    if settings.clip.two_stage and body.people < 2:
        raise StreamsigError("`two_stage` tells one-person actions from two-person ones. Give --people 2.")
    actors = _actors(task) if settings.clip.two_stage else np.full(len(labels), body.people)
    kinds, heads = np.unique(actors).tolist(), []
    share = 1 if len(kinds) == 1 else 1 / 3
    for index, people in enumerate(kinds):
        own, subtask = actors == people, task.with_progress(index * share, (index + 1) * share)
        classifier = _fit(subtask, normalisation, mirror, np.where(own, np.cumsum(own) - 1, -1), people)
        heads.append(Head(tuple(labels[own].tolist()), people, classifier))
    gate = (
        _fit(task.with_progress(2 * share, 1), normalisation, mirror, actors - 1, 2)
        if len(kinds) > 1
        else None
    )
    return ClipReadout(normalisation, tuple(heads), gate)


def _actors(task: Task) -> np.ndarray:
    """(labels,): 1 or 2, whichever is nearer to the mean number of people in a label's clips."""
    counts = np.array([clip.present.any(axis=0).sum() for clip in task.clips])
    return 1 + (np.bincount(task.targets, counts) / np.bincount(task.targets) > 1.5)


def _fit(
    task: Task, normalisation: Normalisation, mirror: bool, classes: np.ndarray, people: int
) -> Classifier:
    """`classes` gives each label's class, or -1 to leave its clips out."""
    settings, random = task.config.psf, np.random.default_rng(task.run.seed)
    shape = (people * len(task.body.joints), task.body.dims + normalisation.confidence)
    memory = spare_memory(settings, *shape, len(task.labels))
    features = choose_features(settings, *shape, task.run.seed)
    describe = partial(_describe, task.body, normalisation, people, features, task.run.backend)

    examples, targets, variants = _augmented(task, mirror, classes, random)
    sample = [examples[index] for index in random.permutation(len(examples))[:EXAMPLES_FOR_LIMITS]]
    largest = reduce(np.maximum, map(np.abs, rows_of(describe, sample, features.size)))
    limits, schedule = np.stack([-largest, largest]), settings.network
    learner = Learner(task.run, schedule, features, int(classes.max()) + 1, describe, limits, sample)
    epochs = [_epoch(variants, schedule.batch, random) for _ in range(schedule.epochs)]
    rates = schedule.learning_rate * np.exp(-schedule.decay * np.arange(schedule.epochs))
    batches = [batch for epoch in epochs for batch in epoch]
    learner.learn(
        examples, targets, batches, np.repeat(rates, len(epochs[0])).tolist(), task.run.progress, memory
    )
    return learner.classifier()


def _augmented(
    task: Task, mirror: bool, classes: np.ndarray, random: np.random.Generator
) -> tuple[list[Example], np.ndarray, np.ndarray]:
    """Each clip's variants in a run, their classes, and how many each clip has."""
    settings = task.config.psf.clip
    noises = [0.0] + [settings.noise] * (settings.noisy_copies if settings.noise else 0)
    examples, targets, variants = [], [], []
    for clip, label in zip(task.clips, task.targets, strict=True):
        if classes[label] < 0:
            continue
        image = task.mirror_labels[label]
        sides = [label, image] if mirror and image >= 0 and classes[image] >= 0 else [label]
        for mirrored, side in enumerate(sides):
            examples += [
                Example(clip, bool(mirrored), noise, int(random.integers(2**32))) for noise in noises
            ]
            targets += [classes[side]] * len(noises)
        variants.append(len(sides) * len(noises))
    return examples, np.array(targets, np.int64), np.array(variants)


def _epoch(variants: np.ndarray, batch: int, random: np.random.Generator) -> Sequence[np.ndarray]:
    """Batches in which each clip comes once, as one of its variants."""
    order = random.permutation(np.cumsum(variants) - 1 - random.integers(variants))
    return np.array_split(order, -(-len(order) // batch))


def _describe(
    body: Body,
    normalisation: Normalisation,
    people: int,
    features: FeatureSet,
    backend: str,
    example: Example,
) -> np.ndarray:
    motion = normalisation.motion(body, example.clip.mirrored() if example.mirrored else example.clip, people)
    places = motion.poses[..., : body.dims]
    if example.noise:  # someone who is not there stays at zero
        noise = np.random.default_rng(example.seed).normal(0, example.noise, places.shape)
        places += noise * places.any(axis=(0, 2), keepdims=True)
    return extract(features, motion, get_backend(backend))
