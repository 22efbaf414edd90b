"""What a model is likely to do live, from rehearsals that its networks did not learn from."""

from collections import Counter
from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from streamsig.pose.frame import NONE
from streamsig.training.calibration import Attempt
from streamsig.training.matching import Confusions, Detection, confusions
from streamsig.training.rehearsal.variation import mirror_order
from streamsig.training.targets import FOLDS, UNSURE
from streamsig.training.task import Task

ONE_SIDED = 0.6
"""A label is one-sided if this share of its motion is missing from its mirror image."""


class Forecast(TypedDict):
    found: float | None
    """The share of held-out performances that gave their event. None if no example could be held out."""
    confused_with: dict[str, float]
    """The share of them that gave each other label instead."""
    false_per_hour: float | None
    """Events in an hour of synthetic everyday motion and recorded `none`."""
    one_sided: bool


def forecasts(task: Task, attempts: Sequence[Attempt], joint_weights: np.ndarray) -> dict[str, Forecast]:
    counts = sum((confusions(a.truth, a.found, a.hits, a.rule) for a in attempts if a.truth), Confusions())
    idle = [attempt for attempt in attempts if not attempt.truth]
    false = Counter(event.label for attempt in idle for event in _false(task, attempt))
    hours = sum(len(attempt.episode.poses) for attempt in idle) / task.body.rate / 3600
    lopsided = abs(joint_weights - joint_weights[:, mirror_order(task.body)]).sum(axis=1) / 2

    def is_one_sided(index: int) -> bool:
        if task.body.part == "hand":
            return (
                bool(task.mirror_labels[index] < 0) and not task.config.label(task.labels[index]).either_hand
            )
        return bool(lopsided[index] > ONE_SIDED)

    return {
        label: forecast(
            label,
            counts if len(set(task.folds[task.targets == index] % FOLDS)) > 1 else Confusions(),
            false[label] / hours if hours else None,
            is_one_sided(index),
        )
        for index, label in enumerate(task.labels)
    }


def _false(task: Task, idle: Attempt) -> list[Detection]:
    """Random fingers now and then make the very sign that was taught, which a fidgeting person does not."""
    unsure = (idle.episode.targets == UNSURE) & task.body.is_hands
    return [event for event in idle.found if not unsure[round(event.decided * task.body.rate)]]


def forecast(label: str, counts: Confusions, false_per_hour: float | None, one_sided: bool) -> Forecast:
    given = Counter({other: times for (truth, other), times in counts.items() if truth == label})
    shares = {other: round(times / given.total(), 3) for other, times in given.most_common()}
    return Forecast(
        found=shares.get(label, 0.0) if shares else None,
        confused_with={other: share for other, share in shares.items() if other not in (label, NONE)},
        false_per_hour=None if false_per_hour is None else round(false_per_hour, 1),
        one_sided=one_sided,
    )


def whole_percent(share: float) -> str:
    """Rounded down, so that 100% means no mistake.

    >>> whole_percent(0.29), whole_percent(0.9975)
    ('29%', '99%')
    """
    return f"{int(round(100 * share, 2))}%"
