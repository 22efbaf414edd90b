"""Made-up motion that is none of the taught actions: reaching, fidgeting, stepping, and takes gone wrong."""

from collections.abc import Sequence

import numpy as np

from streamsig.pose.body import Body
from streamsig.pose.stretching import resample
from streamsig.training.rehearsal.limbs import Limbs
from streamsig.training.rehearsal.variation import ease, mirrored, wander

SKETCH_STEPS = 8
LIKENESS = 0.5
"""A motion is like an example if it differs by less than this share of how far the example moves."""


def gesticulate(limbs: Limbs, pose: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """From `pose`, one or two limbs go somewhere, stay or move about there, and come back."""
    body, rate = limbs.body, limbs.body.rate
    rise, stay, fall = (
        max(round(rate * rng.uniform(*span)), 1) for span in [(0.3, 1.0), (0, 1.2), (0.3, 1.0)]
    )
    share = np.concatenate([ease(np.linspace(0, 1, rise)), np.ones(stay), ease(np.linspace(1, 0, fall))])
    steps = len(share)
    poses = np.repeat(pose[None], steps, axis=0)
    poses[:, -1] = 0
    if limbs.chains:
        # Long limbs high on the body, the arms, move most.
        weights = np.array([len(chain) ** 2 * np.exp(body.rest[chain[0], 1]) for chain in limbs.chains])
        chosen = rng.choice(
            len(weights), min(int(rng.integers(1, 3)), len(weights)), False, weights / weights.sum()
        )
        turns = rng.normal(size=(1, body.points, 3)) * rng.uniform(0.3, 1.1)
        turns = turns + rng.uniform(0, 0.5) * wander(rng, steps, rate * rng.uniform(0.3, 1), body.points, 3)
        for index, chain in enumerate(limbs.chains[choice] for choice in chosen):
            own = turns[:, : len(chain)] * share[:, None, None]
            if index:  # the second limb mirrors the first, or does something else
                own = own * (1, -1, -1) if rng.random() < 0.6 else rng.permutation(own, axis=2)
            poses = limbs.swung(poses, chain, own)
    if rng.random() < 0.25:  # leaning
        lean = rng.normal(size=body.dims) * 0.35
        lean[1] = -abs(lean).sum() * 0.4
        poses[:, :-1] += share[:, None, None] * (poses[:, :-1, 1:2] + 0.5).clip(0) * lean
    if rng.random() < 0.25:  # going somewhere
        poses[:, -1] = share[:, None] * rng.normal(size=body.dims) * (0.8, 0.05, 0.8)[: body.dims]
    return poses


def spoil(limbs: Limbs, take: np.ndarray, other: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A near miss: a limb left out, sent elsewhere or borrowed from `other`; or the take only hinted at."""
    way = rng.choice(4, p=[0.25, 0.3, 0.3, 0.15]) if limbs.chains else 3
    if way == 3:
        poses = take[:1] + rng.uniform(0.1, 0.35) * (take - take[:1])
        poses[:, -1] *= 0.2
        return poses
    motion = np.array([take[:, chain].var(axis=0).sum() for chain in limbs.chains]) + 1e-9
    chain = limbs.chains[rng.choice(len(motion), p=motion / motion.sum())]
    poses, root = take.copy(), limbs.parents[chain[0]]
    if way == 0:
        poses[:, chain] = take[:1, chain] - take[:1, [root]] + take[:, [root]]
    elif way == 1:
        away = np.linalg.norm(take[:, chain] - take[:1, chain], axis=(1, 2))
        turns = (away / (away.max() + 1e-9))[:, None, None] * rng.normal(size=(len(chain), 3)) * 0.8
        poses = limbs.swung(poses, chain, turns)
    else:
        other = stretched(mirrored(limbs.body, other) if rng.random() < 0.5 else other, len(take))
        chain = limbs.chains[rng.integers(len(limbs.chains))] if rng.random() < 0.5 else chain
        root = limbs.parents[chain[0]]
        poses[:, chain] = other[:, chain] - other[:, [root]] + take[:, [root]]
    return poses


def retraced(poses: np.ndarray) -> np.ndarray:
    """The way back: the motion in reverse."""
    back = poses[::-1].copy()
    back[:, -1] *= -1
    return back


def stretched(poses: np.ndarray, steps: int) -> np.ndarray:
    return resample(
        np.arange(len(poses), dtype=float), poses.astype(float), np.linspace(0, len(poses) - 1, steps)
    )


class Lookalikes:
    """Tells whether made-up motion happens to be one of some examples.

    Two motions are as far apart as their most different joint, as a root mean square over time.
    """

    def __init__(self, body: Body, examples: Sequence[np.ndarray]) -> None:
        sketches = np.array([_sketch(poses) for poses in examples], np.float32)
        sketches = sketches.reshape(-1, body.points, SKETCH_STEPS, body.dims)
        away, off_rest = (
            np.sqrt(((sketches - origin) ** 2).sum(axis=(2, 3)).max(axis=1) / SKETCH_STEPS)
            for origin in (sketches[:, :, :1], body.rest[:, None])
        )
        self._radii = LIKENESS * np.maximum(np.maximum(np.minimum(away, 2), 0.5 * off_rest), 0.2)
        self._sketches = sketches.reshape(-1, body.points, SKETCH_STEPS * body.dims).transpose(1, 0, 2).copy()
        self._squares = (self._sketches**2).sum(axis=2)
        if len(examples) > 1:  # where examples differ widely, as those of many people do, so may new ones
            nearest = np.array([np.partition(self._distances(sketch), 1)[1] for sketch in sketches])
            self._radii = np.clip(1.3 * nearest, self._radii, 1.6 * self._radii)

    def __contains__(self, poses: np.ndarray) -> bool:
        return len(self._radii) > 0 and bool((self._distances(_sketch(poses)) < self._radii).any())

    def _distances(self, sketch: np.ndarray) -> np.ndarray:
        joints = sketch.reshape(len(sketch), -1, 1).astype(np.float32)
        squares = self._squares - 2 * (self._sketches @ joints)[..., 0] + (joints**2).sum(axis=1)
        return np.sqrt(squares.max(axis=0).clip(0) / SKETCH_STEPS)


def _sketch(poses: np.ndarray) -> np.ndarray:
    """(joints, `SKETCH_STEPS`, dims)."""
    return poses[np.arange(SKETCH_STEPS) * (len(poses) - 1) // (SKETCH_STEPS - 1), :-1].transpose(1, 0, 2)
