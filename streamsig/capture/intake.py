"""Waiting on any number of sources at once."""

import logging
import queue
import socket
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from typing import Any, Self

import zmq

from streamsig.capture.arrivals import Arrival, Delivery, Ending
from streamsig.capture.network.endpoints import FeedAddress
from streamsig.capture.network.feed import Feed
from streamsig.capture.pacing import MAX_LAG, Pacer
from streamsig.capture.replay import Player
from streamsig.errors import StreamsigError

log = logging.getLogger("streamsig")
Source = Player | FeedAddress
WAIT_SECONDS = 0.05
CLOSE_SECONDS = 0.2


class _Pump:
    """Plays one source in a thread of its own, a frame ahead of whoever takes them."""

    def __init__(self, player: Player, wake: Callable[[], None]) -> None:
        self.player, self.pacer, self._wake = player, Pacer(player.speed), wake
        self.ready: queue.Queue[Arrival | Ending] = queue.Queue(1)
        self.started = False
        self.error: Exception | None = None
        self.thread = threading.Thread(target=self._run, name=player.name, daemon=True)
        self.thread.start()

    def _run(self) -> None:
        try:
            with closing(self.player.play(self.pacer)) as frames:
                for frame in frames:
                    self.started, dropped, self.pacer.dropped = True, self.pacer.dropped, 0
                    came = self.pacer.due or time.monotonic()
                    if not self._hand_over(Arrival(frame, self, self.player.kind, came, dropped)):
                        return
        except Exception as error:
            self.error = error
        self._hand_over(Ending(self))

    def _hand_over(self, delivery: Arrival | Ending) -> bool:
        while not self.pacer.cancelled.is_set():
            with suppress(queue.Full):
                self.ready.put(delivery, timeout=WAIT_SECONDS)
                self._wake()
                return True
        return False


class Intake:
    """A context manager. A source that fails midway does not stop the others; its error comes at the end."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self._sources = sources
        self._feeds: list[Feed] = []
        self._pumps: list[_Pump] = []
        self._failure: StreamsigError | None = None

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self._bell, self._rope = map(stack.enter_context, socket.socketpair())
            self._rope.setblocking(False)
            stack.callback(self._stop_pumps)
            for source in self._sources:
                if isinstance(source, FeedAddress):
                    self._feeds.append(feed := Feed(source))
                    stack.callback(feed.link.close)
                    log.info("Taking poses from %s", feed.link.endpoint)
                else:
                    self._pumps.append(_Pump(source, self._ring))
            self._close = stack.pop_all().close
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._close()
        if kind is None and self._failure:
            raise self._failure

    @property
    def finished(self) -> bool:
        return not self._feeds and not self._pumps

    def take(self) -> list[Delivery]:
        """Wait briefly, and give at most one frame of each stream."""
        began, bell = time.monotonic(), self._bell.fileno()
        watched: list[Any] = [bell, *(feed.link.socket for feed in self._feeds)]
        timeout = 0 if any(feed.behind for feed in self._feeds) else round(1000 * WAIT_SECONDS)
        if bell in dict(zmq.zmq_poll([(item, zmq.POLLIN) for item in watched], timeout)):
            self._bell.recv(4096)
        idle = time.monotonic() - began
        if idle > MAX_LAG:  # the process was suspended, and messages may have come long ago
            idle = 0.0
        deliveries: list[Delivery] = [delivery for feed in self._feeds for delivery in feed.take(idle)]
        for pump in [pump for pump in self._pumps if pump.ready.full()]:
            deliveries.append(delivery := pump.ready.get())
            if isinstance(delivery, Ending):
                self._retire(pump)
        return deliveries

    def _retire(self, pump: _Pump) -> None:
        self._pumps.remove(pump)
        if pump.error is None:
            return
        if self.finished or not pump.started or not isinstance(pump.error, StreamsigError):
            raise pump.error
        log.warning("%s The other sources go on.", pump.error)
        self._failure = pump.error

    def _ring(self) -> None:
        with suppress(OSError):  # it is ringing already, or no one is left to hear it
            self._rope.send(b"!")

    def _stop_pumps(self) -> None:
        deadline = time.monotonic() + CLOSE_SECONDS
        for pump in self._pumps:
            pump.pacer.cancelled.set()
        for pump in self._pumps:
            pump.thread.join(max(deadline - time.monotonic(), 0))
