"""Live sources: cameras, videos, recordings, pose feeds and the synthetic performer, one to a module."""

import threading
from collections.abc import Generator, Hashable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from streamsig.pose.frame import Frame

Kind = Literal["feed", "camera", "replay"]
"""A feed's bad frames are skipped, and its silent streams forgotten. A replay never counts as silent."""


@dataclass(frozen=True, slots=True)
class Arrival:
    frame: Frame
    origin: Hashable
    """Who sent it: the source itself, or one of a feed's senders."""
    kind: Kind
    time: float
    """When it came, by `time.monotonic`."""
    dropped: int = 0
    """How many frames were skipped to get to it."""


@dataclass(frozen=True, slots=True)
class Refusal:
    """A message that could not be read."""

    reason: str
    dropped: int = 0


Batches = Generator[Sequence[Arrival | Refusal], None, None]


class Source(Protocol):
    """Making one opens nothing. `tests/capture/sources/test_contract.py` checks every kind."""

    @property
    def name(self) -> str:
        """No two sources of a session share one."""

    def read(self, stop: threading.Event) -> Batches:
        """Open the source and yield what arrives, at most one frame of each stream in a batch.

        It ends soon after `stop` is set, and releases all that it holds when it ends or is closed.
        """
