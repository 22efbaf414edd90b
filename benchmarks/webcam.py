"""The webcam and talking protocols: teach from three takes at a webcam, then count hits and false events."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from benchmarks.recordings import slides
from streamsig.evaluation.folds import Fold
from streamsig.evaluation.outcomes import StreamOutcome, replay
from streamsig.pose.recording import Recording, Span
from streamsig.recognition.model import Model
from streamsig.training.matching import During, match

RULE = During(1.0)
LEFT_OUT = {"swipe_up", "swipe_down", "point", "pinch", "spread"}
"""Gestures of the fingers, and those that some people make with one and the same movement of the arm."""
FEWEST_SPANS, TAKES, MARGIN = 8, 3, 0.5


def folds() -> list[Fold]:
    """One for each group of `slides`. Its streams hold the takes too, and labels that are not taught."""
    streams = [stream for stream in slides() if not LEFT_OUT & {span.label for span in stream.spans}]
    groups = sorted({stream.subject for stream in streams}, key=int)
    return [
        fold_of(f"group {group}", [stream for stream in streams if stream.subject == group])
        for group in groups
    ]


def fold_of(name: str, streams: Sequence[Recording], margin: float = MARGIN) -> Fold:
    counts = Counter(span.label for stream in streams for span in stream.spans if span.label != "invalid")
    wanted = {label: TAKES for label, count in counts.items() if count >= FEWEST_SPANS}
    takes, test = [], []
    for stream in streams:
        spans = []
        for span in stream.spans:
            if wanted.get(span.label):
                wanted[span.label] -= 1
                takes.append(_take(stream, span, margin))
                span = replace(span, label="invalid")
            spans.append(span if span.label in wanted else replace(span, label="invalid"))
        test.append(replace(stream, spans=tuple(spans)))
    return Fold(name, takes, test)


def mislabelled_folds(wrong: int) -> list[Fold]:
    """As `folds`, but `wrong` takes of the second label are further performances of the first."""

    def spoilt(fold: Fold) -> Fold:
        first, second, *_ = dict.fromkeys(take.label for take in fold.train)
        slips = [
            replace(_take(stream, span, MARGIN), label=second)
            for stream in fold.test
            for span in stream.spans
            if span.label == first
        ][:wrong]
        takes = [slips.pop() if slips and take.label == second else take for take in fold.train]
        return replace(fold, train=takes)

    return list(map(spoilt, folds()))


def outcomes(model: Model, fold: Fold, sensitivity: float = 0.5) -> list[StreamOutcome]:
    return [_without_ignored(replay(model, stream, RULE, sensitivity)) for stream in fold.test]


def events_a_minute(model: Model, streams: Sequence[Recording], sensitivity: float = 0.5) -> float:
    events = sum(len(replay(model, stream, RULE, sensitivity).found) for stream in streams)
    return 60 * events / sum(stream.duration for stream in streams)


def _take(stream: Recording, span: Span, margin: float) -> Recording:
    return replace(stream.between(span.start - margin, span.end + margin), label=span.label, spans=None)


def _without_ignored(outcome: StreamOutcome) -> StreamOutcome:
    """Without the `invalid` spans, and the events that fall on them and hit nothing else."""

    def is_on(span: Span, time: float) -> bool:
        return span.start <= time <= span.end + RULE.seconds

    ignored = [span for span in outcome.truth if span.label == "invalid"]
    truth = [span for span in outcome.truth if span.label != "invalid"]
    found = [e for e, hit in outcome.verdicts if hit or not any(is_on(span, e.decided) for span in ignored)]
    return StreamOutcome(outcome.stream, RULE, truth, found, match(truth, found, RULE))
