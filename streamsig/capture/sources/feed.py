"""Receiving poses without falling behind.

A small high-water mark would not bound lag, because TCP buffers too. So the socket is emptied all the
time, and each sender's stream waits in a queue of its own, which is cut short when it gets old.
"""

import logging
import threading
import time
from collections import deque
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field

import zmq

from streamsig.capture.network import pose_message
from streamsig.capture.network.endpoints import checked_endpoint, require_safe_to_bind
from streamsig.capture.network.keys import Keys
from streamsig.capture.network.link import Link
from streamsig.capture.network.topics import prefixes
from streamsig.capture.options import ReadOptions
from streamsig.capture.parsing.axes import parse_axes
from streamsig.capture.sources import Arrival, Batches, Refusal
from streamsig.capture.sources.pacing import MAX_LAG, LagLimit
from streamsig.errors import StreamsigError
from streamsig.pose.layouts import get_layout

log = logging.getLogger("streamsig")
DRAIN_BYTES = 8 << 20
"""How much of a flood is read before the streams have their turn. A time limit fails on a busy machine."""
BYTES_A_MESSAGE = 3000
"""What handling a message costs, beside its size."""
FLUSH_SECONDS = 0.15
"""After a stall, what comes within this time is still the past, on its way through buffers."""
MAX_QUEUE_BYTES = 16 << 20
HINT_SECONDS = 5.0
WAIT_MS = 50


@dataclass(frozen=True, eq=False)
class FeedSource:
    """A ZeroMQ endpoint on which poses are published."""

    name: str
    """The endpoint."""
    options: ReadOptions = field(default_factory=ReadOptions)
    keys: Keys = field(default_factory=Keys)
    bind: bool = False
    streams: Sequence[str] = ()
    """The streams to take; all, if empty."""

    def __post_init__(self) -> None:
        endpoint = checked_endpoint(self.name)
        if self.bind:
            require_safe_to_bind(endpoint, self.keys)
        if self.options.layout:  # a mistake in these is the user's, not that of every message
            get_layout(self.options.layout)
        if self.options.axes:
            parse_axes(self.options.axes)

    def read(self, stop: threading.Event) -> Batches:
        feed = Feed(self)
        with closing(feed.link):
            log.info("Taking poses from %s", feed.link.endpoint)
            while not stop.is_set():
                began = time.monotonic()
                if not feed.behind:
                    feed.link.socket.poll(WAIT_MS)
                idle = time.monotonic() - began
                # After a longer wait the process was suspended, and messages may have come long ago.
                if batch := feed.take(idle if idle <= MAX_LAG else 0.0):
                    yield batch


class _Queue:
    """One sender's messages of one stream, with the time at which each came."""

    def __init__(self) -> None:
        self.messages: deque[tuple[float, bytes]] = deque()
        self.lag_limit = LagLimit()
        self._bytes = self._dropped = 0

    def put(self, arrived: float, body: bytes) -> None:
        self.messages.append((arrived, body))
        self._bytes += len(body)
        if self._bytes > MAX_QUEUE_BYTES:
            self._skip_to_newest()

    def take(self, now: float) -> tuple[float, bytes, int]:
        """The next message that is worth having, and how many were dropped before it."""
        if len(self.messages) > 1 and self.lag_limit.is_exceeded(now - self.messages[0][0], now):
            self._skip_to_newest()
        arrived, body = self.messages.popleft()
        self._bytes -= len(body)
        dropped, self._dropped = self._dropped, 0
        return arrived, body, dropped

    def _skip_to_newest(self) -> None:
        self._dropped += len(self.messages) - 1
        self.messages = deque([self.messages[-1]])
        self._bytes = len(self.messages[0][1])


class Feed:
    """An open `FeedSource`."""

    def __init__(self, source: FeedSource) -> None:
        self._source = source
        self.link = Link(source.name, source.keys, bind=source.bind, topics=prefixes("pose", source.streams))
        self.behind = False
        """Whether there is more to take at once."""
        self._queues: dict[tuple[int, bytes], _Queue] = {}
        self._emptied = time.monotonic()
        self._flushed_at: float | None = None
        self._hint_at: float | None = self._emptied + HINT_SECONDS

    def take(self, idle: float = 0.0) -> list[Arrival | Refusal]:
        """At most one frame of each sender's stream. It has just been silent for `idle` seconds."""
        self._emptied += idle
        deliveries: list[Arrival | Refusal] = [*self._drain()]
        now = time.monotonic()
        for key, queue in list(self._queues.items()):
            if queue.messages:
                deliveries.append(self._decode(key[0], key[1], *queue.take(now)))
            if queue.messages:
                self.behind = True
            elif now > queue.lag_limit.strict_until:
                del self._queues[key]
        self._hint(deliveries, now)
        return deliveries

    def _drain(self) -> list[Refusal]:
        refusals, began = [], time.monotonic()
        if began - self._emptied > MAX_LAG and self._flushed_at is None:
            self._flushed_at = began + FLUSH_SECONDS
        self.behind, budget = False, DRAIN_BYTES
        while parts := self.link.receive():
            budget -= BYTES_A_MESSAGE + (size := sum(map(len, parts)))
            if len(parts) != 2 or size > pose_message.MAX_BYTES:
                limit = (
                    f"It must be a topic and one JSON part, of at most {pose_message.MAX_BYTES >> 20} MiB."
                )
                refusals.append(self._refusal(bytes(parts[0].buffer[:60]), limit))
            else:
                sender = parts[0].get(zmq.SRCFD) if self._source.bind else 0
                if (queue := self._queues.get(key := (sender, parts[0].bytes))) is None:
                    queue = self._queues[key] = _Queue()
                queue.put(self._emptied, parts[1].bytes)  # the earliest that it can have come
            if budget < 0:
                self.behind = True
                return refusals
        if self._flushed_at is None or began > self._flushed_at:
            self._emptied, self._flushed_at = time.monotonic(), None
        return refusals

    def _decode(
        self, sender: int, topic: bytes, arrived: float, body: bytes, dropped: int
    ) -> Arrival | Refusal:
        try:
            frame = pose_message.decode(pose_message.stream_of(topic), body, self._source.options)
        except StreamsigError as error:
            return self._refusal(topic, str(error), dropped)
        return Arrival(frame, (self, sender), "feed", arrived, dropped)

    def _refusal(self, topic: bytes, why: str, dropped: int = 0) -> Refusal:
        name = topic[:60].decode(errors="replace")
        return Refusal(f"Refused a message on {name} from {self.link.endpoint}: {why}", dropped)

    def _hint(self, deliveries: list[Arrival | Refusal], now: float) -> None:
        if deliveries:
            self._hint_at = None
        elif self._hint_at is not None and now > self._hint_at:
            self._hint_at = None
            log.info(
                "No poses on %s yet. Senders must %s it, with the topic pose/<stream>/ and matching keys.",
                self.link.endpoint,
                "connect to" if self._source.bind else "bind",
            )
