"""Fitting the stream read-out."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from sklearn.linear_model import LogisticRegression

from streamsig.glds.subspace import subspaces
from streamsig.methods.glds.descriptor import Descriptor
from streamsig.methods.glds.fitting.design import check_memory, stream_descriptors
from streamsig.methods.glds.fitting.dictionary import class_atoms, draw_examples
from streamsig.methods.glds.stream import StreamReadout, Window, WindowBank
from streamsig.pose.body import Body
from streamsig.training.holdout import held_out
from streamsig.training.targets import AFTERMATH, HELD_PHASE, UNSURE, Episode, balanced
from streamsig.training.task import StreamFit, Task
from streamsig.training.workers import chunked, map_chunks

PHASES = 3
EXAMPLES_PER_ATOM = 20
QUIET_SHARE = 0.25
"""`Window.quiet` is this quantile of the energy of the windows of the action that moves least."""
MIN_QUIET = 1e-3
RIDGE = 2e-3
CHUNK = 256
HELD_OUT_STEPS = 15_000


def fit_stream(task: Task, episodes: list[Episode]) -> StreamFit:
    """The decoder's scores come from a second read-out that has not seen one fold."""
    scored, others = held_out(episodes, HELD_OUT_STEPS)
    score = partial(_score, _fit(task.with_progress(0, 0.4), others), task.body)
    scores = map_chunks(
        score,
        [episodes[index].poses for index in scored],
        "Scoring held-out streams",
        task.progress(0.4, 0.6),
    )
    held = {index: rows.view for index, rows in zip(scored, scores, strict=True)}
    return StreamFit(_fit(task.with_progress(0.6, 1), episodes), PHASES, held, is_linear=True)


def _labels(episodes: Sequence[Episode]) -> set[int]:
    return {target for episode in episodes for target in np.unique(episode.targets).tolist()} - {UNSURE}


def _fit(task: Task, episodes: Sequence[Episode]) -> StreamReadout:
    settings, classes = task.config.glds, len(task.labels) * (PHASES + 1) + 1
    rng = np.random.default_rng(task.run.seed)
    windows = tuple(_window(task, descriptor, episodes, rng) for descriptor in stream_descriptors(settings))
    shuffled = [episodes[index] for index in rng.permutation(len(episodes))]
    steps = np.cumsum([len(episode.poses) for episode in shuffled])
    sample = shuffled[: np.searchsorted(steps, settings.stream.training_steps) + 1]
    for episode in shuffled[len(sample) :]:  # a rare label must not be lost to sampling
        if not _labels([episode]) <= _labels(sample):
            sample.append(episode)
    work = partial(_features, windows, task.body)
    features = np.concatenate(
        list(map_chunks(work, [episode.poses for episode in sample], "Fitting windows", task.run.progress))
    )
    targets = np.concatenate([episode.classes(len(task.labels), PHASES, rng) for episode in sample])
    sure = targets != UNSURE
    return StreamReadout(windows, *_logistic_regression(features[sure], targets[sure], classes))


def _window(
    task: Task, descriptor: Descriptor, episodes: Sequence[Episode], rng: np.random.Generator
) -> Window:
    """Learn a dictionary from windows that end at random steps of each class."""
    settings, body = task.config.glds, task.body
    targets = np.concatenate([np.where(e.phases == AFTERMATH, UNSURE, e.targets) for e in episodes])
    is_held = np.isclose(np.concatenate([episode.phases for episode in episodes]), HELD_PHASE)
    poses = np.concatenate([episode.poses for episode in episodes])
    lengths = [len(episode.poses) for episode in episodes]
    firsts = np.repeat(np.cumsum(lengths) - lengths, lengths)
    ends = draw_examples(targets, settings.stream.atoms, EXAMPLES_PER_ATOM, rng)
    check_memory([descriptor], body, len(ends), "glds.stream")
    steps = np.maximum(ends[:, None] + np.arange(1 - descriptor.steps, 1), firsts[ends, None])
    fits = [
        subspaces(descriptor.matrices(body, poses[part]), descriptor.dynamics)
        for part in chunked(steps, CHUNK)
    ]
    bases, energy = (np.concatenate(parts) for parts in zip(*fits, strict=True))
    labels = targets[ends]
    atoms, owners = class_atoms(bases, labels, settings.stream.atoms, settings.penalty, settings.rounds)
    actions = np.unique(labels[labels < len(task.labels)])
    quiet = min((np.quantile(energy[labels == label], QUIET_SHARE) for label in actions), default=0)
    held = np.isin(owners, [label for label in actions if is_held[ends][labels == label].mean() > 0.5])
    return Window(descriptor, atoms, max(float(quiet), MIN_QUIET), tuple(np.flatnonzero(held).tolist()))


def _features(windows: Sequence[Window], body: Body, poses: np.ndarray) -> np.ndarray:
    bank = WindowBank(windows, body)
    bank.reset(0)
    return bank.advance(np.zeros(len(poses), np.int64), poses)


def _score(readout: StreamReadout, body: Body, poses: np.ndarray) -> np.ndarray:
    scorer = readout.scorer(body)
    scorer.reset(0)
    return scorer.step(np.zeros(len(poses), np.int64), poses)


def _logistic_regression(inputs: np.ndarray, targets: np.ndarray, classes: int) -> tuple[np.ndarray, ...]:
    """Weights, (features, classes), and bias. One more row for each class keeps those with no example."""
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0) + 0.01
    shares = balanced(targets, classes - 1)
    fitted = LogisticRegression(C=0.5 / RIDGE, tol=1e-3, max_iter=1000).fit(
        np.pad((inputs - mean) / spread, [(0, classes), (0, 0)]),
        np.append(targets, np.arange(classes)),
        np.append(shares / shares.sum(), np.full(classes, 1e-6)),
    )
    weights = (fitted.coef_ / spread).T.astype(np.float32, order="C")
    return weights, (fitted.intercept_ - mean @ weights).astype(np.float32)
