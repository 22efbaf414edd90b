"""What an evaluation gives its caller. `evaluate --json` prints the same fields."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from os import PathLike
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np

from streamsig.evaluation import report, wording
from streamsig.evaluation.metrics import ClipScores, EventScores
from streamsig.evaluation.scoring import Evaluation
from streamsig.training.forecast import Forecast

NAMES_IN_A_NOTE = 8


@dataclass(frozen=True)
class FoldScores:
    name: str
    train: int
    test: int
    accuracy: float | None
    f1: float | None

    @classmethod
    def of(cls, name: str, evaluation: Evaluation) -> Self:
        clips, events = evaluation.clip_scores(), evaluation.event_scores()
        return cls(
            name=name,
            train=max(len(fold.fold.train) for fold in evaluation.folds),
            test=len(evaluation.clips) + len(evaluation.streams),
            accuracy=clips.accuracy if clips else None,
            f1=events.f1 if events and events.true else None,
        )


@dataclass(frozen=True)
class Duplicate:
    test: str
    train: str


@dataclass(frozen=True, eq=False)
class Result:
    """The figures of one model or config. docs/evaluation.md explains each field."""

    dataset: str
    model: str
    protocol: str | None
    live: dict[str, Forecast]
    untaught_share: float | None
    folds: list[FoldScores]
    duplicates: list[Duplicate]
    without_duplicates: FoldScores | None
    notes: list[str]
    clips: ClipScores | None
    events: EventScores | None
    outcomes: Evaluation = field(repr=False)
    """The recordings of each fold, and what the model made of them."""

    @classmethod
    def of(cls, outcomes: Evaluation, dataset: str, model: str, protocol: str | None) -> Self:
        pairs = [Duplicate(a.name, b.name) for fold in outcomes.folds for a, b in fold.duplicates.items()]
        clean = FoldScores.of("without duplicates", outcomes.without_duplicates()) if pairs else None
        return cls(
            dataset=dataset,
            model=model,
            protocol=protocol,
            live=outcomes.live(),
            untaught_share=outcomes.untaught_share(),
            folds=[FoldScores.of(fold.fold.name, Evaluation([fold])) for fold in outcomes.folds],
            duplicates=pairs,
            without_duplicates=clean,
            notes=[*([_duplicates_note(pairs, clean)] if clean else []), *_unknown_labels_note(outcomes)],
            clips=outcomes.clip_scores(),
            events=outcomes.event_scores(),
            outcomes=outcomes,
        )

    def __repr__(self) -> str:
        figures = ", ".join(f"{it.name.lower()} {it.value}" for it in wording.figures(self))
        return f"<{self.dataset}, {wording.subtitle(self)}: {figures}>"

    @property
    def plots(self) -> dict[str, report.Plot]:
        """`clip_confusion` if there are clips; `event_confusion` and `timeline` if there are events."""
        return report.plots(self)

    def to_dict(self) -> dict[str, Any]:
        """Plain values for JSON. Each plot is the text of an SVG file."""
        values = {it.name: getattr(self, it.name) for it in fields(self) if it.repr}
        plots = {name: plot.svg for name, plot in self.plots.items()}
        return msgspec.to_builtins(
            values | {"plots": plots}, enc_hook=lambda value: np.asarray(value).tolist()
        )

    def write_report(self, path: str | PathLike[str]) -> None:
        """One HTML page that needs no other file."""
        report.write_report(Path(path), [self])


class Comparison(tuple[Result, ...]):
    """The results of several configs on the same folds, in the order in which the configs were given."""

    def write_report(self, path: str | PathLike[str]) -> None:
        """One HTML page with all of them side by side, and then each in full."""
        report.write_report(Path(path), self)


def _duplicates_note(duplicates: Sequence[Duplicate], clean: FoldScores) -> str:
    figures = [
        *([f"accuracy is {wording.percent(clean.accuracy)}"] if clean.accuracy is not None else []),
        *([f"event F1 is {wording.decimal(clean.f1)}"] if clean.f1 is not None else []),
    ]
    return (
        f"Duplicates across the split: the training side holds {len(duplicates)} of the "
        f"{len(duplicates) + clean.test} test recordings too, such as {duplicates[0].test} as "
        f"{duplicates[0].train}. Without them, {' and '.join(figures) or 'nothing is left to test'}."
    )


def _unknown_labels_note(evaluation: Evaluation) -> list[str]:
    unknown = Counter(
        label
        for fold in evaluation.folds
        for label in [o.truth for o in fold.clips] + [span.label for o in fold.streams for span in o.truth]
        if label not in fold.model_labels
    )
    if not unknown:
        return []
    names = [*sorted(unknown)[:NAMES_IN_A_NOTE], *(["..."] if len(unknown) > NAMES_IN_A_NOTE else [])]
    return [
        f"Labels that the model was not trained on count as mistakes, {unknown.total()} in all: "
        f"{', '.join(names)}."
    ]
