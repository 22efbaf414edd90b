"""Examples as material for rehearsal: the stillness around them cut off, and a phase for every step."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.spatial.distance import cdist

from streamsig.pose.body import Body
from streamsig.pose.recording import Recording
from streamsig.pose.stretching import condition_clip
from streamsig.training.anatomy import with_arms_down
from streamsig.training.rehearsal.shapes import held_shape
from streamsig.training.targets import (
    FOLDS,
    HELD_PHASE,
    INSTANT_SECONDS,
    motion_phases,
    smoothed,
    smoothed_places,
)
from streamsig.training.task import Task

STILL = 0.05
"""Body radii. An example whose joints all stay this near their mean holds a pose."""
WOBBLE_SHARE, MOST_WOBBLE = 0.12, 0.25
"""A held pose may stray by min(`WOBBLE_SHARE` * its distance from standing, `MOST_WOBBLE` radii)."""
HAND_WOBBLE = 0.2
"""Radii by which a hand in the air may stray in any pose."""
ACTIVE_SHARE = 0.12
"""At either end of a take, motion below this share of its top speed is stillness."""
ARRIVAL_SECONDS = 0.8
"""A take that ends in another pose than it began in keeps this much of the stillness there."""
CYCLE_MISFIT = 0.5
"""A cycle recurs to within this share of its own size."""
SMALLEST_CYCLE_SHARE, SHORTEST_CYCLE_SECONDS = 0.1, 0.3
LONGEST_SECONDS, HELD_SECONDS = 12, 4
MAX_STEPS = 9000
MOST_EXAMPLES = 900


@dataclass(frozen=True, eq=False)
class Movement:
    poses: np.ndarray
    """(steps, points + 1, dims): the action alone."""
    phases: np.ndarray
    """(steps,) from 0 to 1."""
    label: int
    fold: int
    annotation: Literal["take", "span", "instant"]
    held: bool = False
    """A pose that is held, rather than a motion."""
    cycle: tuple[int, int] | None = None
    """Steps that can be repeated to sustain it: a cycle of a wave, or all of a held pose."""
    far_point: int = 0
    """The step that is furthest from the first."""
    arrives: bool = False
    """Whether it is a motion that ends in another pose than it began in."""


def movements_of(task: Task, rng: np.random.Generator) -> list[Movement]:
    """As many examples as can be rehearsed, from each label in turn."""
    shuffled = rng.permutation(len(task.clips))
    shuffled = shuffled[np.argsort(shuffled >= task.takes, kind="stable")]
    ranks = np.zeros(len(shuffled), int)
    for label in range(len(task.labels)):
        mine = task.targets[shuffled] == label
        ranks[mine] = np.arange(mine.sum())
    most = max(round(MOST_EXAMPLES * task.config.rehearsal.effort), 4 * len(task.labels))
    chosen, upright = shuffled[np.argsort(ranks, kind="stable")[:most]].tolist(), standing(task.body)
    poses = {index: native_poses(task.body, task.clips[index]) for index in chosen}
    held = _held_shapes(task, poses) if task.body.is_hands else {}
    return [m for index in chosen for m in _cut(task, index, poses[index], held.get(index), upright)]


def standing(body: Body) -> np.ndarray:
    """(points + 1, dims): the body's typical pose, still and with its arms down."""
    return np.vstack([with_arms_down(body.layout, body.rest), np.zeros(body.dims)])


def native_poses(body: Body, clip: Recording) -> np.ndarray:
    """A clip's poses at its own speed."""
    clip = clip.between(clip.times[0], clip.times[0] + MAX_STEPS / body.rate)
    return condition_clip(body, clip, max(round(clip.duration * body.rate) + 1, 4))


def is_held(body: Body, poses: np.ndarray, upright: np.ndarray) -> bool:
    places = smoothed_places(poses, body.rate)
    away = np.linalg.norm(poses.mean(axis=0) - upright, axis=1)[:-1].max()
    stray = np.linalg.norm(places - places.mean(axis=0), axis=2).max()
    return bool(stray < np.clip(WOBBLE_SHARE * away, HAND_WOBBLE if body.is_hands else STILL, MOST_WOBBLE))


