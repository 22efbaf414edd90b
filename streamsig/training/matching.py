"""Pairing the events that were found with those that really happened."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from streamsig.pose.frame import NONE
from streamsig.pose.parts import PartName
from streamsig.pose.recording import Span

_ROUNDING = 1e-9
Confusions = Counter[tuple[str, str]]
"""How often each (true label, given label) occurs."""


@dataclass(frozen=True, slots=True)
class Detection:
    """One `start` message and its `end`, in seconds on the recording's clock."""

    start: float
    end: float
    label: str
    decided: float
    """When the `start` message was sent."""
    confidence: float = 1.0
    person: int | None = None
    """The column in the recording, as in `Span`."""
    part: PartName | None = None


@dataclass(frozen=True)
class Overlap:
    """A hit shares at least `iou` of the time that it and the true event cover together."""

    iou: float = 0.5

    def __str__(self) -> str:
        return f"IoU {self.iou:g}"

    def origin(self, span: Span) -> float:
        """The moment from which delay is counted."""
        return span.start

    def place(self, found: Detection) -> float:
        return found.start

    def reach(self, span: Span) -> tuple[float, float]:
        """The earliest and latest `place` that a hit can have."""
        return span.end - (span.end - span.start) / self.iou, span.end

    def margin(self, span: Span, found: Detection) -> float:
        """By how much it is a hit; negative if it is none."""
        shared = min(span.end, found.end) - max(span.start, found.start)
        covered = max(span.end, found.end) - min(span.start, found.start)
        return (shared / covered if covered else 1.0) - self.iou


@dataclass(frozen=True)
class Instant:
    """A hit's `start` message is sent within `seconds` of the middle of the true event."""

    seconds: float

    def __str__(self) -> str:
        return f"start within {self.seconds:g} s"

    def origin(self, span: Span) -> float:
        return (span.start + span.end) / 2

    def place(self, found: Detection) -> float:
        return found.decided

    def reach(self, span: Span) -> tuple[float, float]:
        return self.origin(span) - self.seconds, self.origin(span) + self.seconds

    def margin(self, span: Span, found: Detection) -> float:
        return self.seconds - abs(found.decided - self.origin(span))


@dataclass(frozen=True)
class During:
    """A hit's `start` message is sent during the true event, or up to `seconds` after it."""

    seconds: float

    def __str__(self) -> str:
        return f"start during the action or up to {self.seconds:g} s after it"

    def origin(self, span: Span) -> float:
        return span.end

    def place(self, found: Detection) -> float:
        return found.decided

    def reach(self, span: Span) -> tuple[float, float]:
        return span.start, span.end + self.seconds

    def margin(self, span: Span, found: Detection) -> float:
        return span.end + self.seconds - found.decided


Rule = Overlap | Instant | During


def match(
    truth: Sequence[Span], found: Sequence[Detection], rule: Rule, *, any_label: bool = False
) -> dict[int, int]:
    """For each true event that was hit, by index, the detection that hit it. The best fits pair up first.

    >>> waves = [Detection(0.2, 1.1, "wave", decided=0.4), Detection(0.0, 1.0, "wave", decided=0.3)]
    >>> match([Span(0, 1, "wave"), Span(5, 6, "clap")], waves, Overlap(0.5))
    {0: 1}
    """
    order = sorted(range(len(found)), key=lambda index: rule.place(found[index]))
    places = [rule.place(found[index]) for index in order]
    candidates = []
    for row, span in enumerate(truth):
        first, last = rule.reach(span)
        for index in order[bisect_left(places, first - _ROUNDING) : bisect_right(places, last + _ROUNDING)]:
            event = found[index]
            same_person = span.person is None or event.person in (None, span.person)
            same_part = None in (span.part, event.part) or span.part == event.part
            if same_person and same_part and (any_label or event.label == span.label):
                candidates.append((-rule.margin(span, event), row, index))
    hits: dict[int, int] = {}
    taken = set()
    for shortfall, row, index in sorted(candidates):
        if shortfall <= _ROUNDING and row not in hits and index not in taken:
            hits[row] = index
            taken.add(index)
    return hits


def pairings(
    truth: Sequence[Span], found: Sequence[Detection], hits: dict[int, int], rule: Rule
) -> list[tuple[Span | None, Detection | None]]:
    """Hits, then events at the right time with another label. What is left over is paired with None."""
    missed = [span for row, span in enumerate(truth) if row not in hits]
    false = [found[index] for index in sorted(set(range(len(found))) - set(hits.values()))]
    mixed_up = match(missed, false, rule, any_label=True)
    return [
        *((truth[row], found[index]) for row, index in hits.items()),
        *((span, false[mixed_up[row]] if row in mixed_up else None) for row, span in enumerate(missed)),
        *((None, false[index]) for index in sorted(set(range(len(false))) - set(mixed_up.values()))),
    ]


def confusions(
    truth: Sequence[Span], found: Sequence[Detection], hits: dict[int, int], rule: Rule
) -> Confusions:
    """The labels of the `pairings`, with `none` for a side that is missing."""
    pairs = pairings(truth, found, hits, rule)
    return Confusions((span.label if span else NONE, event.label if event else NONE) for span, event in pairs)


def f1_score(hits: int, true: int, found: int) -> float:
    """The harmonic mean of precision and recall; 0 when there is nothing to count."""
    return 2 * hits / max(true + found, 1)


def shared_spans(spans: Sequence[Span]) -> tuple[Span, ...]:
    """The events of a pair: what both partners are labelled with at the same time is one event."""
    merged: list[Span] = []
    for span in sorted(spans, key=lambda span: span.start):
        if merged and merged[-1].label == span.label and span.start <= merged[-1].end:
            merged[-1] = replace(merged[-1], end=max(span.end, merged[-1].end))
        else:
            merged.append(replace(span, person=None))
    return tuple(merged)
