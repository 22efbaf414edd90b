"""Making the streams that a stream read-out learns from: recorded ones, altered copies, and spliced takes."""

import numpy as np

from streamsig.training.rehearsal.recorded import recorded_episodes
from streamsig.training.rehearsal.spliced import spliced_episodes
from streamsig.training.task import Episode, Task


def rehearse(task: Task, mirror: bool) -> list[Episode]:
    """A bounded number of steps, however large the task. `mirror` adds mirror images."""
    rng = np.random.default_rng(task.run.seed)
    recorded = recorded_episodes(task, mirror, rng)
    return recorded + spliced_episodes(task, mirror, recorded, rng)
