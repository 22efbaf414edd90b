"""A trimmed take as material for splicing: its stillness cut off, and the part that can go on and on."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.spatial.distance import cdist

from streamsig.pose.body import Body
from streamsig.pose.recording import Recording
from streamsig.pose.stretching import condition_clip

STILL = 0.05
"""Body radii. A take whose joints all stay this near their mean holds a pose,"""
WOBBLE, MOST_WOBBLE = 0.12, 0.25
"""and so does one that strays by no more than this share of its distance from the idle pose."""
ACTIVE_SHARE = 0.2
"""Of a take's top speed. Slower motion at either end is stillness."""
ARRIVAL_SECONDS = 0.8
SURE_SHARE, SURE_SECONDS = 0.58, 1.3
"""An action counts once this much of it has been seen. Its beginning is also the beginning of others."""
OPENER_SECONDS, LATEST_SHARE = 0.3, 0.8
"""One that opens another action waits this much longer, so that the two can part, but within this share."""
LONGEST_SECONDS = 8
MAX_STEPS = 9000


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
    arrives: bool = False
    """It ends in another pose than it began in."""
    opens_another: bool = False
    """Its label's motion is also the way into another label's."""

    @property
    def begins_in_motion(self) -> bool:
        strides = np.linalg.norm(self.poses[3:, :-1] - self.poses[:-3, :-1], axis=2).max(axis=1)
        return len(strides) > 2 and bool(strides[:2].max() > 0.25 * strides.max())

    def wait(self, rate: float, steps: int | None = None) -> float:
        """The steps until its motion counts, in the take itself or in a version of so many `steps`."""
        steps = steps or len(self.poses)
        usual = min(SURE_SHARE * steps, SURE_SECONDS * rate)
        return min(usual + self.opens_another * OPENER_SECONDS * rate, LATEST_SHARE * steps)


def native_poses(body: Body, clip: Recording) -> np.ndarray:
    """A clip's poses at its own speed."""
    clip = clip.between(clip.times[0], clip.times[0] + MAX_STEPS / body.rate)
    return condition_clip(body, clip, max(round(clip.duration * body.rate) + 1, 4))


def cut(poses: np.ndarray, idle: np.ndarray, rate: float, label: int, fold: int) -> list[Take]:
    """The action in a take, in pieces if it is long. `idle` is the pose in which nothing is going on."""
    places = poses[:, :-1] + np.cumsum(poses[:, -1:], axis=0) / rate
    places = uniform_filter1d(places, max(1, round(rate / 5)), axis=0, mode="nearest")
    away = np.linalg.norm(poses.mean(axis=0) - idle, axis=1)[:-1].max()
    held = np.linalg.norm(places - places.mean(axis=0), axis=2).max() < np.clip(
        WOBBLE * away, STILL, MOST_WOBBLE
    )
    moving = poses if held else poses[active := _active_steps(places)]
    if held or len(moving) > LONGEST_SECONDS * rate:
        pieces = np.array_split(moving, -(-len(moving) // round(LONGEST_SECONDS * rate / 2)))
        return [Take(p, label, fold, held, (0, len(p) - 1) if held else _loop(p, rate)) for p in pieces]
    reach = np.linalg.norm(moving[:, :-1] - moving[0, :-1], axis=2).max(axis=1)
    # If it ends somewhere else, arriving there is part of it.
    arrival = round(ARRIVAL_SECONDS * rate) if reach[-1] > 0.5 * reach.max() else 0
    return [
        Take(
            poses[active.start : active.stop + arrival], label, fold, False, _loop(moving, rate), arrival > 0
        )
    ]


def _active_steps(places: np.ndarray) -> slice:
    speed = np.linalg.norm(np.gradient(places, axis=0), axis=2).max(axis=1)
    floor = min(np.quantile(speed, 0.1), 0.3 * speed.max())
    top = max(np.quantile(speed, 0.95), 0.5 * speed.max())
    moving = np.flatnonzero(speed >= floor + ACTIVE_SHARE * (top - floor))
    return slice(max(moving[0] - 1, 0), moving[-1] + 2)


def _loop(poses: np.ndarray, rate: float) -> tuple[int, int] | None:
    """The two steps well inside the action that are most alike in pose and velocity, if any are."""
    steps, shortest = len(poses), max(round(0.27 * rate), 1)
    if steps < 2 * shortest + 2:
        return None
    flat = poses[:, :-1].reshape(steps, -1)
    states = np.hstack([flat, np.asarray(np.gradient(flat, axis=0)) * rate * 0.15])
    distance = cdist(states, states)
    first, last = np.indices(distance.shape)
    allowed = (last - first >= shortest) & (last - first <= 0.55 * steps)
    allowed &= (first >= 0.15 * steps) & (last < 0.85 * steps)
    # Staying where it begins or ends is not doing it.
    soon = np.minimum(np.arange(steps)[:, None] + np.arange(shortest + 1), steps - 1)
    reached = distance[[0, -1]][:, soon].max(axis=2).min(axis=0)
    allowed &= reached[first] > 0.25 * distance.max()
    cost = np.where(allowed, distance / (abs(last - first) + rate), np.inf)
    a, b = np.unravel_index(cost.argmin(), cost.shape)
    return (int(a), int(b)) if allowed.any() and distance[a, b] < 0.25 * distance.max() else None
