"""A result's figures as text, for the terminal and the report alike."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from streamsig.evaluation.metrics import LabelScores
    from streamsig.evaluation.result import Result
    from streamsig.training.forecast import Forecast

MOST_FOLDS_SHOWN = 20


@dataclass(frozen=True)
class Figure:
    name: str
    value: str
    detail: str = ""
    score: float | None = None
    """The value as a number that is higher where it is better."""


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    best: Sequence[tuple[int, int]] = ()
    """The row and the column of each cell that beats another in its row, and is beaten by none."""


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def decimal(value: float | None, unit: str = "") -> str:
    return "-" if value is None else f"{value:.2f}{unit}"


def subtitle(*results: Result) -> str:
    models, protocol = ", ".join(result.model for result in results), results[0].protocol
    return f"{models}, protocol {protocol}" if protocol else models


def notes(results: Sequence[Result]) -> list[str]:
    """Those that hold for only some of the results begin with the name of theirs."""
    shared = [note for note in results[0].notes if all(note in result.notes for result in results)]
    return shared + [f"{it.model}: {note}" for it in results for note in it.notes if note not in shared]


def figures(result: Result) -> list[Figure]:
    return clip_figures(result) + event_figures(result)


def clip_figures(result: Result) -> list[Figure]:
    if not (it := result.clips):
        return []
    folds = sum(fold.accuracy is not None for fold in result.folds)
    mean = f"mean of {folds} folds; " if folds > 1 else ""
    return [
        _share("Accuracy", it.accuracy, f"{mean}{it.right} of {it.clips} clips right"),
        _cost("Calibration error", it.calibration_error, "0 if a clip's confidence is exact"),
    ]


def event_figures(result: Result) -> list[Figure]:
    if not (it := result.events):
        return []
    name, false = "False events" if it.true else "False events at rest", it.found - it.hits
    false_events = Figure(name, str(false), f"{decimal(it.false_per_minute)} a minute", -false)
    if not it.true:
        return [false_events]
    figures = [
        Figure("Event F1", decimal(it.f1), it.rule, it.f1),
        _share("Recall", it.recall, f"{it.hits} of {it.true} actions found"),
        _share("Precision", it.precision, f"{it.hits} of {it.found} events right"),
        false_events,
        _cost("Median delay", it.median_delay, "until the start message", " s"),
        _cost("Event calibration", it.calibration_error, "0 if an event's confidence is exact"),
    ]
    if (share := result.untaught_share) is not None:
        figures.append(Figure("Untaught", percent(share), "events for each untaught action", -share))
    return figures


def comparison_tables(results: Sequence[Result]) -> list[Table]:
    """The figures, each label's and each fold's, with a column for each result."""
    columns = {
        "": [figures(it) for it in results],
        "F1 on clips": [_label_f1(it.clips.labels) for it in results if it.clips],
        "F1 on events": [_label_f1(it.events.labels) for it in results if it.events],
        "Found live": [[_share(label, own["found"]) for label, own in it.live.items()] for it in results],
        "Expected false an hour": [
            [_cost(label, own["false_per_hour"]) for label, own in it.live.items()] for it in results
        ],
    }
    if 1 < len(results[0].folds) <= MOST_FOLDS_SHOWN:
        columns["Accuracy by fold"] = [
            [_share(fold.name, fold.accuracy) for fold in it.folds] for it in results
        ]
        columns["Event F1 by fold"] = [[_f1(fold.name, fold.f1) for fold in it.folds] for it in results]
    names = [result.model.removeprefix("config ") for result in results]
    tables = [_side_by_side([title, *names], each) for title, each in columns.items()]
    return [table for table in tables if table.rows]


def _side_by_side(header: list[str], columns: Sequence[Sequence[Figure]]) -> Table:
    by_name = [{figure.name: figure for figure in column} for column in columns]
    rows, best = list[list[str]](), []
    for name in dict.fromkeys(name for column in by_name for name in column):
        cells = [column.get(name, Figure(name, "-")) for column in by_name]
        if top := max(
            (cell for cell in cells if cell.score is not None), key=lambda it: it.score or 0, default=None
        ):
            winners = [(len(rows), place) for place, cell in enumerate(cells, 1) if cell.value == top.value]
            best += winners if len(winners) < len(cells) else []
            rows.append([name, *(cell.value for cell in cells)])
    return Table(header, rows, best)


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


def fold_table(result: Result) -> Table:
    columns = {
        "Held out": [fold.name for fold in result.folds],
        "Train": [str(fold.train) for fold in result.folds],
        "Test": [str(fold.test) for fold in result.folds],
    }
    if result.clips:
        columns["Accuracy"] = [percent(fold.accuracy) for fold in result.folds]
    if result.events and result.events.true:
        columns["Event F1"] = [decimal(fold.f1) for fold in result.folds]
    return Table(list(columns), list(zip(*columns.values(), strict=True)))


def _share(name: str, share: float | None, detail: str = "") -> Figure:
    return Figure(name, percent(share), detail, share)


def _cost(name: str, value: float | None, detail: str = "", unit: str = "") -> Figure:
    return Figure(name, decimal(value, unit), detail, None if value is None else -value)


def _f1(name: str, f1: float | None) -> Figure:
    return Figure(name, decimal(f1), score=f1)


def _label_f1(labels: Sequence[LabelScores]) -> list[Figure]:
    return [_f1(scores.label, scores.f1) for scores in labels]
