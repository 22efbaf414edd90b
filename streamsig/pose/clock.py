"""Making sense of a source's timestamps."""

from enum import Enum, auto

MAX_GAP = 0.7
"""Seconds without a pose after which motion is no longer bridged."""
MAX_PAUSE = 60.0
"""A longer step forward may be one corrupt timestamp, so the next frame must confirm it."""


class Tick(Enum):
    NEXT = auto()
    """The frame continues the stream."""
    SKIP = auto()
    """The frame is a repeat, is late or has a stray time."""
    BREAK = auto()
    """The frame is good, but what came before it no longer joins up."""


class Clock:
    """Judges each timestamp against those before it."""

    def __init__(self) -> None:
        self.now: float | None = None
        self._stray: float | None = None

    def tick(self, time: float) -> Tick:
        stray, self._stray = self._stray, None
        if self.now is None or 0 < time - self.now <= MAX_GAP:
            tick = Tick.NEXT
        elif -MAX_GAP <= time - self.now <= 0:
            return Tick.SKIP
        elif 0 < time - self.now <= MAX_PAUSE or (stray is not None and time > stray):
            tick = Tick.BREAK
        else:
            self._stray = time
            return Tick.SKIP
        self.now = time
        return tick
