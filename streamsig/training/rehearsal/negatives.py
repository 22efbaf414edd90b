"""Motion that is none of the taught actions, for any skeleton: random limb motion, and hard negatives."""

import numpy as np

from streamsig.training.anatomy import turned
from streamsig.training.rehearsal.limbs import Limbs
from streamsig.training.rehearsal.movements import Movement
from streamsig.training.rehearsal.variation import ease, mirror_order, mirrored, retraced, stretched, wander


def limb_motion(limbs: Limbs, pose: np.ndarray, rng: np.random.Generator) -> np.ndarray:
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


def hard_negative(limbs: Limbs, take: Movement, other: Movement, rng: np.random.Generator) -> np.ndarray:
    """The take gone wrong in one way. It may happen to be similar to a take still.

    One finger that is held differently does not make another gesture, so a hand goes a wrong way instead.
    """
    poses, fault = take.poses, rng.integers(-6, 12 if limbs.chains else 4)
    if fault <= 0:  # often, since it is dropped for a take that goes out and back, whose reverse is similar
        return retraced(poses)
    if fault == 1:
        return mirrored(limbs.body, poses)
    if fault == 2:  # given up early
        begun = poses[: np.searchsorted(take.phases, rng.uniform(0.15, 0.35)) + 1]
        return np.concatenate([begun, retraced(begun)])
    if fault == 3:  # only hinted at
        return poses[:1] + rng.uniform(0.1, 0.35) * (poses - poses[:1])
    if limbs.body.is_hands:  # nowhere, or elsewhere
        velocity = (fault > 7) * turned(poses[:, -1:], rng.uniform(1, 2 * np.pi - 1), (0, 1))
        return np.concatenate(
            [poses[:, :-1], velocity * (rng.choice([-1, 1]), 1, 1)[: poses.shape[2]]], axis=1
        )
    motion = np.array([poses[:, chain].var(axis=0).sum() for chain in limbs.chains]) + 1e-9
    chain = limbs.chains[rng.choice(len(motion), p=motion / motion.sum())]
    if fault < 6:  # with a limb left out
        return _with_limb(limbs, poses, chain, poses[:1])
    if fault < 8:  # with a limb that does as in another take
        source = stretched(mirrored(limbs.body, other.poses) if fault == 6 else other.poses, len(poses))
        chain = limbs.chains[rng.integers(len(limbs.chains))] if rng.random() < 0.5 else chain
        return _with_limb(limbs, poses, chain, source)
    return _misplaced(limbs, poses, chain, rng)


def _with_limb(limbs: Limbs, poses: np.ndarray, chain: np.ndarray, source: np.ndarray) -> np.ndarray:
    result, root = poses.copy(), [limbs.parents[chain[0]]]
    result[:, chain] = source[:, chain] - source[:, root] + poses[:, root]
    return result


def _misplaced(limbs: Limbs, poses: np.ndarray, chain: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A limb goes elsewhere, the more the further it moves; mostly its twin does the same in a mirror."""
    turn, twin = 0.8 * rng.normal(size=(len(chain), 3)), mirror_order(limbs.body)[chain]
    sides = [(chain, turn)]
    has_twin = twin[0] != chain[0] and any(np.array_equal(twin, limb) for limb in limbs.chains)
    if has_twin and rng.random() < 0.7:
        sides.append((twin, turn * (1, -1, -1)))
    away = np.array([np.linalg.norm(poses[:, limb] - poses[:1, limb], axis=(1, 2)) for limb, _ in sides])
    for (limb, its_turn), share in zip(sides, away / (away.max() + 1e-9), strict=True):
        poses = limbs.swung(poses, limb, share[:, None, None] * its_turn)
    return poses
