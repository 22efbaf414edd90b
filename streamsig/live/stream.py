"""One stream of a session: its recognizer, who is sending it, and when it was last heard."""

import math
from collections.abc import Hashable, Sequence
from typing import Any

from msgspec.structs import replace

from streamsig.capture.sources import Arrival, Kind
from streamsig.live.meter import Meter
from streamsig.live.updates import Update
from streamsig.pose.frame import Frame
from streamsig.recognition.base import BaseRecognizer
from streamsig.recognition.messages import Event, State

SILENT_SECONDS = 1.0
HEARTBEAT_SECONDS = 0.5


class Stream:
    """Its methods take `now` on the session's clock, not the source's."""

    def __init__(self, recognizer: BaseRecognizer, labels: Sequence[str]) -> None:
        self.recognizer, self.labels, self.meter = recognizer, labels, Meter()
        self.origin: Hashable = None
        self.kind: Kind = "feed"
        self.heard = -math.inf
        self.contested = False
        """Whether another sender has used its name since it was last `heard`."""
        self.people = 0
        self.steps_back = 0
        """How many frames of late had a time before that of the frame before them."""
        self.latest: Frame | None = None
        self._source_time: float | None = None
        self._advanced, self._stated = math.inf, -math.inf
        self._event_seq, self._state_seq = 0, 0
        self._open: dict[int, Event] = {}
        self._faults = 0

    def update(self, arrival: Arrival, events: Sequence[Event], now: float) -> Update:
        """The update for a frame that the recognizer has just been given."""
        recognizer, frame = self.recognizer, arrival.frame
        if self.latest is not None and frame.time < self.latest.time:
            self.steps_back += 1
        if recognizer.time != self._source_time:
            self._source_time, self._advanced = recognizer.time, now
        self.latest = frame
        if events or recognizer.stepped or now - self._stated >= HEARTBEAT_SECONDS:
            return self._with_state(now, events, frame, arrived=arrival.time)
        return Update(recognizer.stream, frame, recognizer.persons, labels=self.labels, arrived=arrival.time)

    def new_faults(self) -> int:
        """How many frames the recognizer has found fault with since the last call."""
        earlier, self._faults = self._faults, self.recognizer.diagnosis.faults.total()
        return self._faults - earlier

    def tick(self, now: float) -> Update | None:
        """The update that is due although no frame has come: a heartbeat, or the end of a silent stream."""
        if self.kind != "replay" and now - self._advanced > SILENT_SECONDS:
            return self._fall_silent(now)
        return self._with_state(now) if now - self._stated >= HEARTBEAT_SECONDS else None

    def close(self, now: float, gone: bool = True) -> Update:
        return self._with_state(now, self.recognizer.close(), gone=gone)

    def swap(self, recognizer: BaseRecognizer, labels: Sequence[str]) -> None:
        """Go on with another recognizer. Call `close` first."""
        self.recognizer, self.labels, self._faults = recognizer, labels, 0

    def last_update(self) -> Update:
        """What `close` would say, for a sink that leaves while the stream goes on."""
        name, time = self.recognizer.stream, self._source_time or 0.0
        ends = [
            replace(start, type="end", seq=seq, time=time, end=time, reason="stopped")
            for seq, start in enumerate(self._open.values(), self._event_seq)
        ]
        state = State(seq=self._state_seq, stream=name, time=time, people=[])
        return Update(name, events=ends, state=state, gone=True, labels=self.labels)

    def _fall_silent(self, now: float) -> Update | None:
        """Silence becomes an empty frame after a gap, so that a recording of the stream replays it too."""
        self._advanced = math.inf
        if self.latest is None or self._source_time is None or not self.people:
            return None
        latest, self._source_time = self.latest, self._source_time + SILENT_SECONDS
        frame = Frame(self._source_time, latest.layout, latest.points[:0], stream=latest.stream)
        return self._with_state(now, self.recognizer.push_frame(frame), frame)

    def _with_state(
        self, now: float, events: Sequence[Event] = (), frame: Frame | None = None, **fields: Any
    ) -> Update:
        """Messages are numbered here, so that `seq` runs on through a swap."""
        events = [replace(event, seq=seq) for seq, event in enumerate(events, self._event_seq)]
        for event in events:
            if self._open.pop(event.id, None) is None:
                self._open[event.id] = event
        state = replace(self.recognizer.state(), seq=self._state_seq, time=self._source_time or 0.0)
        self._event_seq, self._state_seq = self._event_seq + len(events), self._state_seq + 1
        self._stated, self.people = now, len({one.person for one in state.people})
        persons = self.recognizer.persons if frame else ()
        return Update(self.recognizer.stream, frame, persons, events, state, labels=self.labels, **fields)
