"""Keeping slow work, such as writing to a disk or a pipe, away from recognition."""

import errno
import logging
import queue
import threading
import time
from typing import Generic, TypeVar

from streamsig.capture.throttled_log import ThrottledLog
from streamsig.errors import StreamsigError, is_closed_pipe
from streamsig.live.updates import Update

log = logging.getLogger("streamsig")
Item = TypeVar("Item")


class BackgroundSink(Generic[Item]):
    """A subclass's `select` calls `put`, and its `write` gets those items in a thread of their own.

    With `limit` items waiting, further ones are dropped and reported. If writing fails, the sink is given up,
    the session goes on, and `close` raises the failure.
    """

    limit = 50_000
    stuck_seconds = 0.3
    """In a `hurry`, `close` leaves the thread `stuck` once nothing has been written for this long."""

    def __init__(self, name: str) -> None:
        self.name, self.hurry, self.stuck = name, False, False
        self._error: Exception | None = None
        self._closed, self._progressed = False, 0.0
        self._waiting: queue.SimpleQueue[Item | None] = queue.SimpleQueue()
        self._losses = ThrottledLog()
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)
        self._thread.start()

    def select(self, update: Update) -> None:
        """Queue what is to be written of an update."""

    def write(self, item: Item) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        """Called in the thread after the last item, and after a failure."""

    def send(self, update: Update) -> None:
        if isinstance(self._error, BrokenPipeError):  # a reader such as `head` has had enough
            raise self._error
        self.select(update)

    def put(self, item: Item, *, vital: bool = False, size: int = 1) -> None:
        """Never waits. A `vital` item gets room that others cannot fill; `size` is in the unit of `limit`."""
        if self._error:
            return
        if self._waiting.qsize() * size < self.limit * (2 if vital else 1):
            self._waiting.put(item)
        else:
            self._losses.warn(f"Writing to {self.name} is too slow, and some of it is left out.")

    def close(self) -> None:
        if self._closed:
            return
        self._closed, self._progressed = True, time.monotonic()
        self._waiting.put(None)
        while self._thread.is_alive() and not self.stuck:
            self.stuck = self.hurry and time.monotonic() - self._progressed > self.stuck_seconds
            self._thread.join(0.02)
        if self._error:
            raise self._error

    def _run(self) -> None:
        try:
            try:
                while (item := self._waiting.get()) is not None:
                    self.write(item)
                    self._progressed = time.monotonic()
            finally:
                self.finish()
        except OSError as error:
            if is_closed_pipe(error):
                self._error = BrokenPipeError(errno.EPIPE, error.strerror)
            else:
                self._fail(StreamsigError(f"Cannot write to {self.name}: {error.strerror or error}."))
        except Exception as error:
            self._fail(error)

    def _fail(self, error: Exception) -> None:
        self._error = error
        log.warning("%s Recognition goes on without it.", error)
