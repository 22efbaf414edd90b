"""What the run loop tells its sinks."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import msgspec

from streamsig.recognition.messages import Event, Message, State

if TYPE_CHECKING:
    from streamsig.pose.frame import Frame


@dataclass(frozen=True, slots=True)
class Update:
    """News of one stream."""

    stream: str
    frame: Frame | None = None
    """What its recognizer was given, if anything."""
    persons: Sequence[int | None] = ()
    """Who is in each row of the frame; None for a row that was not used."""
    events: Sequence[Event] = ()
    state: State | None = None
    """Present at each step, with each event, and twice a second in any case."""
    gone: bool = False
    """The stream has ended or been forgotten."""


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


Sink = Callable[[Update | Stats], None]
"""Called by the run loop, which waits for it. One that can be slow goes inside a `Background`."""
