"""The synthetic performer."""

import math
import threading
from itertools import takewhile

from streamsig.capture.performer import Performer
from streamsig.capture.sources import Batches
from streamsig.capture.sources.pacing import Pacer
from streamsig.pose.frame import Track


class PerformerSource(Performer):
    """A `Performer` who is `improvising` at first, at `speed`, and stops after `seconds` of performing."""

    name = "synthetic"

    def __init__(
        self,
        seed: int = 0,
        speed: float = 1.0,
        skip: bool = True,
        seconds: float = math.inf,
        track: Track = "body",
    ) -> None:
        super().__init__(seed, stream=self.name, track=track)
        self.improvising, self._speed, self._skip, self._seconds = True, speed, skip, seconds

    def read(self, stop: threading.Event) -> Batches:
        pacer = Pacer(stop, self._speed, self._skip)
        frames = takewhile(lambda frame: frame.time < self._seconds, self)
        return pacer.batches(self, (frame for frame in frames if pacer.wanted(frame.time)))
