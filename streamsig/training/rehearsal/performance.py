"""One of the ways in which a take could have gone."""

from dataclasses import dataclass

import numpy as np

from streamsig.training.rehearsal.limbs import Limbs
from streamsig.training.rehearsal.takes import Take
from streamsig.training.rehearsal.variation import retimed

SUSTAINED_SHARE = 0.3


@dataclass(frozen=True, eq=False)
class Performance:
    take: Take
    poses: np.ndarray
    reached: np.ndarray
    """(steps,) the furthest step of the take that has been shown."""
    natural_steps: int
    """How long it would last if it were not sustained."""

    @property
    def sustained(self) -> bool:
        return self.natural_steps < len(self.poses)


def performed(take: Take, limbs: Limbs, rng: np.random.Generator) -> Performance:
    """At another pace and size and in another style, and now and then sustained."""
    rate, steps = limbs.body.rate, np.arange(len(take.poses))
    if take.loop and (take.held or rng.random() < SUSTAINED_SHARE):
        a, b = take.loop
        cycles = max(1, round(rng.uniform(1, 3) * rate / max(b - a, 1)))
        steps = np.concatenate([steps[:a], *[steps[a:b]] * (cycles + 1), steps[b:]])
    poses, places = retimed(take.poses[steps], rng, 0.22, 2 * rate)
    anchor = poses[:1] if rng.random() < 0.5 else poses.mean(axis=0)
    poses = limbs.restyled(anchor + np.exp(0.13 * rng.normal()) * (poses - anchor), rng, 0.15)
    reached = np.interp(places, np.arange(len(steps)), np.maximum.accumulate(steps))
    return Performance(take, poses, reached, round(len(poses) * len(take.poses) / len(steps)))
