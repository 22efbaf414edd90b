"""Episodes from labelled streams."""

from collections.abc import Iterator

import numpy as np

from streamsig.pose.clock import MAX_GAP
from streamsig.pose.conditioner import condition_stream
from streamsig.pose.recording import Recording, Span
from streamsig.training.rehearsal.limbs import Limbs
from streamsig.training.rehearsal.variation import mirrored, observed, retimed, wander
from streamsig.training.task import UNSURE, Episode, Task

MAX_STEPS = 100_000
"""Of streams as recorded. Beyond it, episodes are sampled."""
WANTED_STEPS = 180_000
"""Altered copies are added up to this."""
MAX_COPIES = 7
LONGER_PAUSES = 0.2
LONGEST_EPISODE = 3000


def recorded_episodes(task: Task, mirror: bool, rng: np.random.Generator) -> list[Episode]:
    pieces = [
        (piece, int(fold))
        for stream, fold in zip(task.streams, task.stream_folds, strict=True)
        for piece in _unbroken(stream, LONGEST_EPISODE / task.body.rate)
    ]
    episodes, steps = [], 0
    for index in rng.permutation(len(pieces)):
        piece, fold = pieces[index]
        times, poses = condition_stream(task.body, piece)
        if len(times) > 1 and steps < MAX_STEPS:
            spans = tuple(s for s in piece.spans or () if s.end >= times[0] and s.start <= times[-1])
            episodes.append(Episode(times, poses, _targets(task, times, spans), spans, fold, judged=True))
            steps += len(times)
    limbs = Limbs(task.body)
    copies = min(max(WANTED_STEPS // max(steps, 1), 1), MAX_COPIES)
    return episodes + [
        _altered(task, limbs, episode, mirror and copy % 2 == 0, rng)
        for copy in range(copies)
        for episode in episodes
    ]


def _unbroken(stream: Recording, longest: float) -> Iterator[Recording]:
    """The stretches in which the body is never away for long."""
    present = np.flatnonzero(~np.isnan(stream.points[..., 0]).all(axis=2).any(axis=1))
    times = stream.times[present]
    breaks = (np.diff(times) > MAX_GAP) | (np.diff((times - times[:1]) // longest) > 0)
    for rows in np.split(present, np.flatnonzero(breaks) + 1):
        if len(rows) > 1:
            yield stream.select(slice(rows[0], rows[-1] + 1))


def _targets(task: Task, times: np.ndarray, spans: tuple[Span, ...]) -> np.ndarray:
    targets = np.full(len(times), len(task.labels))
    half_step = 0.5 / task.body.rate
    for span in spans:
        inside = (times >= span.start - half_step) & (times < span.end + half_step)
        targets[inside] = task.labels.index(span.label) if span.label in task.labels else UNSURE
    return targets


def _altered(task: Task, limbs: Limbs, episode: Episode, mirror: bool, rng: np.random.Generator) -> Episode:
    poses, places = retimed(episode.poses, rng, 0.27, 2 * task.body.rate)
    targets = episode.targets[places.round().astype(int)]
    poses, targets = _with_pauses(poses, targets, targets == len(task.labels), task.body.rate, rng)
    middle = poses.mean(axis=0)
    poses = middle + np.exp(0.1 * wander(rng, len(poses), 3 * task.body.rate, 1, 1)) * (poses - middle)
    poses = limbs.restyled(poses, rng, 0.1)
    if mirror:
        poses = mirrored(task.body, poses)
        targets = np.append(task.twins, [len(task.labels), UNSURE])[targets]
    times = np.arange(len(poses)) / task.body.rate
    return Episode(times, observed(task.body, poses, rng), targets, (), episode.fold, judged=False)


def _with_pauses(
    poses: np.ndarray, targets: np.ndarray, idle: np.ndarray, rate: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Some pauses made longer, so that the rhythm of a recording does not teach when to expect an action."""
    repeats = np.ones(len(poses), int)
    for first, stop in np.flatnonzero(np.diff(idle, prepend=False, append=False)).reshape(-1, 2):
        if rng.random() < LONGER_PAUSES:
            motion = np.linalg.norm(
                np.diff(poses[first:stop], axis=0, append=poses[first : first + 1]), axis=(1, 2)
            )
            repeats[first + motion.argmin()] += round(rng.uniform(0.3, 3) * rate)
    poses[repeats > 1, -1] = 0
    return poses.repeat(repeats, axis=0), targets.repeat(repeats)
