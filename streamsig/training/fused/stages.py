"""Teaching the build-up of an action as a class of its own, where the moment of the event matters."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
from msgspec.structs import replace

from streamsig.recognition.fused.timing import Timing
from streamsig.training.task import INSTANT_SECONDS, Episode, Task

REACH = 0.33
"""Seconds. This long before an instant is its build-up, and as long after it the action."""
BUILD_UP_SHARE = 0.6
"""Of a take's way until it counts."""
SHORTEST_WAIT = 0.25
"""Seconds. What counts sooner, as a held pose does, has no build-up."""
LONGEST_WAIT = 1.2
TRUST_MEMORY, TRUST_GAINS = 1.1, (2.7, 1.3)
"""In units of a label's wait: how long trust lasts, and what its build-up and its action add."""
LESSON_TRUST = 0.7
"""The share of those gains in a lesson, whose teacher's own performances score high."""
ODDS_RANGE, ODDS_MARGIN, SHARPNESS = (1.0, 3.0), 4.0, 6.0
PATIENCE_SECONDS, NEVER = 1.7, 1 << 30
LATCH_SECONDS = 0.3
RESTART = 0.9


def choose_timing(task: Task, episodes: Sequence[Episode]) -> Timing | None:
    """For labelled instants, or else for the motions of takes. Labelled spans start as early as they can."""
    rate, recorded = task.body.rate, task.has_recorded_actions
    waits = LONGEST_WAIT * _marks_instants(task) if recorded else _usual_waits(task, episodes)
    if not len(labels := np.flatnonzero(waits > SHORTEST_WAIT)):
        return None
    steps = np.minimum(waits[labels, None], LONGEST_WAIT) * rate
    gains = np.multiply(TRUST_GAINS, LESSON_TRUST if task.is_lesson else 1)
    return Timing(
        labels=labels,
        odds=np.ones(len(labels)),
        sharpness=SHARPNESS,
        patience=NEVER if recorded else round(PATIENCE_SECONDS * rate),
        trust=np.hstack([np.exp(-1 / (TRUST_MEMORY * steps)), np.minimum(gains / steps, 1)]),
        latch=0.0 if recorded else float(np.exp(-1 / (LATCH_SECONDS * rate))),
        restart=1.0 if recorded else RESTART,
    )


def with_odds(timing: Timing, stages: np.ndarray, targets: np.ndarray) -> Timing:
    """For takes: stricter where the (steps, classes) scores tell an action well from its build-up."""
    odds = timing.odds.copy()
    for index, label in enumerate(timing.labels):
        action, build_up = stages[targets == label][:, [label, index - len(odds)]].T + 1e-9
        if len(action):
            odds[index] = np.clip(np.median(action / build_up) / ODDS_MARGIN, *ODDS_RANGE)
    return replace(timing, odds=odds)


def staged_targets(task: Task, timing: Timing | None, episode: Episode) -> np.ndarray:
    """An episode's targets, with each of the timed labels' build-ups as a class after `none`."""
    if timing is None:
        return episode.targets
    build_ups = {label: len(task.labels) + 1 + index for index, label in enumerate(timing.labels.tolist())}
    return (_staged_instants if task.has_recorded_actions else _staged_takes)(task, episode, build_ups)


def _staged_takes(task: Task, episode: Episode, build_ups: dict[int, int]) -> np.ndarray:
    """By the place in the take rather than by the clock, so that the same motion is always the same stage."""
    targets, progress = episode.targets.copy(), episode.progress
    for label, steps in _performances(task, episode):
        if label in build_ups and progress is not None and progress[steps].any():
            stages = np.array([len(task.labels), build_ups[label], label])
            targets[steps] = stages[np.digitize(progress[steps], (1 - BUILD_UP_SHARE, 1))]
    return targets


def _staged_instants(task: Task, episode: Episode, build_ups: dict[int, int]) -> np.ndarray:
    targets = episode.targets.copy()
    rate, none, free_from = task.body.rate, len(task.labels), 0
    reach = max(round(REACH * rate), 1)
    for label, run in groupby(range(len(targets)), episode.targets.__getitem__):
        steps = list(run)
        # A copy may be slower than its stream, but what lasts much longer is a take or a span.
        if label in build_ups and len(steps) <= max(2 * INSTANT_SECONDS * rate, 2):
            due = (steps[0] + steps[-1]) // 2 + 1
            # Instants that follow each other closely share the steps between them.
            first = min(max(due - reach, (free_from + due) // 2 if free_from else 0), steps[0])
            near = np.arange(first, min(due + reach, len(targets)))
            near = near[np.isin(episode.targets[near], (label, none))]
            targets[near], free_from = np.where(near < due, build_ups[label], label), due
    return targets


def _marks_instants(task: Task) -> np.ndarray:
    """(labels,) whether most of a label's spans in recorded streams are instants."""
    votes = np.zeros(len(task.labels))
    for span in (span for stream in task.streams for span in stream.spans or ()):
        if span.label in task.labels:
            votes[task.labels.index(span.label)] += np.sign(INSTANT_SECONDS - (span.end - span.start))
    return votes > 0


def _usual_waits(task: Task, episodes: Sequence[Episode]) -> np.ndarray:
    """(labels,) the median seconds until a take counts."""
    waits: list[list[int]] = [[] for _ in task.labels]
    for episode in episodes:
        for label, steps in _performances(task, episode):
            waits[label] += np.flatnonzero(episode.targets[steps] == label)[:1].tolist()
    return np.array([np.median(steps or [0]) for steps in waits]) / task.body.rate


def _performances(task: Task, episode: Episode) -> Iterator[tuple[int, slice]]:
    """The label and the steps of each take that is performed."""
    for span in episode.spans:
        first, last = (round(time * task.body.rate) for time in (span.start, span.end))
        yield task.labels.index(span.label), slice(first, last + 1)
