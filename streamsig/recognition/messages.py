"""What a recognizer says: events, and the state between them."""

import os
from typing import Any, Literal

import msgspec

from streamsig.pose.parts import PartName

VERSION = 1
RUN = os.urandom(4).hex()

Reason = Literal["finished", "left", "silent", "stopped", "lost"]


class Message(msgspec.Struct, frozen=True, kw_only=True):
    v: int = VERSION
    run: str = RUN
    seq: int = 0

    def message(self) -> dict[str, Any]:
        """The JSON object of this message, without the fields that do not apply to it."""
        return {name: value for name, value in msgspec.to_builtins(self).items() if value is not None}


class Event(Message, frozen=True, kw_only=True):
    """The start or the end of one action. Times are on the source's clock, except `sent`."""

    type: Literal["start", "end"]
    id: int
    stream: str
    person: int
    partner: int | None = None
    part: PartName | None = None
    time: float
    sent: float | None = None
    label: str
    confidence: float
    start: float
    end: float | None = None
    reason: Reason | None = None
    count: int | None = None
    """On an `end`: the label's completed repetitions in the running set."""
    range: float | None = None
    """On an `end`: how far the movement went, as a share of what was taught."""


class PersonState(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What one person, or one `part` of them, is doing. `id` and `start` are those of the open event."""

    person: int
    partner: int | None = None
    part: PartName | None = None
    label: str
    id: int | None
    start: float | None = None
    scores: dict[str, float]
    progress: dict[str, float] = msgspec.field(default_factory=dict)
    """By label: how far through the movement the person is, from 0 to 1."""
    counts: dict[str, int] = msgspec.field(default_factory=dict)
    """By label: the completed repetitions in the running set."""


class State(Message, frozen=True, kw_only=True):
    type: Literal["state"] = "state"
    stream: str
    time: float
    sent: float | None = None
    people: list[PersonState]
