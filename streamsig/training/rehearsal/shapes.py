"""The shapes of hands: how far their fingers are bent, and where a take holds one."""

import numpy as np

from streamsig.pose.body import Body
from streamsig.pose.parts import FINGERS
from streamsig.training.targets import runs, smoothed

HOLD_RADII, HOLD_SECONDS = 0.5, 0.9
"""A hand holds a shape if no joint strays by more than `HOLD_RADII` for `HOLD_SECONDS`."""
PATH_WEIGHT = 2.5
"""The factor on a hand's path in `held_shape`, so that a finger which draws a small circle is not held."""
MIN_BENDING, MAX_TRAVEL = 0.3, 1.5
"""A shape is formed by a `bending` over `MIN_BENDING`, while the hand goes less than `MAX_TRAVEL` radii."""


def extensions(body: Body, joints: np.ndarray) -> np.ndarray:
    """(..., points, dims) -> (..., fingers): about 1.9 for a straight finger, and 0.8 in a fist.

    It is how many times as far from the wrist as its knuckle the fingertip is.
    """
    chains = [
        [body.layout.index(name) for name in names]
        for side in body.layout.hands
        for finger in FINGERS
        if {*(names := [f"{side}wrist", f"{side}{finger}_mcp", f"{side}{finger}_tip"])} <= {*body.joints}
    ]
    wrists, knuckles, tips = (joints[..., rows, :] for rows in np.array(chains, int).reshape(-1, 3).T)
    return np.linalg.norm(tips - wrists, axis=-1) / (np.linalg.norm(knuckles - wrists, axis=-1) + 1e-6)


def bending(body: Body, before: np.ndarray, after: np.ndarray) -> float:
    """The largest change of a finger's extension between two (points, dims)."""
    return float(abs(extensions(body, after) - extensions(body, before)).max(initial=0))


def held_shape(body: Body, poses: np.ndarray) -> slice | None:
    """The longest stretch of a take in which hands keep still, if they have formed a shape for it."""
    places = smoothed(poses[:, :-1] + PATH_WEIGHT * body.path(poses)[:, None], body.rate)
    near = (np.linalg.norm(places - place, axis=2).max(axis=1) < HOLD_RADII for place in places[::2])
    first, stop = max(np.concatenate([*map(runs, near)]), key=np.ptp)
    start, held = places[0], places[(first + stop) // 2]
    travel = np.linalg.norm(held - start, axis=1).min()
    is_formed = bending(body, start, held) > MIN_BENDING and travel < MAX_TRAVEL
    return slice(first + 1, stop - 1) if is_formed and stop - first >= HOLD_SECONDS * body.rate else None
