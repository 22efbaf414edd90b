"""Teaching the build-up of an action as a class of its own, where the moment of the event matters."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from streamsig.recognition.fused.cue import Cue
from streamsig.training.task import INSTANT_SECONDS, Episode, Task

AROUND_INSTANT = 0.33
"""Seconds. This long before an instant is its build-up, and as long after it the action."""
BUILD_UP_SHARE = 0.55
"""Of the time until a take counts."""
SHORTEST_WAIT = 0.25
"""Seconds. What counts sooner, as a held pose does, has no build-up."""
ODDS_ON_TAKES = 3.0


def choose_cue(task: Task, episodes: Sequence[Episode]) -> Cue | None:
    """For labelled instants, or else for the motions of takes. Labelled spans start as early as they can."""
    rate, recorded = task.body.rate, task.has_recorded_actions
    votes = np.zeros(len(task.labels))
    if recorded:
        for span in (span for stream in task.streams for span in stream.spans or ()):
            if span.label in task.labels:
                votes[task.labels.index(span.label)] += np.sign(INSTANT_SECONDS - (span.end - span.start))
    else:
        for label, first, due in (wait for episode in episodes for wait in _waits(task, episode)):
            votes[label] += np.sign(due - first - SHORTEST_WAIT * rate)
    if not (votes > 0).any():
        return None
    step = 15 / rate
    trust = (0.95**step, min((0.25 if recorded else 0.15) * step, 1), min(0.07 * step, 1))
    return Cue(np.flatnonzero(votes > 0), 1.0 if recorded else ODDS_ON_TAKES, 4.0, trust, 0.8**step)


def staged_targets(task: Task, cue: Cue | None, episode: Episode) -> np.ndarray:
    """An episode's targets, with each of the cue's build-ups as a class after `none`."""
    targets = episode.targets.copy()
    if cue is None:
        return targets
    build_ups = {label: len(task.labels) + 1 + index for index, label in enumerate(cue.labels.tolist())}
    if not task.has_recorded_actions:
        for label, first, due in _waits(task, episode):
            if label in build_ups:
                targets[due - round(BUILD_UP_SHARE * (due - first)) : due] = build_ups[label]
        return targets
    reach, free_from = max(round(AROUND_INSTANT * task.body.rate), 1), 0
    for label, steps in groupby(range(len(targets)), episode.targets.__getitem__):
        if label in build_ups:
            first, *_, last = 2 * list(steps)
            due = (first + last) // 2 + 1
            # Instants that follow each other closely share the steps between them.
            targets[max(min(due - reach, first), (free_from + due) // 2, 0) : due] = build_ups[label]
            targets[due : due + reach] = label
            free_from = due
    return targets


def _waits(task: Task, episode: Episode) -> list[tuple[int, int, int]]:
    """For each take that is performed: its label, its first step, and the step from which it counts."""
    waits = []
    for span in episode.spans:
        label = task.labels.index(span.label)
        first, last = (round(time * task.body.rate) for time in (span.start, span.end))
        if len(counted := np.flatnonzero(episode.targets[first : last + 1] == label)):
            waits.append((label, first, first + int(counted[0])))
    return waits
