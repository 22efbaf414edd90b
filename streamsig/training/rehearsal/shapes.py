"""The shapes of hands: how far their fingers are bent, and where a take holds one."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from streamsig.pose.body import Body

WOBBLE, SECONDS = 0.5, 0.9
"""A hand holds a shape while no joint strays by more than the first, in radii, for the second."""
PATH_WEIGHT = 2.5
"""Of the path in these lengths, so that a finger which draws a small circle is not held."""
FORMING, TRAVEL = 0.3, 1.5
"""A shape is formed if a finger's extension changes by the first, and the hand goes less than the second."""
_FINGERS = ("index_finger", "middle_finger", "ring_finger", "pinky")


def extensions(body: Body, joints: np.ndarray) -> np.ndarray:
    """(..., points, dims) -> (..., fingers): about 1.9 for a straight finger, and 0.8 in a fist.

    It is how many times as far from the wrist as its knuckle the fingertip is.
    """
    chains = [
        [body.layout.index(name) for name in names]
        for side in body.layout.hands
        for finger in _FINGERS
        if {*(names := [f"{side}wrist", f"{side}{finger}_mcp", f"{side}{finger}_tip"])} <= {*body.joints}
    ]
    wrists, knuckles, tips = (joints[..., rows, :] for rows in np.array(chains, int).reshape(-1, 3).T)
    return np.linalg.norm(tips - wrists, axis=-1) / (np.linalg.norm(knuckles - wrists, axis=-1) + 1e-6)


def bending(body: Body, before: np.ndarray, after: np.ndarray) -> float:
    """The largest change of a finger's extension between two (points, dims)."""
    return float(abs(extensions(body, after) - extensions(body, before)).max(initial=0))


def held_shape(body: Body, poses: np.ndarray) -> slice | None:
    """The longest stretch of a take in which hands keep still, if they have formed a shape for it."""
    places = poses[:, :-1] + PATH_WEIGHT * body.path(poses)[:, None]
    places = uniform_filter1d(places, max(1, round(body.rate / 5)), axis=0, mode="nearest")
    near = (np.linalg.norm(places - place, axis=2).max(axis=1) < WOBBLE for place in places[::2])
    runs = [np.flatnonzero(np.diff(row, prepend=False, append=False)).reshape(-1, 2) for row in near]
    first, stop = max(np.concatenate(runs), key=np.ptp)
    start, held = places[0], places[(first + stop) // 2]
    is_formed = bending(body, start, held) > FORMING and np.linalg.norm(held - start, axis=1).min() < TRAVEL
    return slice(first + 1, stop - 1) if is_formed and stop - first >= SECONDS * body.rate else None
