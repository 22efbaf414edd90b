"""Recorded frames, at their own pace."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass

from streamsig.capture.sources import Batches
from streamsig.capture.sources.pacing import Pacer
from streamsig.pose.frame import Frame


@dataclass(frozen=True, eq=False)
class Replay:
    """Any frames, at `speed` times their own pace. With `skip`, those that are late are dropped."""

    name: str
    frames: Iterable[Frame]
    speed: float = 1.0
    skip: bool = True

    def read(self, stop: threading.Event) -> Batches:
        pacer = Pacer(stop, self.speed, self.skip)
        return pacer.batches(self, (frame for frame in self.frames if pacer.wanted(frame.time)))
