"""Synthetic negatives for hands: fingers that curl and spread at random, on a hand that turns and drifts."""

import numpy as np
from scipy.linalg import orthogonal_procrustes
from scipy.spatial.transform import Rotation

from streamsig.capture.performer.hand import Hand, hand_joints
from streamsig.pose.body import Body
from streamsig.pose.layouts import LAYOUTS
from streamsig.training.rehearsal.variation import ease, wander

SECONDS = 3
STILL_FINGERS_SHARE = 0.35
SIGN_SHARE = 0.45
"""The share of shapes in which each finger is either straight or bent."""
TURN_RADIANS, DRIFT_TRAVEL_UNITS = 0.35, 0.35
_THUMBS = np.array([(-1.15, 0.75, -0.2), (-0.6, 1.2, -0.25), (-0.7, 0.8, -0.8), (0, 0.95, -0.45)])
"""Places of the thumb's tip: out, along the index finger, opposite it, and across the palm."""


def fidgeting(body: Body, pose: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(steps, points + 1, dims): some seconds of motion about a pose, which has the user's own palms."""
    steps, poses = round(SECONDS * body.rate), []
    for columns in _hands(body):
        hand = np.pad(pose[columns], [(0, 0), (0, 3 - body.dims)])
        points = np.repeat(hand[None], steps, axis=0)
        if rng.random() > STILL_FINGERS_SHARE:
            points = _with_fingers(body, columns, hand, _changing_shapes(steps, body.rate, rng))
        turns = TURN_RADIANS * rng.exponential() * wander(rng, steps, body.rate * rng.uniform(0.5, 1.5), 3)
        drift = (
            DRIFT_TRAVEL_UNITS * rng.exponential() * wander(rng, steps, body.rate * rng.uniform(0.5, 2), 1, 3)
        )
        turned = (points - hand[0]) @ Rotation.from_rotvec(turns).as_matrix() + hand[0]
        poses.append(turned + drift * body.travel_unit)
    places = np.concatenate(poses, axis=1)[:, np.argsort(np.concatenate(_hands(body))), : body.dims]
    origin = places[:, body.anchors].mean(axis=1, keepdims=True)
    return np.concatenate(
        [places - origin, np.gradient(origin, axis=0) * body.rate / body.travel_unit], axis=1
    )


def relaxed(body: Body, pose: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The pose with its fingers at rest, and turned a little."""
    result = pose.copy()
    for columns in _hands(body):
        hand = np.pad(pose[columns], [(0, 0), (0, 3 - body.dims)])
        points = _with_fingers(body, columns, hand, _controls(_relaxed_bends(rng), rng)[None])[0]
        turn = Rotation.from_rotvec(rng.normal(0, TURN_RADIANS, 3)).as_matrix()
        result[columns] = ((points - hand.mean(axis=0)) @ turn + hand.mean(axis=0))[:, : body.dims]
    result[:-1] -= result[body.anchors].mean(axis=0)
    return result


def _hands(body: Body) -> list[np.ndarray]:
    """The indices of each hand's joints."""
    return [np.flatnonzero([j.startswith(side) for j in body.joints]) for side in body.layout.hands or ("",)]


def _relaxed_bends(rng: np.random.Generator) -> np.ndarray:
    """(4,): each finger's, from 0 for straight to 1 for curled."""
    return (rng.uniform(0.15, 0.6) + rng.uniform(0, 0.08) * np.arange(4) + rng.normal(0, 0.06, 4)).clip(0, 1)


def _controls(bends: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return Hand(
        roll=0,
        thumb=tuple(rng.dirichlet(np.full(len(_THUMBS), 0.3)) @ _THUMBS),
        knuckles=tuple(bends * rng.uniform(0.6, 1.4)),
        curls=tuple(bends * rng.uniform(1.5, 2.0)),
        spread=rng.random() ** 2,
    ).as_array()


def _changing_shapes(steps: int, rate: float, rng: np.random.Generator) -> np.ndarray:
    """(steps, controls): two to four shapes, each kept for a while."""
    count = rng.integers(2, 5)
    bends = [
        rng.integers(2, size=4) * 0.9 + 0.1 * rng.random(4)
        if rng.random() < SIGN_SHARE
        else _relaxed_bends(rng)
        for _ in range(count)
    ]
    shapes = np.array([_controls(mine, rng) for mine in bends])
    changes, lengths = np.sort(rng.uniform(0, steps, count - 1)), rng.uniform(0.2, 1, count - 1) * rate
    shares = ease(((np.arange(steps)[:, None] - changes) / lengths + 0.5).clip(0, 1))
    return shapes[0] + shares @ np.diff(shapes, axis=0)


def _with_fingers(body: Body, columns: np.ndarray, hand: np.ndarray, controls: np.ndarray) -> np.ndarray:
    """(steps, joints, 3): a hand's own palm, with the fingers that these controls give."""
    names = [body.joints[column].removeprefix("left_").removeprefix("right_") for column in columns]
    known = [row for row, name in enumerate(names) if name in LAYOUTS["hand21"].joints]
    palm = [row for row in known if names[row].endswith(("wrist", "cmc", "mcp"))]
    joints = np.zeros((len(controls), len(names), 3))
    made = hand_joints(controls, np.tile([0.0, 0, -1], (len(controls), 1)), np.ones(3))
    joints[:, known] = made[:, [LAYOUTS["hand21"].index(names[row]) for row in known]]
    points = np.repeat(hand[None], len(controls), axis=0)
    if len(palm) > 2:
        joints -= joints[0, palm].mean(axis=0)
        turn, scale = orthogonal_procrustes(joints[0, palm], hand[palm] - hand[palm].mean(axis=0))
        fingers = [row for row in known if names[row].startswith("thumb") or row not in palm]
        points[:, fingers] = joints[:, fingers] @ turn * scale / (joints[0, palm] ** 2).sum()
        points[:, fingers] += hand[palm].mean(axis=0)
    return points
