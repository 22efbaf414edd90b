"""Laying out what happened in each stream against what was recognized."""

from collections.abc import Sequence
from dataclasses import dataclass

from streamsig.evaluation.outcomes import StreamOutcome
from streamsig.pose.recording import Span
from streamsig.training.matching import Detection

MAX_ROWS = 300
ROW_SECONDS = (10, 15, 20, 30, 60)
GOLDEN_ANGLE = 137.5


@dataclass(frozen=True)
class Bar:
    event: Span | Detection
    hit: bool


@dataclass(frozen=True)
class Row:
    """A stretch of one stream. Times are on its clock."""

    name: str
    start: float
    end: float
    truth: list[Bar]
    found: list[Bar]

    @property
    def mistakes(self) -> int:
        return sum(not bar.hit for bar in self.truth + self.found)


@dataclass(frozen=True)
class Timelines:
    seconds: int
    """The width of a row."""
    hues: dict[str, int]
    rows: list[Row]
    left_out: int


def timelines(outcomes: Sequence[StreamOutcome]) -> Timelines:
    """Rows in which anything happens. Where there are too many, those with the most mistakes."""
    labels = sorted({event.label for o in outcomes for events in (o.truth, o.found) for event in events})
    hues = {label: round(210 + GOLDEN_ANGLE * index) % 360 for index, label in enumerate(labels)}
    longest = max((outcome.stream.duration for outcome in outcomes), default=0)
    seconds = next((seconds for seconds in ROW_SECONDS if seconds >= longest), ROW_SECONDS[-1])
    rows = [row for outcome in outcomes for row in _rows(outcome, seconds)]
    worst = sorted(range(len(rows)), key=lambda index: -rows[index].mistakes)[:MAX_ROWS]
    return Timelines(seconds, hues, [rows[index] for index in sorted(worst)], len(rows) - len(worst))


def _rows(outcome: StreamOutcome, seconds: int) -> list[Row]:
    first, last = float(outcome.stream.times[0]), float(outcome.stream.times[-1])
    rows: dict[int, Row] = {}

    def touched_by(event: Span | Detection) -> list[Row]:
        low, high = (
            int((min(max(time, first), last) - first) // seconds) for time in (event.start, event.end)
        )
        starts = {number: first + number * seconds for number in range(low, min(high + 1, low + MAX_ROWS))}
        return [
            rows.setdefault(number, Row(outcome.stream.name, start, min(start + seconds, last), [], []))
            for number, start in starts.items()
        ]

    for index, span in enumerate(outcome.truth):
        for row in touched_by(span):
            row.truth.append(Bar(span, index in outcome.hits))
    for event, hit in outcome.verdicts:
        for row in touched_by(event):
            row.found.append(Bar(event, hit))
    return [rows[number] for number in sorted(rows)]