def _held_shapes(task: Task, poses: dict[int, np.ndarray]) -> dict[int, slice]:
    """By clip: the steps of a take that hold a shape, if most takes of its label have such."""
    shapes = {index: held_shape(task.body, mine) for index, mine in poses.items() if index < task.takes}
    votes = np.bincount(task.targets[[*shapes]], [1 if steps else -1 for steps in shapes.values()])
    return {index: steps for index, steps in shapes.items() if steps and votes[task.targets[index]] > 0}


def _cut(
    task: Task, index: int, poses: np.ndarray, shape: slice | None, upright: np.ndarray
) -> list[Movement]:
    """The action in one of the task's clips, in pieces if it is long."""
    body, rate = task.body, task.body.rate
    whole = Movement(
        poses, np.linspace(0, 1, len(poses)), int(task.targets[index]), task.folds[index] % FOLDS, "take"
    )
    if index >= task.takes:
        if task.clips[index].duration < INSTANT_SECONDS:
            return [replace(whole, annotation="instant")]
        whole = replace(whole, annotation="span")
    if shape or is_held(body, poses, upright):
        return [
            replace(
                whole,
                poses=piece,
                phases=np.full(len(piece), HELD_PHASE),
                held=True,
                cycle=(0, len(piece) - 1),
            )
            for piece in _pieces(poses[shape or slice(None)], HELD_SECONDS * rate)
        ]
    if whole.annotation == "take":
        first, stop = _active_steps(smoothed_places(poses, rate))
        poses = poses[first : stop + _arrives(body.places(poses[first:stop])) * round(ARRIVAL_SECONDS * rate)]
    return [
        replace(
            whole,
            poses=piece,
            phases=motion_phases(piece, rate),
            cycle=_cycle(places := body.places(piece), rate),
            far_point=int(_reach(places).argmax()),
            arrives=_arrives(places),
        )
        for piece in _pieces(poses, LONGEST_SECONDS * rate)
    ]


def _pieces(poses: np.ndarray, steps: float) -> list[np.ndarray]:
    return np.array_split(poses, int(np.ceil(len(poses) / steps)))


def _reach(places: np.ndarray) -> np.ndarray:
    """(steps,): how far the joint that has gone furthest is from its first place."""
    return np.linalg.norm(places - places[0], axis=2).max(axis=1)


def _arrives(places: np.ndarray) -> bool:
    reach = _reach(places)
    return bool(reach[-1] > 0.5 * reach.max())


def _active_steps(places: np.ndarray) -> tuple[int, int]:
    speed = np.linalg.norm(np.gradient(places, axis=0), axis=2).max(axis=1)
    floor = min(np.quantile(speed, 0.1), 0.3 * speed.max())
    top = max(np.quantile(speed, 0.95), 0.5 * speed.max())
    moving = np.flatnonzero(speed >= floor + ACTIVE_SHARE * (top - floor))
    return max(moving[0] - 1, 0), moving[-1] + 2


def _cycle(places: np.ndarray, rate: float) -> tuple[int, int] | None:
    """The first and last step of the cycle that recurs best, if one does.

    Over three quarters of a period, poses a period apart must be much nearer than those half a period apart.
    """
    flat = smoothed(places.reshape(len(places), -1), rate)
    squares, least, cycle = cdist(flat, flat, "sqeuclidean"), np.inf, None
    smallest = max(SMALLEST_CYCLE_SHARE**2 * squares.max(), 2 * STILL**2)
    for period in range(max(round(SHORTEST_CYCLE_SECONDS * rate), 2), int(len(places) / 2.2) + 1):
        window = np.full(steps := round(0.75 * period), 1 / steps)
        whole, half = (np.convolve(squares.diagonal(lag), window, "valid") for lag in (period, period // 2))
        half = np.minimum(half[: len(whole)], half[period - period // 2 :])
        misfit = np.where(half > smallest, np.sqrt(whole / (half + 1e-9)), np.inf)
        recurring = (misfit < CYCLE_MISFIT).sum()
        if recurring and recurring + steps + period > len(places) / 3 and misfit.min() < least:
            first = int(misfit.argmin()) + steps // 2
            least, cycle = misfit.min(), (first, first + period)
    return cycle
