"""One of the ways in which a take could have gone."""

from dataclasses import replace

import numpy as np

from streamsig.training.rehearsal.limbs import Limbs
from streamsig.training.rehearsal.movements import SHORTEST_CYCLE_SECONDS, Movement
from streamsig.training.rehearsal.variation import played, wandering_pace

SLOW_SHARE, FAST_SHARE = 0.08, 0.22
MORE_CYCLES_SHARE, PAUSE_AT_FAR_POINT_SHARE = 0.3, 0.25
SHORTEST_SECONDS = 0.45
LONGEST_HOLD_SECONDS = 8
"""Well beyond the features' window, or a held pose would fade once the way into it has left that."""


def draw_tempo(rng: np.random.Generator) -> float:
    """Mostly the example's own; else anything from slow exercise to four times as fast."""
    kind = rng.choice(3, p=(1 - SLOW_SHARE - FAST_SHARE, SLOW_SHARE, FAST_SHARE))
    return (1.0, rng.uniform(0.25, 0.7), rng.uniform(1.5, 4.3))[kind]


def performed(take: Movement, tempo: float, limbs: Limbs, rng: np.random.Generator) -> Movement:
    """At another pace and size and in another style; now and then sustained, held or with a bounce."""
    rate, steps = limbs.body.rate, np.arange(len(take.poses), dtype=float)
    tempo = 1 if take.held else min(tempo, max(len(steps) / (SHORTEST_SECONDS * rate), 1))
    if take.cycle:
        first, last = take.cycle
        tempo = min(tempo, max((last - first) / (SHORTEST_CYCLE_SECONDS * rate), 1))
        if take.held or rng.random() < MORE_CYCLES_SHARE:
            longest = LONGEST_HOLD_SECONDS if take.held else 3
            cycles = max(1, round(rng.uniform(1, longest) * rate / (last - first)))
            steps = np.concatenate([steps[:first], *[steps[first:last]] * cycles, steps[first:]])
    elif rng.random() < PAUSE_AT_FAR_POINT_SHARE and not take.arrives:
        far = take.far_point
        steps = np.concatenate([steps[:far], _at_far_point(take, far, rate * tempo, rng), steps[far:]])
    places = wandering_pace(len(steps), rng, 0.22, rate, tempo)
    poses = played(played(take.poses, steps), places)
    reached = np.interp(places, np.arange(len(steps)), np.maximum.accumulate(steps))
    phases = np.interp(reached, np.arange(len(take.phases)), take.phases)
    return replace(take, poses=in_another_style(poses, limbs, rng), phases=phases, cycle=None)


def in_another_style(poses: np.ndarray, limbs: Limbs, rng: np.random.Generator) -> np.ndarray:
    """With the limbs held differently, and at another size along each axis, more often larger."""
    anchor = poses[:1] if rng.random() < 0.5 else poses.mean(axis=0)
    size = np.exp(rng.normal(0.1, 0.1) + rng.normal(0, 0.2, poses.shape[2]))
    return limbs.restyled(anchor + size * (poses - anchor), rng, 0.15)


def _at_far_point(take: Movement, far: int, rate: float, rng: np.random.Generator) -> np.ndarray:
    """The steps of the take that show a hold, or a bounce a little of the way back."""
    if rng.random() < 0.7:
        return np.full(round(rng.uniform(0.3, 3) * rate), far)
    swing = np.sin(np.linspace(0, np.pi, round(rng.uniform(0.3, 0.9) * rate) + 2)) ** 2
    phases = take.phases[far] * (1 - rng.uniform(0.1, 0.35) * swing)
    return np.interp(phases, take.phases, np.arange(len(take.phases)))
