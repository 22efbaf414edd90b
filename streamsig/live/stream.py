"""One stream of a live run: its recognizer, who is sending it, and when it last spoke."""

import math
from collections.abc import Hashable, Sequence
from itertools import count

from msgspec.structs import replace

from streamsig.capture.arrivals import Kind
from streamsig.counting.counter import RepetitionCounter
from streamsig.live.meter import Meter
from streamsig.live.updates import Update
from streamsig.pose.frame import Frame
from streamsig.recognition.messages import Event, State
from streamsig.recognition.recognizer import Recognizer

SILENT_SECONDS = 1.0
HEARTBEAT_SECONDS = 0.5


class Stream:
    """Its times are the run's own, not the source's."""

    def __init__(self, recognizer: Recognizer | RepetitionCounter) -> None:
        self.recognizer, self.meter = recognizer, Meter()
        self.origin: Hashable = None
        self.kind: Kind = "feed"
        self.heard = -math.inf
        self.contested = False
        """Whether another sender has used its name since then."""
        self.people = 0
        self.steps_back = 0
        """How many frames of late had a time before that of the frame before them."""
        self._latest: Frame | None = None
        self._source_time: float | None = None
        self._advanced, self._stated = math.inf, -math.inf
        self._state_seq = count()
        self._faults = 0

    def took(self, frame: Frame, events: Sequence[Event], now: float) -> Update:
        """The recognizer was given this frame."""
        recognizer = self.recognizer
        if self._latest is not None and frame.time < self._latest.time:
            self.steps_back += 1
        if recognizer.time != self._source_time:
            self._source_time, self._advanced = recognizer.time, now
        self._latest = frame
        news = bool(events) or recognizer.stepped or now - self._stated >= HEARTBEAT_SECONDS
        return Update(
            recognizer.stream, frame, recognizer.persons, events, self._state(now) if news else None
        )

    def new_faults(self) -> int:
        """How many frames the recognizer has found fault with since the last call."""
        earlier, self._faults = self._faults, self.recognizer.diagnosis.faults.total()
        return self._faults - earlier

    def tend(self, now: float) -> Update | None:
        """What is to be said although no frame has come."""
        if self.kind != "replay" and now - self._advanced > SILENT_SECONDS:
            return self._fall_silent(now)
        if now - self._stated >= HEARTBEAT_SECONDS:
            return Update(self.recognizer.stream, state=self._state(now))
        return None

    def close(self, now: float) -> Update:
        recognizer, time = self.recognizer, self.recognizer.time or 0.0
        events = recognizer.close()
        return Update(recognizer.stream, events=events, state=replace(self._state(now), time=time), gone=True)

    def _fall_silent(self, now: float) -> Update | None:
        """Silence becomes an empty frame after a gap, so that a recording of the stream replays it too."""
        self._advanced = math.inf
        if self._latest is None or self._source_time is None or not self.people:
            return None
        latest, self._source_time = self._latest, self._source_time + SILENT_SECONDS
        frame = Frame(self._source_time, latest.layout, latest.points[:0], stream=latest.stream)
        events = self.recognizer.push_frame(frame)
        return Update(latest.stream, frame, (), events, self._state(now))

    def _state(self, now: float) -> State:
        state = self.recognizer.state()
        self._stated, self.people = now, len(state.people)
        return replace(state, seq=next(self._state_seq))
