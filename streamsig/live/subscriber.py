"""Listening to what `streamsig live` publishes."""

import logging
import math
import time
from collections import deque
from collections.abc import AsyncGenerator, Iterable, Sequence
from contextlib import ExitStack
from typing import Any, Self

import msgspec
import zmq

from streamsig.capture.network.awake_clock import AwakeClock
from streamsig.capture.network.endpoints import PREDICTIONS
from streamsig.capture.network.keys import FileName, Keys
from streamsig.capture.network.link import Link
from streamsig.capture.network.topics import prefixes
from streamsig.capture.throttled_log import ThrottledLog
from streamsig.errors import StreamsigError
from streamsig.live.ledger import Gap, Ledger
from streamsig.live.updates import Stats
from streamsig.recognition.messages import VERSION, Event, State

log = logging.getLogger("streamsig")
Heard = Event | State | Stats | Gap
WAIT_SECONDS = 0.05
HINT_SECONDS = 5.0
MESSAGES_A_TURN = 100
_DECODERS: dict[bytes, msgspec.json.Decoder[Any]] = {
    kind.__name__.lower().encode(): msgspec.json.Decoder(kind) for kind in (Event, State, Stats)
}


class Subscription:
    """An iterator over the events of one publisher or several, and a context manager that closes it.

    `streams` and `labels` filter; `states`, `stats` and `gaps` add those messages. Whatever is lost on the
    way, each `start` that it gives is followed by one `end`, and each `end` follows its `start`. It ends
    after `seconds`, or once it is told to `stop`; it then ends what is open, with the reason `lost`.
    """

    def __init__(
        self,
        endpoint: str | Sequence[str] = PREDICTIONS,
        *,
        streams: str | Sequence[str] = (),
        labels: str | Iterable[str] = (),
        states: bool = False,
        stats: bool = False,
        gaps: bool = False,
        seconds: float | None = None,
        key: FileName | None = None,
        server_key: FileName | None = None,
    ) -> None:
        self.missed = 0
        """How many messages are known to have been lost."""
        self._labels = set(_listed(labels))
        self._wanted = {Event: True, State: states, Stats: stats, Gap: gaps}
        self._ready: deque[Heard] = deque()
        self._warnings, self._ended = ThrottledLog(), False
        self._deadline = time.monotonic() + (seconds or math.inf)
        self._clock, self._hint_at = AwakeClock(), HINT_SECONDS
        keys, names = Keys.read(key, server_key=server_key), _listed(streams)
        # States mend what is lost, and stats show that a publisher without streams is still there.
        topics = [*prefixes("event", names), *prefixes("state", names), "stats/"]
        self._ledgers: dict[Link, Ledger] = {}
        with ExitStack() as stack:
            for address in dict.fromkeys(_listed(endpoint)):
                link = Link(address, keys, bind=False, topics=topics)
                stack.callback(link.close)
                self._ledgers[link] = Ledger()
            self._links = stack.pop_all()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Heard:
        while not self._ready:
            if self._ended:
                raise StopIteration
            self._listen()
        return self._ready.popleft()

    def stop(self) -> None:
        """Let the iteration end in good order. Any thread or signal handler may call this."""
        self._deadline = -math.inf

    def close(self) -> None:
        self._ended = True
        self._links.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _listen(self) -> None:
        zmq.select([link.socket for link in self._ledgers], [], [], WAIT_SECONDS)
        now, ending = self._clock.now(), time.monotonic() > self._deadline
        for link, ledger in self._ledgers.items():
            for _ in range(MESSAGES_A_TURN):
                if not (parts := link.receive()):
                    self._offer(ledger.expire(now))
                    break
                self._hint_at = math.inf
                if message := self._decode(parts, link):
                    self._offer([message] if isinstance(message, Stats) else ledger.enter(message, now))
            if ending:
                self._offer(ledger.expire(math.inf))
        if ending:
            self.close()
        elif now > self._hint_at:
            self._hint_at = math.inf
            endpoints = ", ".join(link.endpoint for link in self._ledgers)
            log.info(
                "Nothing from %s yet. Is `streamsig live` publishing there, and do the keys match?", endpoints
            )

    def _decode(self, parts: list[zmq.Frame], link: Link) -> Event | State | Stats | None:
        try:
            topic, body = parts
            message = _DECODERS[topic.bytes.partition(b"/")[0]].decode(body.buffer)
            if message.v != VERSION:
                raise StreamsigError(f"it has version {message.v}")
        except (ValueError, RecursionError) as error:
            self._warnings.warn(f"Skipped a message from {link.endpoint}: {error}")
            return None
        return message

    def _offer(self, messages: Iterable[Heard]) -> None:
        for message in messages:
            if isinstance(message, Gap):
                self.missed += message.missed
                self._warnings.warn(f"Gap: missed {message.missed} of the messages on {message.topic}")
            unwanted_label = isinstance(message, Event) and self._labels and message.label not in self._labels
            if self._wanted[type(message)] and not unwanted_label:
                self._ready.append(message)


def subscribe(endpoint: str | Sequence[str] = PREDICTIONS, **settings: Any) -> Subscription:
    """`for event in subscribe(...)`. The settings are those of `Subscription`."""
    return Subscription(endpoint, **settings)


async def subscribe_async(
    endpoint: str | Sequence[str] = PREDICTIONS, **settings: Any
) -> AsyncGenerator[Heard, None]:
    """`async for event in subscribe_async(...)`, on any event loop, with `Subscription`'s settings."""
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    subscription, worker = Subscription(endpoint, **settings), ThreadPoolExecutor(1)
    try:
        while subscription._ready or not subscription._ended:
            if subscription._ready:
                yield subscription._ready.popleft()
            else:
                await asyncio.wrap_future(worker.submit(subscription._listen))
    finally:
        worker.submit(subscription.close)  # after a wait that may still be using the sockets
        worker.shutdown(wait=False)


def _listed(values: str | Iterable[str]) -> list[str]:
    return [values] if isinstance(values, str) else list(values)
