"""Figures that sum up outcomes. Shares run from 0 to 1, and one that has nothing to count is None."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from streamsig.evaluation.outcomes import ClipOutcome, StreamOutcome
from streamsig.pose.frame import NONE
from streamsig.training.matching import Confusions, confusions, f1_score

CALIBRATION_BINS = 10


@dataclass(frozen=True)
class Tally:
    true: int
    found: int
    hits: int
    precision: float | None
    recall: float | None
    f1: float


@dataclass(frozen=True)
class LabelScores(Tally):
    label: str


@dataclass(frozen=True)
class ClipScores:
    clips: int
    right: int
    accuracy: float
    """The mean over folds, as papers give it."""
    calibration_error: float | None
    labels: list[LabelScores]


@dataclass(frozen=True)
class EventScores(Tally):
    rule: str
    median_delay: float | None
    """Seconds."""
    false_per_minute: float | None
    calibration_error: float | None
    labels: list[LabelScores]


def clip_scores(folds: Sequence[Sequence[ClipOutcome]]) -> ClipScores:
    outcomes = [outcome for fold in folds for outcome in fold]
    return ClipScores(
        clips=len(outcomes),
        right=sum(outcome.right for outcome in outcomes),
        accuracy=float(np.mean([np.mean([outcome.right for outcome in fold]) for fold in folds if fold])),
        calibration_error=calibration_error([(outcome.confidence, outcome.right) for outcome in outcomes]),
        labels=_label_scores(clip_confusions(outcomes)),
    )


def event_scores(outcomes: Sequence[StreamOutcome]) -> EventScores:
    """Counts are pooled over all streams."""
    true, found = sum(len(o.truth) for o in outcomes), sum(len(o.found) for o in outcomes)
    delays = [delay for outcome in outcomes for delay in outcome.delays]
    hits = len(delays)
    return EventScores(
        *_tally(true, found, hits),
        rule=str(outcomes[0].rule),
        median_delay=float(np.median(delays)) if delays else None,
        false_per_minute=_share(found - hits, sum(outcome.stream.duration for outcome in outcomes) / 60),
        calibration_error=calibration_error([(e.confidence, hit) for o in outcomes for e, hit in o.verdicts]),
        labels=_label_scores(event_confusions(outcomes)),
    )


def events_per_action(outcomes: Sequence[StreamOutcome]) -> float | None:
    """For streams of actions that were never taught, where every event is a false one."""
    return _share(sum(len(o.found) for o in outcomes), sum(len(o.truth) for o in outcomes))


def calibration_error(verdicts: Sequence[tuple[float, bool]]) -> float | None:
    """The mean gap between confidence and the share that is right, over ten bins of confidence.

    >>> calibration_error([(0.75, True), (0.75, False)])
    0.25
    """
    if not verdicts:
        return None
    confidence, right = np.array(verdicts, float).T
    bins = np.minimum(confidence * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, confidence - right)).sum() / len(verdicts))


def clip_confusions(outcomes: Sequence[ClipOutcome]) -> Confusions:
    return Counter((outcome.truth, outcome.given) for outcome in outcomes)


def event_confusions(outcomes: Sequence[StreamOutcome]) -> Confusions:
    return sum((confusions(o.truth, o.found, o.hits, o.rule) for o in outcomes), Counter())


def _label_scores(confusions: Confusions) -> list[LabelScores]:
    true: Counter[str] = Counter()
    found: Counter[str] = Counter()
    for (truth, given), times in confusions.items():
        true[truth] += times
        found[given] += times
    return [
        LabelScores(*_tally(true[label], found[label], confusions[label, label]), label)
        for label in sorted({*true, *found} - {NONE})
    ]


def _tally(true: int, found: int, hits: int) -> tuple[int, int, int, float | None, float | None, float]:
    return true, found, hits, _share(hits, found), _share(hits, true), f1_score(hits, true, found)


def _share(part: float, whole: float) -> float | None:
    return part / whole if whole else None
