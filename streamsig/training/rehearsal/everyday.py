"""Made-up motion that is none of the taught actions: reaching, fidgeting, stepping, and takes gone wrong."""

from collections.abc import Sequence

import numpy as np

from streamsig.pose.body import Body
from streamsig.pose.conditioner import resample
from streamsig.training.rehearsal.limbs import Limbs
from streamsig.training.rehearsal.variation import ease, mirrored, wander
from streamsig.training.tuning import P

SKETCH_STEPS = 8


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
            len(weights), min(rng.integers(1, 3), len(weights)), False, weights / weights.sum()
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
    """A near miss: the take with a limb left out, sent elsewhere or borrowed from `other`, or only hinted at."""
    way = rng.choice(4, p=P("ways", [0.25, 0.3, 0.3, 0.15])) if limbs.chains else 3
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


def stretched(poses: np.ndarray, steps: int) -> np.ndarray:
    return resample(
        np.arange(len(poses), dtype=float), poses.astype(float), np.linspace(0, len(poses) - 1, steps)
    )


class Lookalikes:
    """Tells whether made-up motion happens to be one of the taught actions."""

    def __init__(self, body: Body, examples: Sequence[np.ndarray]) -> None:
        self._sketches = np.array([stretched(poses, SKETCH_STEPS)[:, :-1] for poses in examples], np.float32)
        away = np.minimum(self._largest(self._sketches - self._sketches[:, :1]), 2.0)
        held = self._largest(self._sketches - body.rest)
        self._radii = P("look", 0.5) * np.maximum(np.maximum(away, 0.5 * held), 0.2)

    def __contains__(self, poses: np.ndarray) -> bool:
        sketch = stretched(poses, SKETCH_STEPS)[:, :-1].astype(np.float32)
        return bool((self._largest(self._sketches - sketch) < self._radii).any())

    @staticmethod
    def _largest(differences: np.ndarray) -> np.ndarray:
        """For (examples, steps, joints, dims): the root mean square over time of the joint that differs most."""
        return np.sqrt(np.einsum("esjd,esjd->ej", differences, differences).max(axis=1) / SKETCH_STEPS)
