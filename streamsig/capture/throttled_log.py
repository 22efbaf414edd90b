"""Warnings about things that can go wrong a thousand times a second."""

import logging
import time
from collections.abc import Callable

from streamsig.capture.names import printable

log = logging.getLogger("streamsig")
PERIOD_SECONDS = 10.0
LINES_A_PERIOD = 5
MAX_LENGTH = 500


class ThrottledLog:
    """Logs a few different warnings in each period, and counts them all."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.count = 0
        self._clock, self._period_end = clock, clock() + PERIOD_SECONDS
        self._logged: set[str] = set()

    def warn(self, warning: str) -> None:
        self.count += 1
        if self._clock() > self._period_end:
            self._logged, self._period_end = set(), self._clock() + PERIOD_SECONDS
        if len(self._logged) < LINES_A_PERIOD and warning not in self._logged:
            self._logged.add(warning)
            so_far = f" ({self.count} so far)" if self.count > LINES_A_PERIOD else ""
            log.warning("%s%s", printable(warning[:MAX_LENGTH]), so_far)
