"""Figures that sum up outcomes. Shares run from 0 to 1, and one that has nothing to count is None."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from streamsig.evaluation.outcomes import ClipOutcome, StreamOutcome
from streamsig.pose.frame import NONE
from streamsig.pose.parts import PartName
from streamsig.training.matching import Confusions, confusions, f1_score, pairings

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


@dataclass(frozen=True, eq=False)
class Confusion:
    labels: list[str]
    """In order, with `none` last."""
    counts: np.ndarray
    """(labels, labels): a row for each true label, and a column for each given one."""


@dataclass(frozen=True)
class ClipPrediction:
    file: str
    truth: str
    label: str
    confidence: float
    scores: dict[str, float]
    """The probability of each of the model's labels."""


@dataclass(frozen=True)
class EventPrediction:
    """An event, or with the `label` none, an action that was missed. A false event has the `truth` none."""

    file: str
    truth: str
    label: str
    start: float
    end: float
    person: int | None
    part: PartName | None
    confidence: float | None = None
    time: float | None = None
    """That of the `start` message."""


@dataclass(frozen=True)
class ClipScores:
    clips: int
    right: int
    accuracy: float
    """The mean over folds, as papers give it."""
    calibration_error: float | None
    labels: list[LabelScores] = field(repr=False)
    confusion: Confusion = field(repr=False)
    predictions: list[ClipPrediction] = field(repr=False)


@dataclass(frozen=True)
class EventScores(Tally):
    rule: str
    median_delay: float | None
    """Seconds."""
    false_per_minute: float | None
    calibration_error: float | None
    labels: list[LabelScores] = field(repr=False)
    confusion: Confusion = field(repr=False)
    predictions: list[EventPrediction] = field(repr=False)


def clip_scores(folds: Sequence[Sequence[ClipOutcome]]) -> ClipScores:
    outcomes = [outcome for fold in folds for outcome in fold]
    confusion = _confusion(Counter((outcome.truth, outcome.given) for outcome in outcomes))
    return ClipScores(
        clips=len(outcomes),
        right=sum(outcome.right for outcome in outcomes),
        accuracy=float(np.mean([np.mean([outcome.right for outcome in fold]) for fold in folds if fold])),
        calibration_error=calibration_error([(outcome.confidence, outcome.right) for outcome in outcomes]),
        labels=_label_scores(confusion),
        confusion=confusion,
        predictions=[ClipPrediction(o.clip.name, o.truth, o.given, o.confidence, o.scores) for o in outcomes],
    )


def event_scores(outcomes: Sequence[StreamOutcome]) -> EventScores:
    """Counts are pooled over all streams."""
    true, found = sum(len(o.truth) for o in outcomes), sum(len(o.found) for o in outcomes)
    delays = [delay for outcome in outcomes for delay in outcome.delays]
    hits, confusion = len(delays), _confusion(event_confusions(outcomes))
    return EventScores(
        *_tally(true, found, hits),
        rule=str(outcomes[0].rule),
        median_delay=float(np.median(delays)) if delays else None,
        false_per_minute=_share(found - hits, sum(outcome.stream.duration for outcome in outcomes) / 60),
        calibration_error=calibration_error([(e.confidence, hit) for o in outcomes for e, hit in o.verdicts]),
        labels=_label_scores(confusion),
        confusion=confusion,
        predictions=[prediction for outcome in outcomes for prediction in _event_predictions(outcome)],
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


def event_confusions(outcomes: Sequence[StreamOutcome]) -> Confusions:
    return sum((confusions(o.truth, o.found, o.hits, o.rule) for o in outcomes), Counter())


def _event_predictions(outcome: StreamOutcome) -> list[EventPrediction]:
    rows, file = [], outcome.stream.name
    for span, event in pairings(outcome.truth, outcome.found, outcome.hits, outcome.rule):
        if event:
            place = (event.start, event.end, event.person, event.part)
            truth = span.label if span else NONE
            rows.append(EventPrediction(file, truth, event.label, *place, event.confidence, event.decided))
        elif span:
            rows.append(EventPrediction(file, span.label, NONE, span.start, span.end, span.person, span.part))
    return sorted(rows, key=lambda row: row.start)


def _confusion(counts: Confusions) -> Confusion:
    labels = sorted({label for pair in counts for label in pair}, key=lambda label: (label == NONE, label))
    matrix, place = np.zeros((len(labels), len(labels)), int), {label: i for i, label in enumerate(labels)}
    for (truth, given), times in counts.items():
        matrix[place[truth], place[given]] = times
    return Confusion(labels, matrix)


def _label_scores(confusion: Confusion) -> list[LabelScores]:
    counts = confusion.counts
    tallies = np.column_stack([counts.sum(axis=1), counts.sum(axis=0), counts.diagonal()]).tolist()
    rows = zip(confusion.labels, tallies, strict=True)
    return [LabelScores(*_tally(*tally), label) for label, tally in rows if label != NONE]


def _tally(true: int, found: int, hits: int) -> tuple[int, int, int, float | None, float | None, float]:
    return true, found, hits, _share(hits, found), _share(hits, true), f1_score(hits, true, found)


def _share(part: float, whole: float) -> float | None:
    return part / whole if whole else None
