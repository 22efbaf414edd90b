"""An evaluation as plain values: what `--json` prints, and what the terminal and the report put in words."""

from collections import Counter
from dataclasses import dataclass

from streamsig.evaluation.evaluate import Evaluation, FoldOutcome
from streamsig.evaluation.metrics import ClipScores, EventScores
from streamsig.training.forecast import Forecast

NAMES_IN_A_NOTE = 8


@dataclass(frozen=True)
class FoldSummary:
    name: str
    train: int
    test: int
    accuracy: float | None
    f1: float | None


@dataclass(frozen=True)
class Duplicate:
    test: str
    train: str


@dataclass(frozen=True)
class Summary:
    """docs/evaluation.md explains each field."""

    dataset: str
    model: str
    protocol: str | None
    clips: ClipScores | None
    events: EventScores | None
    live: dict[str, Forecast]
    untaught_share: float | None
    folds: list[FoldSummary]
    duplicates: list[Duplicate]
    without_duplicates: FoldSummary | None
    notes: list[str]


def summarize(evaluation: Evaluation, dataset: str, model: str, protocol: str | None) -> Summary:
    duplicates = [
        Duplicate(test.name, train.name) for fold in evaluation.folds for test, train in fold.twins.items()
    ]
    clean = _fold_summary("without duplicates", evaluation.without_twins()) if duplicates else None
    return Summary(
        dataset=dataset,
        model=model,
        protocol=protocol,
        clips=evaluation.clip_scores(),
        events=evaluation.event_scores(),
        live=evaluation.live(),
        untaught_share=evaluation.untaught_share(),
        folds=[_fold_summary(fold.fold.name, Evaluation([fold])) for fold in evaluation.folds],
        duplicates=duplicates,
        without_duplicates=clean,
        notes=[*([_duplicates_note(duplicates, clean)] if clean else []), *_unknown_labels_note(evaluation)],
    )


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def decimal(value: float | None, unit: str = "") -> str:
    return "-" if value is None else f"{value:.2f}{unit}"


def _fold_summary(name: str, evaluation: Evaluation) -> FoldSummary:
    clips, events = evaluation.clip_scores(), evaluation.event_scores()
    return FoldSummary(
        name=name,
        train=max(len(fold.fold.train) for fold in evaluation.folds),
        test=len(evaluation.clips) + len(evaluation.streams),
        accuracy=clips.accuracy if clips else None,
        f1=events.f1 if events and events.true else None,
    )


def _duplicates_note(duplicates: list[Duplicate], clean: FoldSummary) -> str:
    figures = [
        *([f"accuracy is {percent(clean.accuracy)}"] if clean.accuracy is not None else []),
        *([f"event F1 is {decimal(clean.f1)}"] if clean.f1 is not None else []),
    ]
    return (
        f"Duplicates across the split: the training side holds {len(duplicates)} of the "
        f"{len(duplicates) + clean.test} test recordings too, such as {duplicates[0].test} as "
        f"{duplicates[0].train}. Without them, {' and '.join(figures) or 'nothing is left to test'}."
    )


def _unknown_labels_note(evaluation: Evaluation) -> list[str]:
    unknown = Counter(
        label for fold in evaluation.folds for label in _true_labels(fold) if label not in fold.model_labels
    )
    if not unknown:
        return []
    names = [*sorted(unknown)[:NAMES_IN_A_NOTE], *(["..."] if len(unknown) > NAMES_IN_A_NOTE else [])]
    return [
        f"Labels that the model was not trained on count as mistakes, {unknown.total()} in all: "
        f"{', '.join(names)}."
    ]


def _true_labels(fold: FoldOutcome) -> list[str]:
    spans = [span for outcome in fold.streams for span in outcome.truth]
    return [outcome.truth for outcome in fold.clips] + [span.label for span in spans]
