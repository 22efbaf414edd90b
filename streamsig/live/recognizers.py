"""What a session recognizes with: a model, the counter of whatever repeats, or nothing."""

from collections.abc import Iterator, Sequence
from typing import cast

import numpy as np
from msgspec.structs import replace

from streamsig.compiling import announce_compiling
from streamsig.counting.counter import LABEL, RepetitionCounter, warm_up
from streamsig.live.poses_only import PosesOnly
from streamsig.pose.frame import Frame
from streamsig.pose.layouts import LAYOUTS
from streamsig.recognition.base import BaseRecognizer
from streamsig.recognition.engine import Engine
from streamsig.recognition.messages import Event
from streamsig.recognition.model import Model
from streamsig.recognition.recognizer import Recognizer, push_frames

WARM_UP_STEPS = 8


class RecognizerFactory:
    """Makes and advances the streams' recognizers. It loads every kernel first, so that no frame waits."""

    def __init__(self, model: Model | None, count: bool = False) -> None:
        self.model, self._count = model, count
        self.labels: Sequence[str] = model.labels if model else (LABEL,) * count
        self.engine = Engine(model) if model else None
        with announce_compiling():
            self._warm_up()

    def make(self, stream: str, event_ids: Iterator[int]) -> BaseRecognizer:
        if self.model:
            return Recognizer(self.model, stream=stream, engine=self.engine, event_ids=event_ids)
        return (RepetitionCounter if self._count else PosesOnly)(stream=stream, event_ids=event_ids)

    def push(self, batch: list[tuple[BaseRecognizer, Frame]]) -> list[list[Event]]:
        """Each recognizer's events. A model scores the people of all streams at once."""
        if self.model:
            return push_frames(cast(list[tuple[Recognizer, Frame]], batch))
        return [recognizer.push_frame(frame) for recognizer, frame in batch]

    def _warm_up(self) -> None:
        """Show each of the model's variants a trembling body, so that no real frame waits for a kernel."""
        random = np.random.default_rng(0)
        if self.model:
            for variant in self.model.variants:
                body, alone = variant.body, (replace(variant, labels=None),)
                model = replace(self.model, labels=self.model.labels_of(variant), variants=alone)
                recognizer = Recognizer(model, body.layout)
                rest = body.rest.reshape(body.people, -1, body.dims)
                for step in range(WARM_UP_STEPS):
                    recognizer.push(rest + random.normal(0, 0.1, rest.shape), step / body.rate)
                recognizer.close()
        elif self._count:
            warm_up()
        else:
            people = PosesOnly()
            for time in (0.0, 0.1):
                people.push_frame(Frame(time, LAYOUTS["kinect20"], random.normal(size=(1, 20, 3))))
