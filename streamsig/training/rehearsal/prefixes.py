"""Labels whose takes begin as others do, so that their events must wait until they part."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from streamsig.pose.body import Body
from streamsig.training.rehearsal.movements import Movement
from streamsig.training.rehearsal.similarity import Similarity

COMPARED_TAKES, MOST_LABELS = 3, 60
LONGER = 1.4
"""A take goes on from another only if it is this many times as long."""
FAR = 0.5
"""A take begins away from rest if a joint is this many body radii from its place there."""
NEAR = 0.45
"""A take passes a pose if it comes within this share of the pose's distance from rest."""
TRANSITION_END = 0.7
"""The phase up to which a take can be a transition into another."""
PARTING = 0.3
"""The phase that two takes need to part after their shared prefix."""


@dataclass(frozen=True, eq=False)
class Prefixes:
    shared: np.ndarray
    """(labels,): the phase up to which a label's takes could be something else that was taught."""
    continued: np.ndarray
    """(labels,) bool: whether the whole of a label is the beginning of another, as a throw is of two."""


def shared_prefixes(body: Body, movements: Sequence[Movement], labels: int, rest: np.ndarray) -> Prefixes:
    motions = [movement for movement in movements if movement.annotation == "take" and not movement.held]
    groups = [[take for take in motions if take.label == label][:COMPARED_TAKES] for label in range(labels)]
    groups = [takes for takes in groups if takes][:MOST_LABELS]
    shared, continued = np.zeros(labels), np.zeros(labels, bool)
    for takes in groups:
        label, similarity = takes[0].label, Similarity(body, takes, rest)
        for others in (others for others in groups if others is not takes):
            leads = [_leads_to(take, other.poses[0], rest) for take in takes for other in others]
            if lead := np.quantile(leads, 0.75):
                shared[label] = max(shared[label], lead + PARTING)
            if prefix := np.median([_prefix_phase(takes, similarity, other) for other in others]):
                continued[label] = True
                shared[others[0].label] = max(shared[others[0].label], prefix + PARTING / 2)
    return Prefixes(shared, continued)


def _leads_to(take: Movement, beginning: np.ndarray, rest: np.ndarray) -> float:
    """The phase up to which a take is the transition from rest to where another begins; else 0."""
    away = np.linalg.norm((beginning - rest)[:-1], axis=1)
    near = NEAR * np.linalg.norm(away)
    if away.max() < FAR or np.linalg.norm((take.poses[0] - rest)[:-1]) > near:
        return 0.0
    distances = np.linalg.norm((take.poses[take.phases < TRANSITION_END] - beginning)[:, :-1], axis=(1, 2))
    return float(take.phases[np.argmax(distances <= distances.min() + near / 4)]) * (distances.min() < near)


def _prefix_phase(takes: list[Movement], similarity: Similarity, other: Movement) -> float:
    """The phase up to which a longer take is one of these; else 0."""
    steps = np.median([len(take.poses) for take in takes])
    if len(other.poses) < LONGER * steps:
        return 0.0
    _, firsts, lengths = similarity.matches(other.poses)
    ends = (firsts + lengths)[firsts < steps / 4]
    return float(other.phases[int(np.median(ends)) - 1]) if len(ends) else 0.0
