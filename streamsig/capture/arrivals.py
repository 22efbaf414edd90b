"""What live sources deliver. An `origin` is any value that stands for one sender, camera or file."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Literal

from streamsig.pose.frame import Frame

Kind = Literal["feed", "camera", "replay"]


@dataclass(frozen=True, slots=True)
class Arrival:
    frame: Frame
    origin: Hashable
    kind: Kind
    time: float
    """When it came, by `time.monotonic`."""
    dropped: int = 0
    """How many frames were skipped to get to it."""


@dataclass(frozen=True, slots=True)
class Refusal:
    """A bad message."""

    complaint: str
    dropped: int = 0


@dataclass(frozen=True, slots=True)
class Ending:
    """A camera or a replay has no more frames."""

    origin: Hashable


Delivery = Arrival | Refusal | Ending
