"""The recent events, each with the poses around it, so that it can be corrected later."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

from streamsig.errors import StreamsigError
from streamsig.pose.frame import NONE, Frame
from streamsig.recognition.messages import Event

KEPT_EVENTS = 100
BEFORE, AFTER = 1.5, 1.0
"""Seconds around an event that its example holds, unless another event is there."""
HELD_SECONDS, LONGEST_SECONDS = 3.0, 15.0
Recent = Callable[[float | None, float | None], list[Frame]]


@dataclass(eq=False)
class Entry:
    key: int
    event: Event
    """Its `end`, once that has come."""
    offset: float
    """From the source's clock to the page's."""
    run: int
    """Counts the restarts of the source's clock."""
    frames: list[Frame] = field(default_factory=list)
    is_whole: bool = False
    corrected: tuple[str, object] | None = None
    """What it really was, and the change that said so."""

    @property
    def end(self) -> float:
        return math.inf if self.event.end is None else self.event.end


class EventHistory:
    def __init__(self, recent: Recent) -> None:
        self._recent, self._keys = recent, count()
        self._entries: deque[Entry] = deque(maxlen=KEPT_EVENTS)
        self._run = 0

    def add(self, event: Event, now: float) -> None:
        if event.type == "start":
            self._entries.append(Entry(next(self._keys), event, now - event.time, self._run))
        for entry in self._entries:
            if entry.event.id == event.id and entry.event.end is None:
                entry.event = event

    def advance(self, time: float) -> None:
        """Keep the poses of each event that is far enough past, before the session forgets them."""
        for entry in self._entries:
            if not entry.is_whole and time > min(entry.end + AFTER, entry.event.start + LONGEST_SECONDS):
                self._keep(entry)

    def restart(self) -> None:
        """Call it before the source changes."""
        for entry in self._entries:
            if not entry.is_whole:
                self._keep(entry)
        self._run += 1

    def entry(self, key: int) -> Entry:
        if (entry := next((entry for entry in self._entries if entry.key == key), None)) is None:
            raise StreamsigError(f"Only the last {KEPT_EVENTS} events can be corrected.")
        if entry.corrected:
            raise StreamsigError("That event has been corrected already. Undo that first.")
        return entry

    def example(self, entry: Entry) -> list[Frame]:
        """The poses of its people, without those of their events before and after it."""
        event = entry.event
        others = [other for other in self._gestures(entry.run) if other.event.person == event.person]
        start = max((other.end for other in others if other.end <= event.start), default=-math.inf)
        end = min((other.event.start for other in others if other.event.start >= entry.end), default=math.inf)
        frames = [frame for frame in entry.frames or self._around(entry) if start <= frame.time <= end]
        if sum(len(frame.points) > 0 for frame in frames) < 2:
            raise StreamsigError("The poses of that event are gone. Correct the next one.")
        return frames

    def is_acting(self, now: float) -> bool:
        """Whether an event is open, other than one that is being held. `now` is on the page's clock."""
        starts = (entry.event.start + entry.offset for entry in self._entries if entry.event.end is None)
        return any(now - start < HELD_SECONDS for start in starts)

    def recognized(self) -> Sequence[tuple[float, float]]:
        """When gestures were going on, on the source's present clock."""
        return [(entry.event.start, entry.end) for entry in self._gestures(self._run)]

    def forget(self, change: object) -> None:
        """A correction has been undone."""
        for entry in self._entries:
            if entry.corrected and entry.corrected[1] is change:
                entry.corrected = None

    def view(self) -> list[dict[str, Any]]:
        return [
            {
                "key": entry.key,
                "label": entry.event.label,
                "part": entry.event.part,
                "confidence": entry.event.confidence,
                "start": entry.event.start + entry.offset,
                "end": None if entry.event.end is None else entry.event.end + entry.offset,
                "corrected": entry.corrected and entry.corrected[0],
            }
            for entry in self._entries
        ]

    def _gestures(self, run: int) -> list[Entry]:
        """The entries that have not been called nothing."""
        return [e for e in self._entries if e.run == run and not (e.corrected and e.corrected[0] == NONE)]

    def _keep(self, entry: Entry) -> None:
        entry.frames, entry.is_whole = self._around(entry), True

    def _around(self, entry: Entry) -> list[Frame]:
        event = entry.event
        frames = self._recent(event.start - BEFORE, min(entry.end + AFTER, event.start + LONGEST_SECONDS))
        return [_of_people(frame, (event.person, event.partner)) for frame in frames]


def _of_people(frame: Frame, people: tuple[int | None, ...]) -> Frame:
    ids = frame.ids or ()
    rows = [row for row, person in enumerate(ids) if person in people]
    confidence = None if frame.confidence is None else frame.confidence[rows]
    return replace(
        frame, points=frame.points[rows], confidence=confidence, ids=tuple(ids[row] for row in rows)
    )
