"""Making the streams that a stream read-out learns from: recorded ones, altered copies, and spliced takes."""

from dataclasses import dataclass

import numpy as np

from streamsig.training.rehearsal.movements import Movement, movements_of
from streamsig.training.rehearsal.prefixes import Prefixes, shared_prefixes
from streamsig.training.rehearsal.recorded import recorded_episodes
from streamsig.training.rehearsal.spliced import resting_poses, spliced_episodes
from streamsig.training.targets import Episode
from streamsig.training.task import Task


@dataclass(frozen=True, eq=False)
class Rehearsal:
    movements: list[Movement]
    prefixes: Prefixes
    episodes: list[Episode]
    """In random order, so that the first few are a sample."""


def rehearse(task: Task, mirror: bool) -> Rehearsal:
    """A bounded number of steps, however large the task. `mirror` adds mirror images."""
    rng = np.random.default_rng(task.run.seed)
    movements, recorded = movements_of(task, rng), recorded_episodes(task, mirror, rng)
    resting = resting_poses(task, movements, recorded, rng)
    prefixes = shared_prefixes(task.body, movements, len(task.labels), resting.mean(axis=0))
    steps = sum(len(episode.poses) for episode in recorded)
    episodes = recorded + spliced_episodes(task, movements, resting, prefixes, steps, mirror, rng)
    return Rehearsal(movements, prefixes, [episodes[i] for i in rng.permutation(len(episodes))])
