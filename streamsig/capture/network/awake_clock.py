"""Measuring a peer's silence."""

import time

MAX_STEP = 0.25


class AwakeClock:
    """A clock that runs only while it is looked at often.

    A process that was suspended, or busy, finds its sockets empty for a moment when it comes back. That
    says nothing about its peers.
    """

    def __init__(self) -> None:
        self._seconds, self._looked = 0.0, time.monotonic()

    def now(self) -> float:
        earlier, self._looked = self._looked, time.monotonic()
        self._seconds += min(self._looked - earlier, MAX_STEP)
        return self._seconds
