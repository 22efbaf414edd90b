"""Keeping slow work, such as writing to a disk or a pipe, away from the run loop."""

import errno
import logging
import queue
import threading
import time
from collections.abc import Callable
from typing import Generic, TypeVar

from streamsig.capture.complaints import Complaints
from streamsig.errors import StreamsigError, is_closed_pipe

log = logging.getLogger("streamsig")
Item = TypeVar("Item")


class Background(Generic[Item]):
    """Does `work` on each item in a thread of its own, in order, and at last calls `finish` there.

    With `limit` items waiting, further ones are dropped and reported. If the work fails, it is given up,
    the failure is reported and kept in `error`, and the run goes on.
    """

    def __init__(
        self,
        name: str,
        work: Callable[[Item], object],
        finish: Callable[[], object] = lambda: None,
        limit: int = 50_000,
        patience: float = 0.3,
    ) -> None:
        self.name, self._work, self._finish, self._limit = name, work, finish, limit
        self.error: Exception | None = None
        self._patience, self._progressed = patience, 0.0
        self._waiting: queue.SimpleQueue[Item | None] = queue.SimpleQueue()
        self._losses = Complaints()
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)
        self._thread.start()

    def put(self, item: Item, *, vital: bool = False, size: int = 1) -> None:
        """Never waits. A `vital` item gets room that others cannot fill; `size` is in the unit of `limit`."""
        if self.error:
            return
        if self._waiting.qsize() * size < self._limit * (2 if vital else 1):
            self._waiting.put(item)
        else:  # a note about notes comes back here, but only once: complaints are not repeated
            self._losses.add(f"Writing to {self.name} is too slow, and some of it is left out.")

    def close(self) -> None:
        """Ask it to finish."""
        self._progressed = time.monotonic()
        self._waiting.put(None)

    def wait(self, hurried: Callable[[], bool]) -> bool:
        """Wait until it has finished. False if, in a hurry, it did nothing for `patience` seconds."""
        while self._thread.is_alive():
            if hurried() and time.monotonic() - self._progressed > self._patience:
                return False
            self._thread.join(0.02)
        return True

    def _run(self) -> None:
        try:
            try:
                while (item := self._waiting.get()) is not None:
                    self._work(item)
                    self._progressed = time.monotonic()
            finally:
                self._finish()
        except OSError as error:
            if is_closed_pipe(error):
                self.error = BrokenPipeError(errno.EPIPE, error.strerror)
            else:
                self._fail(StreamsigError(f"Cannot write to {self.name}: {error.strerror or error}."))
        except Exception as error:
            self._fail(error)

    def _fail(self, error: Exception) -> None:
        self.error = error
        log.warning("%s Recognition goes on without it.", error)
