"""Where a session's results go, one sink to a module."""

from typing import Protocol

from streamsig.live.updates import Update


class Sink(Protocol):
    """`tests/live/sinks/test_contract.py` checks every kind. One that can be slow is a `BackgroundSink`."""

    def send(self, update: Update) -> None:
        """Take the next update. Calls never overlap, and recognition waits for each."""

    def close(self) -> None:
        """Finish what is pending and release everything. A second call does nothing."""
        return
