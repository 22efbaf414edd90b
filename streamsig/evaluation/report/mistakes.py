"""The worst mistakes, each with a strip of stick figures."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from streamsig.evaluation.outcomes import ClipOutcome, StreamOutcome
from streamsig.pose.frame import NONE
from streamsig.pose.recording import Recording, Span
from streamsig.pose.stick_figure import stick_figure
from streamsig.pose.trust import trusted
from streamsig.training.matching import Detection

SHOWN = 12
POSES = 8
POSE_SIZE = 100
MAX_PEOPLE_DRAWN = 2


@dataclass(frozen=True)
class Mistake:
    place: str
    truth: str
    given: str
    confidence: float | None
    drawing: str
    """An SVG path in a box of `POSES` squares of `POSE_SIZE`."""


def clip_mistakes(outcomes: Sequence[ClipOutcome]) -> list[Mistake]:
    """The wrong labels of which the model was surest."""
    wrong = sorted((o for o in outcomes if not o.right), key=lambda outcome: -outcome.confidence)
    return [Mistake(o.clip.name, o.truth, o.given, o.confidence, _strip(o.clip)) for o in wrong[:SHOWN]]


def event_mistakes(outcomes: Sequence[StreamOutcome]) -> list[Mistake]:
    """The surest false events, then the longest actions during which there was no event at all."""
    false = [(o, event) for o in outcomes for event, hit in o.verdicts if not hit]
    false.sort(key=lambda pair: -pair[1].confidence)
    missed = [(o, span) for o in outcomes for row, span in enumerate(o.truth) if row not in o.hits]
    missed = [(o, span) for o, span in missed if not any(_shared(span, event) > 0 for event in o.found)]
    missed.sort(key=lambda pair: pair[1].start - pair[1].end)
    missed = missed[: max(SHOWN // 3, SHOWN - len(false))]
    return [
        *(_at(o, e, _truth_during(o, e), e.label, e.confidence) for o, e in false[: SHOWN - len(missed)]),
        *(_at(o, span, span.label, NONE, None) for o, span in missed),
    ]


def _shared(span: Span, event: Detection) -> float:
    return min(span.end, event.end) - max(span.start, event.start)


def _truth_during(outcome: StreamOutcome, event: Detection) -> str:
    during = [span for span in outcome.truth if _shared(span, event) > 0]
    return max(during, key=lambda span: _shared(span, event)).label if during else NONE


def _at(
    outcome: StreamOutcome, stretch: Span | Detection, truth: str, given: str, confidence: float | None
) -> Mistake:
    place = f"{outcome.stream.name}, {stretch.start:.1f} to {stretch.end:.1f} s"
    return Mistake(
        place, truth, given, confidence, _strip(outcome.stream.between(stretch.start, stretch.end))
    )


def _strip(clip: Recording) -> str:
    """Evenly spaced poses as the camera saw them, all at one scale."""
    if not len(clip.times):
        return ""
    rows = np.linspace(0, len(clip.times) - 1, POSES).round().astype(int)
    shown = clip.select(rows, clip.movers()[:MAX_PEOPLE_DRAWN])
    points = np.ma.masked_invalid(-trusted(shown.points, shown.confidence, clip.layout)[..., :2])
    points[..., 0] -= _middle(points[..., 0], axis=(1, 2))
    points[..., 1] -= _middle(points[..., 1], axis=None)
    reach = np.abs(points).filled(0).max()
    points = points.filled(np.nan) * 0.46 * POSE_SIZE / (reach or 1) + POSE_SIZE / 2
    points[..., 0] += POSE_SIZE * np.arange(POSES)[:, None, None]
    figure = stick_figure(clip.layout)
    ends = [line[:2] for line in figure.lines] + [(figure.head,) * 2] * (figure.head is not None)
    lines = points[:, :, np.array(ends, int).reshape(-1, 2)].reshape(-1, 4)
    return "".join("M{:.0f} {:.0f}L{:.0f} {:.0f}".format(*line) for line in lines if np.isfinite(line).all())


def _middle(values: np.ma.MaskedArray, axis: tuple[int, int] | None) -> np.ndarray:
    return (values.min(axis=axis, keepdims=True) + values.max(axis=axis, keepdims=True)) / 2
