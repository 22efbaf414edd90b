"""A trimmed take as material for splicing: its stillness cut off, and the part that can go on and on."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import uniform_filter1d

from streamsig.pose.body import Body
from streamsig.pose.conditioner import condition_clip
from streamsig.pose.recording import Recording
from streamsig.training.tuning import P

STILL = 0.25
"""A take whose joints all stay within this many body radii of their mean holds a pose."""
ACTIVE_SHARE = 0.2
"""Of a take's top speed. Slower motion at either end is stillness."""
ARRIVAL_SECONDS = 0.8
LONGEST_SECONDS = 20


@dataclass(frozen=True, eq=False)
class Take:
    poses: np.ndarray
    """(steps, points + 1, dims): the action alone."""
    label: int
    fold: int
    held: bool
    """A pose that is held, rather than a motion."""
    loop: tuple[int, int] | None
    """Steps that can be repeated to sustain the action: a cycle of a wave, or a hold."""


def native_poses(body: Body, clip: Recording) -> np.ndarray:
    """A clip's poses at its own speed."""
    steps = round(min(clip.duration, LONGEST_SECONDS) * body.rate) + 1
    return condition_clip(body, clip, max(steps, 4))


def active_steps(poses: np.ndarray, rate: float) -> slice | None:
    """Where a take moves; None if it holds a pose."""
    places = poses[:, :-1] + np.cumsum(poses[:, -1:], axis=0) / rate
    places = uniform_filter1d(places, max(1, round(rate / 5)), axis=0, mode="nearest")
    if np.linalg.norm(places - places.mean(axis=0), axis=2).max() < P("still", 0.12):
        return None
    speed = np.linalg.norm(np.gradient(places, axis=0), axis=2).max(axis=1)
    floor = min(np.quantile(speed, 0.1), 0.3 * speed.max())
    moving = np.flatnonzero(speed >= floor + P("active", ACTIVE_SHARE) * (np.quantile(speed, 0.95) - floor))
    return slice(max(moving[0] - 1, 0), moving[-1] + 2)


def prepare_take(body: Body, clip: Recording, label: int, fold: int) -> Take:
    poses = native_poses(body, clip)
    if (active := active_steps(poses, body.rate)) is None:
        return Take(poses, label, fold, held=True, loop=(0, len(poses) - 1))
    stop = active.stop
    reach = np.linalg.norm(poses[active, :-1] - poses[active.start, :-1], axis=2).max(axis=1)
    if reach[-1] > 0.5 * reach.max():  # it ends somewhere else, and staying there is part of it
        stop += round(P("arrival", ARRIVAL_SECONDS) * body.rate)
    poses = poses[active.start : stop]
    return Take(poses, label, fold, held=False, loop=_loop(poses, body.rate))


def _loop(poses: np.ndarray, rate: float) -> tuple[int, int] | None:
    """The two steps most alike in pose and velocity, if the action is under way throughout."""
    steps, shortest = len(poses), round(0.27 * rate)
    if steps < 2 * shortest + 2:
        return None
    flat = poses[:, :-1].reshape(steps, -1)
    states = np.hstack([flat, np.gradient(flat, axis=0) * rate * 0.15])
    distance = np.sqrt(
        np.maximum((states**2).sum(1)[:, None] + (states**2).sum(1) - 2 * states @ states.T, 0)
    )
    first, last = np.indices(distance.shape)
    allowed = (
        (last - first >= shortest)
        & (last - first <= 0.55 * steps)
        & (first >= 0.15 * steps)
        & (last < 0.9 * steps)
    )
    if not allowed.any():
        return None
    a, b = np.unravel_index(
        np.where(allowed, distance / (last - first + rate).clip(1), np.inf).argmin(), allowed.shape
    )
    return (int(a), int(b)) if distance[a, b] < 0.25 * distance.max() else None
