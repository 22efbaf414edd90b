"""What the live benchmarks share: a small model, and the live path on a clock that they wind on."""

import tempfile
from collections.abc import Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path

from streamsig.capture.network.keys import Keys
from streamsig.capture.network.link import Link
from streamsig.capture.network.pose_message import encode
from streamsig.capture.performer import take
from streamsig.capture.sources.feed import Feed, FeedSource
from streamsig.live.hub import Hub
from streamsig.live.recognizers import RecognizerFactory
from streamsig.live.scene import Scene
from streamsig.live.sinks.zeromq import PublishSink
from streamsig.live.updates import Stats
from streamsig.pose.frame import Frame
from streamsig.recognition.messages import Event
from streamsig.recognition.model import Model
from streamsig.recognition.model_file import load, save

ANY_PORT = "tcp://127.0.0.1:*"
SMALL = {"fused": {"pairs": 24, "atoms": 16, "motifs": 16, "clip_size": 16, "stream_size": 48, "hidden": 32}}


def taught(*configs: dict) -> list[Model]:
    """Models of the performer's wave, clap and punch. They are trained apart, to keep our memory ours."""
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, get_context("spawn")) as trainer:
        paths = [Path(folder) / f"{number}.ssm" for number in range(len(configs))]
        return [load(path) for path in trainer.map(_teach, configs, paths)]


def _teach(config: dict, path: Path) -> Path:
    from streamsig.training.config import load_config
    from streamsig.training.train import train

    takes = [take(label, seed) for label in ("wave", "clap", "punch") for seed in range(3)]
    save(train(takes, load_config(config)), path)
    return path


def timeless(frames: Iterable[Frame]) -> list[bytes]:
    """Pose messages with `%a` for the time, so that they can be sent again and again at little cost."""
    return [encode(replace(frame, time=0)).replace(b'"time":0.0', b'"time":%a') for frame in frames]


class Rig:
    """Real sockets into a feed and out of a publisher, and between them a hub whose clock is `now`."""

    def __init__(self, model: Model) -> None:
        self.now = 0.0
        self.stats: Stats | None = None
        self._feed = Feed(FeedSource(ANY_PORT, bind=True))
        self._sender = Link(self._feed.link.endpoint, Keys(), bind=False)
        self._publisher = PublishSink(ANY_PORT)
        self._stalled = Link(self._publisher.endpoint, Keys(), bind=False, topics=[""])  # it never reads
        self._hub, self._scene = Hub(RecognizerFactory(model), clock=lambda: self.now), Scene()
        while not self._feed.link.socket.poll(10):
            self._sender.send(b"pose/", b"")
        while self._feed.link.socket.poll(300) or self._feed.behind:
            self._feed.take()

    def step(self, now: float, messages: Sequence[Sequence[bytes]]) -> list[Event]:
        """Send messages whose topics begin with `pose/`, wait until all are dealt with, give the events."""
        self.now, waiting, events = now, len(messages), []
        for parts in messages:
            self._sender.socket.send_multipart(parts)
        while True:
            if waiting and not self._feed.behind and not self._feed.link.socket.poll(30_000):
                raise TimeoutError("a message never came")
            deliveries = self._feed.take()
            waiting -= sum(1 + delivery.dropped for delivery in deliveries)
            for update in self._hub.receive(deliveries):
                self._publisher.send(update)
                self._scene.send(update)
                self.stats = update.stats or self.stats
                events += update.events
            if not waiting:
                return events

    def close(self) -> None:
        for link in (self._sender, self._feed.link, self._stalled, self._publisher):
            link.close()
