"""What a session tells its sinks."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import msgspec

from streamsig.recognition.messages import Event, Message, State

if TYPE_CHECKING:
    from streamsig.pose.frame import Frame


@dataclass(frozen=True, slots=True)
class Update:
    """A frame of one stream and the messages that it caused; or messages alone."""

    stream: str
    """Empty in an update that holds `stats`."""
    frame: Frame | None = None
    persons: Sequence[int | None] = ()
    """Our number for the person in each row of the frame; None for a row that was not used."""
    events: Sequence[Event] = ()
    state: State | None = None
    """Present at each step, with each event, and twice a second in any case."""
    gone: bool = False
    """The stream has ended or been forgotten."""
    labels: Sequence[str] = ()
    """Those of the model that made the messages."""
    recording: bool = False
    """Whether a take is being recorded."""
    arrived: float | None = None
    """When the frame came, by `time.monotonic`."""
    stats: Stats | None = None
    """Present once a second."""

    @property
    def messages(self) -> list[Event | State | Stats]:
        """Events come before the state that shows them."""
        return [*self.events, *(message for message in (self.state, self.stats) if message)]

    @property
    def poses(self) -> Frame | None:
        """The frame without its picture, labels or unused rows, and with our person numbers as ids."""
        if (frame := self.frame) is None:
            return None
        people = {row: person for row, person in enumerate(self.persons) if person is not None}
        rows, ids = list(people), tuple(people.values())
        confidence = None if frame.confidence is None else frame.confidence[rows]
        return type(frame)(frame.time, frame.layout, frame.points[rows], confidence, ids, stream=self.stream)


class Lag(msgspec.Struct, frozen=True):
    """Seconds from a frame's arrival to its result, over the last second's frames."""

    p50: float = 0.0
    p95: float = 0.0
    p99: float = 0.0
    max: float = 0.0


class StreamStats(msgspec.Struct, frozen=True):
    fps: float
    lag: Lag
    frames: int
    dropped: int
    people: int


class Stats(Message, frozen=True, kw_only=True):
    """How the whole process is doing. Counts are since it started."""

    type: Literal["stats"] = "stats"
    sent: float | None = None
    fps: float
    lag: Lag
    frames: int
    dropped: int
    refused: int
    streams: dict[str, StreamStats]
