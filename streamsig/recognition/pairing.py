"""Choosing who interacts with whom, for a model of two people."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np

Pair = tuple[int, ...]
LOYALTY = 0.7
"""The distance within a pair that exists already counts this much."""


def nearest_pairs(people: Mapping[int, np.ndarray], is_busy: Mapping[Pair, bool]) -> list[Pair]:
    """Pair the nearest of these (joints, dims), the left one first.

    `is_busy` has the pairs so far, and whether each has an open event. Such a pair is not split.
    """
    places = {
        person: np.nanmean(points, axis=0) for person, points in people.items() if not np.isnan(points).all()
    }
    bound = {person: pair for pair, busy in is_busy.items() if busy for person in pair}

    def distance(pair: Pair) -> float:
        return float(np.linalg.norm(places[pair[0]] - places[pair[1]])) * (LOYALTY if pair in is_busy else 1)

    ordered = sorted(places, key=lambda person: places[person][0])
    candidates = [pair[::-1] if pair[::-1] in is_busy else pair for pair in combinations(ordered, 2)]
    pairs: list[Pair] = []
    free = set(places)
    for pair in sorted(candidates, key=distance):
        if free.issuperset(pair) and all(bound.get(person, pair) == pair for person in pair):
            pairs.append(pair)
            free.difference_update(pair)
    return pairs


def is_broken_up(old: Pair, pairs: list[Pair]) -> bool:
    """Whether one of a pair has another partner now."""
    return old not in pairs and any(person in pair for pair in pairs for person in old)
