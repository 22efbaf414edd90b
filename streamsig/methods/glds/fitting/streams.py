"""Fitting the stream read-out."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from streamsig.glds.subspace import subspaces
from streamsig.methods.glds.descriptor import Descriptor
from streamsig.methods.glds.fitting.design import check_memory, stream_descriptors
from streamsig.methods.glds.fitting.dictionary import class_atoms, draw_examples
from streamsig.methods.glds.stream import EvidenceBank, StreamReadout, Window
from streamsig.pose.body import Body
from streamsig.training.holdout import held_out
from streamsig.training.targets import AFTERMATH, UNSURE, Episode, balanced
from streamsig.training.task import StreamFit, Task
from streamsig.training.workers import chunked, map_chunks

PHASES = 3
EXAMPLES_PER_ATOM = 20
QUIET_SHARE = 0.25
"""Of the calmest action's windows, this share has less energy than `Window.quiet`."""
MIN_QUIET = 1e-3
RIDGE = 2e-3
CHUNK = 256
JUDGED_STEPS = 15_000


def fit_stream(task: Task, episodes: list[Episode]) -> StreamFit:
    """The decoder's scores come from a second read-out that has not seen one fold."""
    judged, taught = held_out(episodes, JUDGED_STEPS)
    score = partial(_score, _fit(task.stage(0, 0.4), taught), task.body)
    scores = map_chunks(
        score, [episodes[index].poses for index in judged], "Trying it", task.progress(0.4, 0.6)
    )
    held = {index: rows.view for index, rows in zip(judged, scores, strict=True)}
    return StreamFit(_fit(task.stage(0.6, 1), episodes), PHASES, held, is_linear=True)


def _taught(episodes: Sequence[Episode]) -> set[int]:
    return {target for episode in episodes for target in np.unique(episode.targets).tolist()} - {UNSURE}


def _enough(episodes: Sequence[Episode], steps: int) -> int:
    """How many of the first episodes hold this many steps."""
    return int(np.searchsorted(np.cumsum([len(episode.poses) for episode in episodes]), steps)) + 1


def _fit(task: Task, episodes: Sequence[Episode]) -> StreamReadout:
    settings, classes = task.config.glds, len(task.labels) * (PHASES + 1) + 1
    rng = np.random.default_rng(task.run.seed)
    windows = tuple(_window(task, descriptor, episodes, rng) for descriptor in stream_descriptors(settings))
    shuffled = [episodes[index] for index in rng.permutation(len(episodes))]
    lessons = shuffled[: _enough(shuffled, settings.stream.training_steps)]
    for episode in shuffled[len(lessons) :]:  # a rare label must not be lost to sampling
        if not _taught([episode]) <= _taught(lessons):
            lessons.append(episode)
    work = partial(_evidence, windows, task.body)
    evidence = np.concatenate(
        list(map_chunks(work, [lesson.poses for lesson in lessons], "Fitting windows", task.run.progress))
    )
    targets = np.concatenate([lesson.classes(len(task.labels), PHASES, rng) for lesson in lessons])
    sure = targets != UNSURE
    return StreamReadout(windows, *_softmax_regression(evidence[sure], targets[sure], classes))


def _window(
    task: Task, descriptor: Descriptor, episodes: Sequence[Episode], rng: np.random.Generator
) -> Window:
    """Learn a dictionary from windows that end at random steps of each class."""
    settings, body = task.config.glds, task.body
    targets = np.concatenate([np.where(e.phases == AFTERMATH, UNSURE, e.targets) for e in episodes])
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
    atoms = class_atoms(bases, labels, settings.stream.atoms, settings.penalty, settings.rounds)[0]
    actions = np.unique(labels[labels < len(task.labels)])
    quiet = min((np.quantile(energy[labels == label], QUIET_SHARE) for label in actions), default=0)
    return Window(descriptor, atoms, max(float(quiet), MIN_QUIET))


def _evidence(windows: Sequence[Window], body: Body, poses: np.ndarray) -> np.ndarray:
    bank = EvidenceBank(windows, body)
    bank.reset(0)
    return bank.advance(np.zeros(len(poses), np.int64), poses)


def _score(readout: StreamReadout, body: Body, poses: np.ndarray) -> np.ndarray:
    scorer = readout.scorer(body)
    scorer.reset(0)
    return scorer.step(np.zeros(len(poses), np.int64), poses)


def _softmax_regression(
    inputs: np.ndarray, targets: np.ndarray, classes: int
) -> tuple[np.ndarray, np.ndarray]:
    """Weights and bias."""
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0) + 0.01
    inputs = np.column_stack([(inputs - mean) / spread, np.ones(len(inputs), np.float32)])
    shares = balanced(targets, classes - 1)
    shares, rows = shares / shares.sum(), np.arange(len(targets))

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax((inputs @ flat.reshape(-1, classes).astype(np.float32)).astype(float), axis=1)
        errors = np.exp(logs)
        errors[rows, targets] -= 1
        gradient = (inputs.T @ (errors * shares[:, None]).astype(np.float32)).ravel()
        return RIDGE * flat @ flat - shares @ logs[rows, targets], 2 * RIDGE * flat + gradient

    start = np.zeros(inputs.shape[1] * classes)
    fitted = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 100}).x.reshape(
        -1, classes
    )
    weights = fitted[:-1] / spread[:, None]
    return weights.astype(np.float32), (fitted[-1] - mean @ weights).astype(np.float32)
