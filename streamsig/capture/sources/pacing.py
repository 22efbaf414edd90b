"""Staying in the present: when a frame is due, and when it is too late to be worth having."""

import math
import threading
import time
from collections.abc import Hashable, Iterable

from streamsig.capture.sources import Arrival, Batches
from streamsig.pose.clock import MAX_GAP, Clock, Tick
from streamsig.pose.frame import Frame

MAX_LAG = 0.5
"""Seconds by which a stream may fall behind before it skips to the present."""
STRICT_LAG = 0.1
STRICT_SECONDS = 2.0
"""For this long after a skip, `STRICT_LAG` holds: overload then thins frames out and leaves no long holes."""
MAX_WAIT = 3.0
"""A longer gap in a recording is cut to this."""


class LagLimit:
    """`MAX_LAG`, or `STRICT_LAG` soon after that was exceeded."""

    def __init__(self) -> None:
        self.strict_until = -math.inf

    def is_exceeded(self, lag: float, now: float) -> bool:
        if lag <= (STRICT_LAG if now < self.strict_until else MAX_LAG):
            return False
        self.strict_until = now + STRICT_SECONDS
        return True


class Pacer:
    """Lets a recording's frames through at `speed` times their own pace.

    When its reader is late it skips frames, or if it may not `skip`, carries on from where it is.
    """

    def __init__(self, stop: threading.Event, speed: float = 1.0, skip: bool = True) -> None:
        self.due: float | None = None
        """When the latest frame was due, by `time.monotonic`."""
        self.dropped = 0
        self._stop, self._speed, self._skip = stop, speed, skip
        self._clock, self._limit = Clock(), LagLimit()
        self._skip_until = -math.inf

    def wanted(self, frame_time: float) -> bool:
        """Wait until a frame is due. False if it is to be skipped."""
        now, step = time.monotonic(), self._step(frame_time)
        self.due = now if self.due is None or self._speed == math.inf else self.due + step / self._speed
        if self.due >= now:
            self._skip_until = -math.inf
            self._stop.wait(self.due - now)
            return True
        if self._skip_until == -math.inf:
            if not self._limit.is_exceeded(now - self.due, now):
                return True
            self._skip_until = now + MAX_GAP / 2 if self._skip else now
        if now < self._skip_until:
            self.dropped += 1
            return False
        self.due, self._skip_until = now, -math.inf  # even skipping does not catch up
        return True

    def batches(self, origin: Hashable, wanted: Iterable[Frame]) -> Batches:
        """A source's batches, from frames that have each just been `wanted`."""
        for frame in wanted:
            if self._stop.is_set():
                return
            dropped, self.dropped = self.dropped, 0
            yield [Arrival(frame, origin, "replay", self.due or 0.0, dropped)]

    def _step(self, frame_time: float) -> float:
        before = self._clock.now
        if self._clock.tick(frame_time) is Tick.SKIP or before is None:
            return 0.0
        return min(max(frame_time - before, 0.0), MAX_WAIT)
