"""Staying in the present: when a frame is due, and when it is too late to be worth having."""

import math
import threading
import time

from streamsig.pose.clock import MAX_GAP, Clock, Tick

MAX_LAG = 0.5
"""Seconds by which a stream may fall behind before it skips to the present."""
WARY_LAG = 0.1
WARY_SECONDS = 2.0
"""For this long after a skip, `WARY_LAG` holds: overload then thins frames out and leaves no long holes."""
MAX_WAIT = 3.0
"""A longer gap in a recording is cut to this."""


class Patience:
    def __init__(self) -> None:
        self.wary_until = -math.inf

    def runs_out(self, lag: float, now: float) -> bool:
        if lag <= (WARY_LAG if now < self.wary_until else MAX_LAG):
            return False
        self.wary_until = now + WARY_SECONDS
        return True


class Pacer:
    """Lets a recording's frames through at `speed` times their own pace.

    When its reader is late it skips frames, or if it may not `skip`, carries on from where it is.
    """

    def __init__(self, speed: float = 1.0, *, skip: bool = True) -> None:
        self.due: float | None = None
        """When the latest frame was due, by `time.monotonic`."""
        self.dropped = 0
        self.cancelled = threading.Event()
        self._speed, self._skip = speed, skip
        self._clock, self._patience = Clock(), Patience()
        self._skip_until = -math.inf

    def wanted(self, frame_time: float) -> bool:
        """Wait until a frame is due. False if it is to be skipped."""
        now, step = time.monotonic(), self._step(frame_time)
        self.due = now if self.due is None or self._speed == math.inf else self.due + step / self._speed
        if self.due >= now:
            self._skip_until = -math.inf
            self.cancelled.wait(self.due - now)
            return True
        if self._skip_until == -math.inf:
            if not self._patience.runs_out(now - self.due, now):
                return True
            self._skip_until = now + MAX_GAP / 2 if self._skip else now
        if now < self._skip_until:
            self.dropped += 1
            return False
        self.due, self._skip_until = now, -math.inf  # even skipping does not catch up
        return True

    def drop(self, frames: int) -> None:
        self.dropped += frames

    def _step(self, frame_time: float) -> float:
        before = self._clock.now
        if self._clock.tick(frame_time) is Tick.SKIP or before is None:
            return 0.0
        return min(max(frame_time - before, 0.0), MAX_WAIT)
