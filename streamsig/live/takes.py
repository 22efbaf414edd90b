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


class OpenTake:
    """A take that is being recorded. Its `frames` grow until it is finished or abandoned."""

    def __init__(self) -> None:
        self.frames: list[Frame] = []
        self.is_open = True
        self.has_gap = False
        """Whether the source paused or its clock jumped. `frames` then holds only what came afterwards."""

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
        self.takes: list[OpenTake] = []
        self._stream: str | None = None
        self._clock = Clock()

    def add(self, update: Update) -> None:
        if self._stream is None and update.frame:
            self._stream, self._clock = update.stream, Clock()
            self.frames.clear()
            self._restart_takes()
        if update.stream != self._stream:
            return
        if update.gone:
            self._stream = None
        if (frame := update.poses) is None or (tick := self._clock.tick(frame.time)) is Tick.SKIP:
            return
        if tick is Tick.BREAK:
            self._restart_takes()
        while self.frames and not 0 < frame.time - self.frames[0].time <= RECENT_SECONDS:
            self.frames.popleft()
        while self.frames and self.frames[-1].time >= frame.time:  # the clock was set back
            self.frames.pop()
        self.frames.append(frame)
        self.takes = [take for take in self.takes if take.is_open]
        for take in self.takes:
            take.frames.append(frame)

    def _restart_takes(self) -> None:
        for take in self.takes:
            if take.is_open and take.frames:
                take.frames, take.has_gap = [], True
