"""A summary's figures as text, for the terminal and the report alike."""

from collections.abc import Sequence
from dataclasses import dataclass

from streamsig.evaluation.metrics import ClipScores, EventScores, LabelScores
from streamsig.evaluation.summary import Summary, decimal, percent
from streamsig.training.forecast import Forecast


@dataclass(frozen=True)
class Figure:
    name: str
    value: str
    detail: str


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


def subtitle(summary: Summary) -> str:
    return f"{summary.model}, protocol {summary.protocol}" if summary.protocol else summary.model


def clip_figures(summary: Summary, scores: ClipScores) -> list[Figure]:
    folds = sum(fold.accuracy is not None for fold in summary.folds)
    mean = f"mean of {folds} folds; " if folds > 1 else ""
    return [
        Figure("Accuracy", percent(scores.accuracy), f"{mean}{scores.right} of {scores.clips} clips right"),
        _calibration(scores.calibration_error),
    ]


def event_figures(summary: Summary, scores: EventScores) -> list[Figure]:
    false = Figure(
        "False events", str(scores.found - scores.hits), f"{decimal(scores.false_per_minute)} a minute"
    )
    if not scores.true:
        return [Figure("False events at rest", false.value, false.detail)]
    figures = [
        Figure("Event F1", decimal(scores.f1), scores.rule),
        Figure("Recall", percent(scores.recall), f"{scores.hits} of {scores.true} actions found"),
        Figure("Precision", percent(scores.precision), f"{scores.hits} of {scores.found} events right"),
        false,
        Figure("Median delay", decimal(scores.median_delay, " s"), "until the start message"),
        _calibration(scores.calibration_error),
    ]
    if summary.untaught_share is not None:
        figures.append(Figure("Untaught", percent(summary.untaught_share), "events for each untaught action"))
    return figures


def label_table(labels: Sequence[LabelScores]) -> Table:
    rows = [
        (s.label, str(s.true), str(s.found), percent(s.recall), percent(s.precision), decimal(s.f1))
        for s in labels
    ]
    return Table(("Label", "True", "Given", "Recall", "Precision", "F1"), rows)


def live_table(live: dict[str, Forecast]) -> Table:
    rows = [
        (
            label,
            percent(each["found"]),
            ", ".join(f"{other} {share:.0%}" for other, share in list(each["confused_with"].items())[:2])
            or "-",
            "-" if each["false_per_hour"] is None else f"{each['false_per_hour']:.0f}",
        )
        for label, each in live.items()
    ]
    return Table(("Label", "Found live", "Taken for", "Expected false an hour"), rows)


def fold_table(summary: Summary) -> Table:
    columns = {
        "Held out": [fold.name for fold in summary.folds],
        "Train": [str(fold.train) for fold in summary.folds],
        "Test": [str(fold.test) for fold in summary.folds],
    }
    if summary.clips:
        columns["Accuracy"] = [percent(fold.accuracy) for fold in summary.folds]
    if summary.events and summary.events.true:
        columns["Event F1"] = [decimal(fold.f1) for fold in summary.folds]
    return Table(list(columns), list(zip(*columns.values(), strict=True)))


def _calibration(error: float | None) -> Figure:
    return Figure("Calibration error", decimal(error), "0 if confidence is exact")
