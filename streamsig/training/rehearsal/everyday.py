"""Synthetic negatives for a human body, drawn from a generative model of everyday motion.

The model has two independent halves, the arms and the rest of the body. Each is a mixture of Gaussians on the
principal components of three seconds of the bones' directions. `benchmarks/fit_everyday.py` fits it.

The data used in this project was obtained from mocap.cs.cmu.edu. The database was created with funding from
NSF EIA-0196217.
"""

from functools import cache
from pathlib import Path

import numpy as np
from scipy.interpolate import CubicSpline

from streamsig.pose.body import Body
from streamsig.training.anatomy import turned
from streamsig.training.rehearsal.limbs import Limbs

MODEL = Path(__file__).with_name("everyday.npz")
KEYS, KEYS_A_SECOND = 23, 7.5
TRAVEL_UNIT = 3.0
"""The model's unit of velocity, in torso lengths a second, and of turning, in radians a second."""
_LIMB_BONES = {"elbow": 0, "wrist": 1, "hand": 1, "index": 1, "pinky": 1, "thumb": 1, "knee": 4, "ankle": 5}
_BONES = {
    f"{side}_{joint}": bone + 2 * index
    for index, side in enumerate(("left", "right"))
    for joint, bone in _LIMB_BONES.items()
}
"""The model's vector that points towards each joint. Vectors 0 to 3 are the arms' and 4 to 7 the legs'."""
_SPINE, _ACROSS, _TRAVEL, _TURN = range(8, 12)
TORSO_IN_SHOULDERS = 1.4


def is_human(body: Body) -> bool:
    return body.people == 1 and {"left_shoulder", "right_shoulder"} <= set(body.joints)


def everyday_motion(limbs: Limbs, rest: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """(count, steps, points + 1, dims): three seconds of motion each, on the build of a resting pose.

    In some only one arm moves, and in some the trunk and the legs keep still, as at a desk.
    """
    body = limbs.body
    keys = np.concatenate([_draw(half, count, rng) for half in ("arms", "body")], axis=2)
    vectors = (_spline(body.rate) @ keys.reshape(count, KEYS, -1)).reshape(count, -1, *keys.shape[2:])
    vectors[:, :, :_TRAVEL] /= np.linalg.norm(vectors[:, :, :_TRAVEL], axis=3, keepdims=True)
    whole_body = rng.random(count) < 0.5
    vectors[~whole_body, :, _SPINE:] = (0, 1, 0), (1, 0, 0), (0, 0, 0), (0, 0, 0)
    still_arm = rng.choice(3, count, p=[0.2, 0.2, 0.6])
    moves = np.column_stack([still_arm != 0, still_arm != 1, whole_body, whole_body]).repeat(2, axis=1)

    standing = np.pad(rest[:-1], [(0, 0), (0, 3 - body.dims)])
    left, right = (standing[body.layout.index(f"{side}_shoulder")] for side in ("left", "right"))
    torso = TORSO_IN_SHOULDERS * np.linalg.norm(right - left)
    points = _posed(limbs, standing - (left + right) / 2 + (0, torso, 0), vectors, moves)
    heading = np.cumsum(vectors[:, :, _TURN, 1:2], axis=1) * TRAVEL_UNIT / body.rate
    travel = vectors[:, :, _TRAVEL] * TRAVEL_UNIT * torso
    origin = points[:, :, body.anchors].mean(axis=2)
    velocity = travel + np.gradient(origin, axis=1) * body.rate
    poses = turned(np.concatenate([points - origin[:, :, None], velocity[:, :, None]], axis=2), heading)
    return poses[..., : body.dims]


def _posed(limbs: Limbs, standing: np.ndarray, vectors: np.ndarray, moves: np.ndarray) -> np.ndarray:
    """(n, steps, points, 3): the trunk leans about the origin, and each limb that `moves` is pointed anew."""
    up, across = vectors[:, :, _SPINE], vectors[:, :, _ACROSS]
    back = np.cross(across, up)
    back /= np.linalg.norm(back, axis=2, keepdims=True)
    leaned = standing @ np.stack([np.cross(up, back), up, back], axis=2)
    points = leaned.copy()
    lengths = dict(zip(map(frozenset, limbs.body.bones.tolist()), limbs.body.lengths, strict=True))
    for joint in np.concatenate([np.zeros(0, int), *limbs.chains]).tolist():
        parent = limbs.parents[joint]
        offset = leaned[:, :, joint] - leaned[:, :, parent]
        if (bone := _BONES.get(limbs.body.joints[joint])) is not None:
            pointed = lengths[frozenset((joint, parent))] * vectors[:, :, bone]
            offset = np.where(moves[:, bone, None, None], pointed, offset)
        points[:, :, joint] = points[:, :, parent] + offset
    return points


def _draw(half: str, count: int, rng: np.random.Generator) -> np.ndarray:
    """(count, `KEYS`, vectors, 3)."""
    mean, components, weights, centres, factors = (
        _arrays()[f"{half}_{name}"] for name in ("mean", "components", "weights", "centres", "factors")
    )
    chosen = rng.choice(len(weights), count, p=weights / weights.sum())
    codes = centres[chosen] + (factors[chosen] @ rng.normal(size=(count, len(components), 1)))[..., 0]
    return (mean + codes @ components).reshape(count, KEYS, -1, 3)


@cache
def _spline(rate: float) -> np.ndarray:
    """(steps, `KEYS`): the weights that interpolate the model's keys at this rate."""
    keys = np.arange(KEYS) / KEYS_A_SECOND
    return CubicSpline(keys, np.eye(KEYS))(np.arange(0, keys[-1], 1 / rate))


@cache
def _arrays() -> dict[str, np.ndarray]:
    with np.load(MODEL) as file:
        return {name: array.astype(float) for name, array in file.items()}
