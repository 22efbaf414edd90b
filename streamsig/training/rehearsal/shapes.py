"""The shapes of hands: how far their fingers are bent, and where a take holds one."""

import numpy as np

from streamsig.pose.acting import extensions
from streamsig.pose.body import Body
from streamsig.training.targets import runs, smoothed

HOLD_RADII, HOLD_SECONDS = 0.5, 0.9
"""A hand holds a shape if no joint strays by more than `HOLD_RADII` for `HOLD_SECONDS`."""
PATH_WEIGHT = 2.5
"""The factor on a hand's path in `held_shape`, so that a finger which draws a small circle is not held."""
MIN_BENDING, MAX_TRAVEL = 0.3, 1.5
"""A shape is formed by a `bending` over `MIN_BENDING`, while the hand goes less than `MAX_TRAVEL` radii."""


def bending(body: Body, before: np.ndarray, after: np.ndarray) -> float:
    """The largest change of a finger's extension between two (points, dims)."""
    return float(abs(extensions(body.layout, after) - extensions(body.layout, before)).max(initial=0))


def held_shape(body: Body, poses: np.ndarray) -> slice | None:
    """The longest stretch of a take in which hands keep still, if they have formed a shape for it."""
    places = smoothed(poses[:, :-1] + PATH_WEIGHT * body.path(poses)[:, None], body.rate)
    near = (np.linalg.norm(places - place, axis=2).max(axis=1) < HOLD_RADII for place in places[::2])
    first, stop = max(np.concatenate([*map(runs, near)]), key=np.ptp)
    start, held = places[0], places[(first + stop) // 2]
    travel = np.linalg.norm(held - start, axis=1).min()
    is_formed = bending(body, start, held) > MIN_BENDING and travel < MAX_TRAVEL
    return slice(first + 1, stop - 1) if is_formed and stop - first >= HOLD_SECONDS * body.rate else None
