"""From the weights that a method reports to rankings that are the same for every method."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from streamsig.pose.body import Body
from streamsig.recognition.importance import Importance
from streamsig.recognition.model import Model

Group = tuple[int, ...]
Scores = dict[Group, float]
Span = tuple[float, float]
BEST_FOR_DERIVING = 40
"""Larger groups are put together from this many of the best smaller ones."""


class Ranking(NamedTuple):
    """The groups of one size, best first. A score of 1 is the mean of the groups that were weighed."""

    moving: bool
    size: int
    groups: list[tuple[Group, float]]
    derived: bool
    """Whether the model has no features of this size, so that other sizes speak for it."""

    @property
    def aspect(self) -> str:
        return "motion" if self.moving else "pose"

    @property
    def kind(self) -> str:
        return {1: "joints", 2: "pairs", 3: "triples"}.get(self.size, f"groups of {self.size}")


@dataclass(frozen=True)
class Explanation:
    label: str
    body: Body
    """The joints that the rankings number."""
    rankings: list[Ranking]
    spans: dict[Span, float]
    """From a start and an end, as shares of the clip, to a score; longest first. Their mean is 1."""


def explain(model: Model, top: int = 3) -> list[Explanation]:
    """Each label, by the clip read-out of its part on the model's fullest set of joints."""
    explanations: dict[str, Explanation] = {}
    for variant in model.variants:
        if set(model.labels_of(variant)) <= explanations.keys():
            continue
        families = [family for family in variant.clip.importance(variant.body) if family.weight.size]
        for index, label in enumerate(model.labels_of(variant)):
            own = [family for family in families if family.weight[index].any()]
            rankings = [
                ranking._replace(groups=ranking.groups[:top])
                for moving in (False, True)
                for ranking in _rankings(own, index, moving, variant.body.points)
            ]
            explanations[label] = Explanation(label, variant.body, rankings, _spans(own, index))
    return [explanations[label] for label in model.labels]


def _rankings(families: Sequence[Importance], label: int, moving: bool, points: int) -> Iterator[Ranking]:
    weights = _mean_by_key(
        (tuple(sorted(group)), score)
        for family in families
        if family.moving == moving and len(family.groups) > 1
        for group, score in zip(
            family.groups.tolist(), _relative(family.weight[label].mean(axis=0)), strict=True
        )
    )
    by_size: dict[int, Scores] = defaultdict(dict)
    for group, score in weights.items():
        by_size[len(group)][group] = score
    known = set(by_size)
    for size in sorted(known | {*range(1, min(3, points) + 1)}) if known else ():
        if size not in known:
            by_size[size] = _joints(weights) if size == 1 else _grown(by_size[size - 1], by_size[1])
        best = sorted(by_size[size].items(), key=lambda item: -item[1])
        yield Ranking(moving, size, best, derived=size not in known)


def _joints(groups: Scores) -> Scores:
    """Each joint gets the mean of the groups that hold it."""
    return _mean_by_key(((joint,), score) for group, score in groups.items() for joint in group)


def _grown(smaller: Scores, joints: Scores) -> Scores:
    """Groups of one more joint. Each gets the mean of the groups within it, of which an unknown one is 1."""
    best = sorted(smaller, key=smaller.__getitem__)[-BEST_FOR_DERIVING:]
    groups = {tuple(sorted(group + joint)) for group in best for joint in joints if joint[0] not in group}
    return {
        group: sum(smaller.get(part, 1.0) for part in combinations(group, len(group) - 1)) / len(group)
        for group in sorted(groups)
    }


def _spans(families: Sequence[Importance], label: int) -> dict[Span, float]:
    """From the features of intervals; from those of single frames only if there are no others."""
    lasting = [family for family in families if (family.spans[:, 1] > family.spans[:, 0]).any()]
    scores = _mean_by_key(
        ((start, end), score)
        for family in lasting or families
        for (start, end), score in zip(
            family.spans.round(3).tolist(), _relative(family.weight[label].mean(axis=1)), strict=True
        )
    )
    order = sorted(scores, key=lambda span: (round(span[0] - span[1], 2), span[0]))
    return (
        dict(zip(order, _relative(np.array([scores[span] for span in order])), strict=True)) if order else {}
    )


def _relative(weights: np.ndarray) -> list[float]:
    return (weights / weights.mean()).tolist()


def _mean_by_key(items: Iterator[tuple[tuple, float]]) -> dict[tuple, float]:
    values = defaultdict(list)
    for key, value in items:
        values[key].append(value)
    return {key: sum(scores) / len(scores) for key, scores in values.items()}
