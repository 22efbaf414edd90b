"""Ways between rest and a take that begins or ends elsewhere, borrowed from the takes of other labels.

Whoever beats the air overhead first raises the arms, much as in a take of `lift`. A made-up way has another
style than the person's own, so only the borrowed one teaches that this much is not yet a `lift`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from streamsig.training.rehearsal.takes import Take
from streamsig.training.rehearsal.variation import ease, retimed

FAR = 0.5
"""Body radii. A pose needs a way if a joint is this far from its place at rest."""
NEAR, NEARLY_NEAREST = 0.45, 0.1
"""Shares of the distance from rest to the pose."""
FEWEST_STEPS = 4
TAKES_COMPARED, MOST_BEGINNINGS = 3, 60
"""The search for openers looks at so many takes a label, and at so many takes that they may lead into."""


def way_in(
    pose: np.ndarray, rest: np.ndarray, others: Sequence[Take], rate: float, rng: np.random.Generator
) -> np.ndarray | None:
    """The beginning of a take that passes through `pose` before it counts."""
    way = _leading_to(pose, rest, (_opening(take, rate) for take in others))
    return None if way is None else _bent_to(pose, way, rate, rng)


def way_out(
    pose: np.ndarray, rest: np.ndarray, others: Sequence[Take], rate: float, rng: np.random.Generator
) -> np.ndarray | None:
    """The end of a take that passes through `pose` late. A whole action, such as `stand_up`, is no way."""
    way = _leading_to(pose, rest, (take.poses[: round(take.wait(rate) / 2) : -1] for take in others))
    return None if way is None else _bent_to(pose, way, rate, rng)[::-1]


def with_openers_marked(takes: list[Take], rest: np.ndarray, rate: float) -> list[Take]:
    """Find the labels that lead from rest to where another's take begins in mid-motion."""
    by_label: dict[int, list[Take]] = {}
    for take in takes:
        if not take.held and len(mine := by_label.setdefault(take.label, [])) < TAKES_COMPARED:
            mine.append(take)
    begun = [take for mine in by_label.values() for take in mine if take.begins_in_motion][:MOST_BEGINNINGS]
    openers = {
        label
        for label, mine in by_label.items()
        for other in begun
        if other.label != label
        and _leading_to(other.poses[0], rest, (_opening(take, rate) for take in mine)) is not None
    }
    return [replace(take, opens_another=take.label in openers) for take in takes]


def _opening(take: Take, rate: float) -> np.ndarray:
    return take.poses[: round(take.wait(rate))]


def _leading_to(pose: np.ndarray, rest: np.ndarray, motions: Iterable[np.ndarray]) -> np.ndarray | None:
    """The first of the motions that comes from about `rest` and passes near `pose`, cut there."""
    if np.linalg.norm(pose - rest, axis=1)[:-1].max() < FAR:
        return None
    far = _distance(rest, pose)
    for motion in motions:
        if len(motion) > FEWEST_STEPS and _distance(motion[0], rest) < NEAR * far:
            distances = _distance(motion, pose)
            end = np.argmax(distances <= distances.min() + NEARLY_NEAREST * far)
            if FEWEST_STEPS <= end < len(motion) - 1 and distances[end] < NEAR * far:
                return motion[: end + 1]
    return None


def _bent_to(pose: np.ndarray, way: np.ndarray, rate: float, rng: np.random.Generator) -> np.ndarray:
    """At another pace, and ending right at `pose`."""
    way = retimed(way, rng, 0.2, 2 * rate)[0]
    bend = ease(np.linspace(0, 1, len(way)))[:, None, None] ** rng.uniform(1, 4)
    way[:, :-1] += bend * (pose - way[-1])[:-1]
    return way


def _distance(poses: np.ndarray, pose: np.ndarray) -> np.ndarray:
    return np.linalg.norm((poses - pose)[..., :-1, :], axis=(-2, -1))
