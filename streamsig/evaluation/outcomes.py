"""What a model makes of labelled clips and streams."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np

from streamsig.errors import StreamsigError
from streamsig.pose.frame import NONE, Frame
from streamsig.pose.recording import Recording, Span
from streamsig.recognition.model import Model
from streamsig.recognition.recognizer import Recognizer
from streamsig.training.matching import Detection, During, Rule, match, shared_spans

REST_SECONDS, REST_FPS = 1.5, 10


class Classifier(Protocol):
    @property
    def labels(self) -> tuple[str, ...]: ...

    def probabilities(self, clips: Sequence[Recording]) -> np.ndarray: ...


@dataclass(frozen=True, eq=False)
class ClipOutcome:
    clip: Recording
    given: str
    confidence: float
    scores: dict[str, float] = field(default_factory=dict)

    @property
    def truth(self) -> str:
        return str(self.clip.label)

    @property
    def right(self) -> bool:
        return self.given == self.truth


@dataclass(frozen=True, eq=False)
class StreamOutcome:
    stream: Recording
    rule: Rule
    truth: Sequence[Span]
    found: Sequence[Detection]
    hits: dict[int, int]
    """From an index in `truth` to one in `found`."""

    @property
    def delays(self) -> list[float]:
        """Seconds from each true event that was hit to its `start` message."""
        return [self.found[hit].decided - self.rule.origin(self.truth[row]) for row, hit in self.hits.items()]

    @property
    def verdicts(self) -> list[tuple[Detection, bool]]:
        """Each detection, and whether it is a hit."""
        hits = set(self.hits.values())
        return [(event, index in hits) for index, event in enumerate(self.found)]


def classify(model: Classifier, clips: Sequence[Recording]) -> list[ClipOutcome]:
    """Label trimmed clips, as `predict` does."""
    rows = model.probabilities(clips).tolist() if clips else []
    return [
        ClipOutcome(
            clip, model.labels[row.index(max(row))], max(row), dict(zip(model.labels, row, strict=True))
        )
        for clip, row in zip(clips, rows, strict=True)
    ]


def replay(model: Model, stream: Recording, rule: Rule, sensitivity: float = 0.5) -> StreamOutcome:
    """Push a labelled stream through a recognizer, as `detect` does, and match its events."""
    try:
        found = _detections(Recognizer(model, sensitivity=sensitivity), stream)
    except StreamsigError as error:
        raise StreamsigError(f"{stream.name}: {error}") from None
    spans = [span for span in stream.spans or () if span.label != NONE]
    truth = shared_spans(spans) if model.people > 1 else spans
    return StreamOutcome(stream, rule, truth, found, match(truth, found, rule))


def replay_take(model: Model, take: Recording, sensitivity: float = 0.5) -> StreamOutcome:
    """Stream a take with its first and last frame held around it. A hit starts before that is over."""
    seen = np.flatnonzero(take.present.any(axis=1))
    take = take.select(slice(seen[0], seen[-1] + 1)) if len(seen) else take
    rest, start, end = np.arange(1, REST_SECONDS * REST_FPS + 1) / REST_FPS, take.times[0], take.times[-1]
    stream = replace(
        take.select(np.pad(np.arange(len(take.times)), len(rest), "edge")),
        times=np.concatenate([start - rest[::-1], take.times, end + rest]),
        label=None,
        spans=(Span(start - REST_SECONDS, end, str(take.label)),),
    )
    return replay(model, stream, During(REST_SECONDS), sensitivity)


def _detections(recognizer: Recognizer, stream: Recording) -> list[Detection]:
    columns: dict[int | None, int] = {}

    def frames() -> Iterator[Frame]:
        for frame in stream.frames():
            yield frame
            columns.update(zip(recognizer.persons, map(int, frame.ids or ()), strict=True))

    events = list(recognizer.detect(frames()))
    ends = {event.id: event.end for event in events if event.end is not None}
    return [
        Detection(
            event.start,
            ends[event.id],
            event.label,
            event.time,
            event.confidence,
            columns[event.person],
            event.part,
        )
        for event in events
        if event.type == "start"
    ]
