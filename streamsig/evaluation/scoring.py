"""Scoring a model, or a config under a protocol."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

from streamsig.errors import StreamsigError
from streamsig.evaluation.duplicates import find_duplicates
from streamsig.evaluation.folds import Fold
from streamsig.evaluation.metrics import (
    ClipScores,
    EventScores,
    clip_scores,
    event_confusions,
    event_scores,
    events_per_action,
)
from streamsig.evaluation.outcomes import (
    Classifier,
    ClipOutcome,
    StreamOutcome,
    classify,
    replay,
    replay_take,
)
from streamsig.evaluation.protocols import Protocol, examples
from streamsig.pose.frame import NONE
from streamsig.pose.recording import Recording
from streamsig.progress import Progress, between, divided, reported, silent
from streamsig.recognition.model import Model
from streamsig.training.config import Config
from streamsig.training.datasets.dataset import Dataset
from streamsig.training.forecast import Forecast, forecast
from streamsig.training.matching import Rule
from streamsig.training.task import RunOptions
from streamsig.training.train import train, train_clips


@dataclass(frozen=True, eq=False)
class FoldOutcome:
    fold: Fold
    model_labels: tuple[str, ...]
    clips: Sequence[ClipOutcome]
    streams: Sequence[StreamOutcome] = ()
    untaught: Sequence[StreamOutcome] = ()
    duplicates: dict[Recording, Recording] = field(default_factory=dict)
    """Test recordings that the training side holds too."""
    takes: Sequence[StreamOutcome] = ()
    """The trimmed takes, each streamed on its own."""
    forecasts: dict[str, Forecast] = field(default_factory=dict)
    """What the model's training expected."""

    def without_duplicates(self) -> "FoldOutcome":
        clips = [outcome for outcome in self.clips if outcome.clip not in self.duplicates]
        streams = [outcome for outcome in self.streams if outcome.stream not in self.duplicates]
        return replace(self, clips=clips, streams=streams, duplicates={})


@dataclass(frozen=True, eq=False)
class Evaluation:
    folds: Sequence[FoldOutcome]

    @property
    def clips(self) -> list[ClipOutcome]:
        return [outcome for fold in self.folds for outcome in fold.clips]

    @property
    def streams(self) -> list[StreamOutcome]:
        return [outcome for fold in self.folds for outcome in fold.streams]

    def clip_scores(self) -> ClipScores | None:
        return clip_scores([fold.clips for fold in self.folds]) if self.clips else None

    def event_scores(self) -> EventScores | None:
        return event_scores(self.streams) if self.streams else None

    def live(self) -> dict[str, Forecast]:
        """Each label's hits and confusions on the test side, and the false events that its models expect."""
        counts = event_confusions(
            [outcome for fold in self.folds for outcome in (*fold.streams, *fold.takes)]
        )
        result = {}
        for label in sorted({truth for truth, _ in counts} - {NONE}):
            known = [fold.forecasts[label] for fold in self.folds if label in fold.forecasts]
            rates = [rate for each in known if (rate := each["false_per_hour"]) is not None]
            one_sided = any(each["one_sided"] for each in known)
            result[label] = forecast(label, counts, fmean(rates) if rates else None, one_sided)
        return result

    def untaught_share(self) -> float | None:
        return events_per_action([outcome for fold in self.folds for outcome in fold.untaught])

    def without_duplicates(self) -> "Evaluation":
        return Evaluation([fold.without_duplicates() for fold in self.folds])


def score_model(
    model: Model, dataset: Dataset, rule: Rule | None, sensitivity: float = 0.5, progress: Progress = silent
) -> Evaluation:
    """Score a trained model on the whole of a data set."""
    if not (test := examples(dataset, rule)):
        raise StreamsigError(
            f"{dataset.name} holds no action to score as a clip. Leave out --clips to count false events."
        )
    return Evaluation([score_fold(model, Fold("all", (), test), rule, sensitivity, progress)])


def cross_validate(
    dataset: Dataset,
    protocol: Protocol,
    config: Config,
    run: RunOptions | None = None,
    sensitivity: float = 0.5,
) -> Evaluation:
    """Train on each fold's training side, and score its test side."""
    folds, run, outcomes = protocol.folds(dataset), run or RunOptions(), []
    for fold, progress in zip(folds, divided(run.progress, len(folds)), strict=True):
        model = train_fold(
            fold, config, replace(run, progress=between(progress, 0, 0.8)), protocol.rule is not None
        )
        outcomes.append(score_fold(model, fold, protocol.rule, sensitivity, between(progress, 0.8, 1)))
    return Evaluation(outcomes)


def train_fold(fold: Fold, config: Config, run: RunOptions, live: bool = True) -> Classifier:
    """A whole model, or only its clip read-out."""
    try:
        return train(fold.train, config, **vars(run)) if live else train_clips(fold.train, config, run)
    except StreamsigError as error:
        raise StreamsigError(f"With {fold.name} held out: {error}") from None


def score_fold(
    model: Classifier, fold: Fold, rule: Rule | None, sensitivity: float = 0.5, progress: Progress = silent
) -> FoldOutcome:
    """Takes go through the clip read-out. With a rule, they and all streams go through a recognizer."""
    takes = [recording for recording in fold.test if not recording.is_stream]
    outcome = FoldOutcome(
        fold, model.labels, classify(model, takes), duplicates=find_duplicates(fold.train, fold.test)
    )
    if isinstance(model, Model) and rule is not None:
        replays = {
            each: replay(model, each, rule, sensitivity)
            if each.is_stream
            else replay_take(model, each, sensitivity)
            for each in reported([*fold.test, *fold.untaught], "Replaying", progress)
        }
        outcome = replace(
            outcome,
            streams=[replays[each] for each in fold.test if each.is_stream],
            untaught=[replays[each] for each in fold.untaught],
            takes=[replays[each] for each in takes],
            forecasts=model.trained_on.get("live", {}),
        )
    progress("Scoring", 1.0)
    return outcome
