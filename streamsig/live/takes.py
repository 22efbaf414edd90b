"""Keeping poses: the last minute of a stream, and takes while they are recorded."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace

from streamsig.live.updates import Update
from streamsig.pose.clock import Clock, Tick
from streamsig.pose.frame import Frame

RECENT_SECONDS = 60.0
MAX_RECENT_FRAMES = 15_000


def from_time_zero(frames: Sequence[Frame]) -> list[Frame]:
    return [replace(frame, time=round(frame.time - frames[0].time, 6)) for frame in frames]


class Take:
    """A take that is being recorded. Its `frames` grow until it is finished or abandoned."""

    def __init__(self) -> None:
        self.frames: list[Frame] = []
        self.is_open = True
        self.is_cut_short = False
        """Whether the source has paused, changed or had its clock jump. `frames` end there."""

    def finish(self) -> list[Frame]:
        """Its poses, with times from 0."""
        self.is_open = False
        return from_time_zero(self.frames.copy())

    def abandon(self) -> None:
        self.is_open = False


class History:
    """The recent poses and the open takes of one stream: the first, and when that has gone, the next."""

    def __init__(self) -> None:
        self.frames: deque[Frame] = deque(maxlen=MAX_RECENT_FRAMES)
        self.takes: list[Take] = []
        self._stream: str | None = None
        self._clock = Clock()

    def add(self, update: Update) -> None:
        if self._stream not in (None, update.stream):
            return
        if update.gone:
            self._stream, self._clock = None, Clock()
        if (frame := update.poses) is None or (tick := self._clock.tick(frame.time)) is Tick.SKIP:
            return
        is_new, self._stream = self._stream is None, update.stream
        if is_new or frame.time < self.frames[-1].time:
            self.frames.clear()
        self.frames.append(frame)
        while frame.time - self.frames[0].time > RECENT_SECONDS:
            self.frames.popleft()
        self.takes = [take for take in self.takes if take.is_open]
        for take in self.takes:
            take.is_cut_short |= bool(take.frames) and (is_new or tick is Tick.BREAK)
            if not take.is_cut_short:
                take.frames.append(frame)
