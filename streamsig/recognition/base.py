"""What all recognizers share: that of a model, the counter of repetitions, and that of poses alone."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

from streamsig.errors import StreamsigError
from streamsig.pose.frame import MAX_PEOPLE, Frame
from streamsig.pose.layouts import Layout, get_layout
from streamsig.pose.observer import Observation, Observer
from streamsig.recognition.diagnosis import Diagnosis
from streamsig.recognition.messages import Event, Reason, State


class BaseRecognizer(ABC):
    """Takes the frames of one stream in order. `event_ids` is where event ids come from."""

    def __init__(
        self,
        layout: str | Layout | Sequence[str] | None = None,
        *,
        stream: str = "stream",
        event_ids: Iterator[int] | None = None,
    ) -> None:
        self.layout, self.stream = None if layout is None else get_layout(layout), stream
        self.persons: list[int | None] = []
        """The person in each row of the latest frame; None for a row without a usable joint."""
        self.stepped = False
        """Whether the latest frame changed the state."""
        self.diagnosis, self._observer = Diagnosis(), Observer()
        self._event_ids, self._seq = event_ids or count(), count()

    @property
    def time(self) -> float | None:
        """The time of the latest frame that was used."""
        return self._observer.clock.now

    def push(self, points: Any, time: float, *, confidence: Any = None, ids: Any = None) -> list[Event]:
        """Take (joints, dims) or (people, joints, dims) at `time` seconds. NaN is missing."""
        if self.layout is None:
            raise StreamsigError("Name the joints when you make it: layout='kinect20', or a list of names.")
        return self.push_frame(Frame.checked(time, self.layout, points, confidence, ids))

    def check(self, frame: Frame) -> None:
        """Raise the `StreamsigError` that pushing this frame would, and change nothing."""
        if not math.isfinite(frame.time):
            raise StreamsigError(f"A frame's time must be a number of seconds, not {frame.time}.")
        if len(frame.points) > MAX_PEOPLE:
            raise StreamsigError(f"A frame holds at most {MAX_PEOPLE} people, not {len(frame.points)}.")

    @abstractmethod
    def push_frame(self, frame: Frame) -> list[Event]:
        """Take a frame from a source."""

    @abstractmethod
    def state(self) -> State:
        """Who is there, what each of their parts is doing, and each label's score, progress and count."""

    @abstractmethod
    def close(self, reason: Reason = "stopped") -> list[Event]:
        """End what is open and forget everyone. Pushing may go on afterwards."""

    def _observe(self, frame: Frame) -> Observation:
        observation = self._observer.observe(frame)
        self.diagnosis.check(self.stream, frame, observation)
        self.persons = observation.persons
        return observation
