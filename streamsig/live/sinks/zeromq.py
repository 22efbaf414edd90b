"""Publishing predictions on ZeroMQ."""

import time

import msgspec
from msgspec.structs import replace

from streamsig.capture.network.endpoints import PREDICTIONS
from streamsig.capture.network.keys import Keys
from streamsig.capture.network.link import Link
from streamsig.live.updates import Update

_encode = msgspec.json.Encoder().encode


class PublishSink:
    """Binds `endpoint`. A subscriber that is slow misses messages."""

    def __init__(self, endpoint: str = PREDICTIONS, keys: Keys | None = None) -> None:
        self.link = Link(endpoint, keys or Keys(), bind=True)
        self.endpoint = self.link.endpoint
        """With the port that the system chose, if it was given as `*`."""

    def send(self, update: Update) -> None:
        sent = time.time()
        for event in update.events:
            self.link.send(f"event/{update.stream}/".encode(), _encode(replace(event, sent=sent).message()))
        if update.state:
            self.link.send(f"state/{update.stream}/".encode(), _encode(replace(update.state, sent=sent)))
        if update.stats:
            self.link.send(b"stats/", _encode(replace(update.stats, sent=sent)))

    def close(self) -> None:
        self.link.close()
