"""Episodes from labelled streams."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from streamsig.pose.clock import MAX_GAP
from streamsig.pose.conditioner import condition_stream
from streamsig.pose.recording import Recording, Span
from streamsig.training.rehearsal.limbs import Limbs
from streamsig.training.rehearsal.movements import is_held, standing
from streamsig.training.rehearsal.variation import mirrored, observed, played, wander, wandering_pace
from streamsig.training.targets import (
    AFTERMATH,
    FOLDS,
    HELD_PHASE,
    INSTANT_REACH,
    UNSURE,
    Episode,
    is_instant,
    motion_phases,
    runs,
    with_aftermath,
)
from streamsig.training.task import Task

MAX_STEPS = 100_000
"""Beyond this many recorded steps, times an `effort` above 1, episodes are sampled."""
WANTED_STEPS, MAX_COPIES = 180_000, 12
"""Altered copies are added until there are `WANTED_STEPS`, or `MAX_COPIES` of each episode."""
COUNTER_STEPS, COUNTER_COPIES = 16_000, 80
"""The limits on copies of counter-examples, whose few seconds would be lost among synthetic negatives."""
LONGER_PAUSES = 0.2
LONGEST_EPISODE = 3000


def recorded_episodes(task: Task, mirror: bool, rng: np.random.Generator) -> list[Episode]:
    pieces = [
        (piece, int(fold) % FOLDS)
        for stream, fold in zip(task.streams, task.stream_folds, strict=True)
        for piece in _unbroken(stream, LONGEST_EPISODE / task.body.rate)
    ]
    episodes, counter_examples, steps = [], [], 0
    for index in rng.permutation(len(pieces)):
        piece, fold = pieces[index]
        times, poses = condition_stream(task.body, piece)
        if len(times) > 1 and steps < MAX_STEPS * max(task.config.rehearsal.effort, 1):
            spans = _since(times[0], times[-1], piece.spans or ())
            episodes.append(Episode(poses, *_targets(task, poses, spans), spans, fold, recorded=True))
            counter_examples += [] if piece.spans else episodes[-1:]
            steps += len(times)
    limbs = Limbs(task.body)
    copies = min(max(WANTED_STEPS // max(steps, 1), 1), MAX_COPIES)
    counter_steps = sum(len(episode.poses) for episode in counter_examples)
    counter_copies = min(COUNTER_STEPS // max(counter_steps, 1), COUNTER_COPIES)
    return episodes + [
        _altered(task, limbs, episode, mirror and copy % 2 == 0, rng)
        for copy in range(max(copies, counter_copies))
        for episode in (episodes if copy < copies else counter_examples)
    ]


def _unbroken(stream: Recording, longest: float) -> Iterator[Recording]:
    """The stretches in which the body is never away for long."""
    present = np.flatnonzero(stream.present.any(axis=1))
    times = stream.times[present]
    breaks = (np.diff(times) > MAX_GAP) | (np.diff((times - times[:1]) // longest) > 0)
    for rows in np.split(present, np.flatnonzero(breaks) + 1):
        if len(rows) > 1:
            yield stream.select(slice(rows[0], rows[-1] + 1))


def _since(first: float, last: float, spans: tuple[Span, ...]) -> tuple[Span, ...]:
    """The spans that reach into this time, counted from its beginning."""
    inside = (span for span in spans if span.end >= first and span.start <= last)
    return tuple(replace(span, start=span.start - first, end=span.end - first) for span in inside)


def _targets(task: Task, poses: np.ndarray, spans: tuple[Span, ...]) -> tuple[np.ndarray, np.ndarray]:
    none, rate, upright = len(task.labels), task.body.rate, standing(task.body)
    times = np.arange(len(poses)) / rate
    targets, phases, nearest = np.full(len(times), none), np.zeros(len(times)), np.full(len(times), np.inf)
    for span in sorted(spans, key=is_instant, reverse=True):
        if is_instant(span):  # close ones share the steps between them, and a span keeps all of its own
            offsets, reach = times - (span.start + span.end) / 2, INSTANT_REACH
            inside = abs(offsets) < np.minimum(nearest, reach)
            nearest[inside], phases[inside] = abs(offsets[inside]), 0.5 + offsets[inside] / (2 * reach)
        elif (inside := (times >= span.start - 0.5 / rate) & (times < span.end + 0.5 / rate)).any():
            action = poses[inside]
            phases[inside] = (
                HELD_PHASE if is_held(task.body, action, upright) else motion_phases(action, rate)
            )
        targets[inside] = task.labels.index(span.label) if span.label in task.labels else UNSURE
    return with_aftermath(targets, phases, none, rate)


def _altered(task: Task, limbs: Limbs, episode: Episode, mirror: bool, rng: np.random.Generator) -> Episode:
    """At a wandering pace and size, in another style, and as another sensor would see it."""
    rate, none = task.body.rate, len(task.labels)
    targets = np.where(episode.phases == AFTERMATH, none, episode.targets)
    places = wandering_pace(len(episode.poses), rng, 0.27, rate)
    poses, steps = played(episode.poses, places), places.round().astype(int)
    poses, steps = _with_pauses(poses, steps, targets[steps] == none, rate, rng)
    targets, phases = with_aftermath(targets[steps], episode.phases[steps] % AFTERMATH, none, rate)
    middle = poses.mean(axis=0)
    poses = middle + np.exp(0.1 * wander(rng, len(poses), 3 * rate, 1, 1)) * (poses - middle)
    poses = limbs.restyled(poses, rng, 0.1)
    if mirror:
        poses, targets = mirrored(task.body, poses), np.append(task.mirror_labels, [none, UNSURE])[targets]
    return replace(episode, poses=observed(task.body, poses, rng), targets=targets, phases=phases, spans=None)


def _with_pauses(
    poses: np.ndarray, steps: np.ndarray, idle: np.ndarray, rate: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Some pauses made longer, so that the rhythm of a recording does not teach when to expect an action."""
    repeats = np.ones(len(poses), int)
    for first, stop in runs(idle):
        if rng.random() < LONGER_PAUSES:
            motion = np.linalg.norm(
                np.diff(poses[first:stop], axis=0, append=poses[first : first + 1]), axis=(1, 2)
            )
            repeats[first + motion.argmin()] += round(rng.uniform(0.3, 3) * rate)
    poses[repeats > 1, -1] = 0
    return poses.repeat(repeats, axis=0), steps.repeat(repeats)
