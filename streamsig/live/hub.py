"""All the streams of a live run, recognized together."""

import time
from collections.abc import Callable, Iterable, Iterator
from itertools import count

from streamsig.capture.arrivals import Arrival, Delivery, Ending, Refusal
from streamsig.capture.complaints import Complaints
from streamsig.counting.counter import RepetitionCounter
from streamsig.errors import StreamsigError
from streamsig.live.meter import Meter
from streamsig.live.stream import SILENT_SECONDS, Stream
from streamsig.live.updates import Stats, StreamStats, Update
from streamsig.pose.frame import Frame
from streamsig.recognition.engine import Engine
from streamsig.recognition.messages import Event
from streamsig.recognition.recognizer import Recognizer, push_frames

MAX_STREAMS = 512
FORGET_SECONDS = 10.0
MAX_DORMANT = 256
"""This many forgotten streams keep their counters and clock, so that `seq` goes on if one returns."""
TAKEOVER_SECONDS = 0.25
"""After this much silence, a stream's name is free for another sender."""
TEND_SECONDS = 0.1
STATS_SECONDS = 1.0
STEPS_BACK = 5


class Hub:
    """Takes what sources deliver and gives what sinks take. It does no waiting and no I/O.

    With no engine, it counts whatever repeats.
    """

    def __init__(
        self, engine: Engine | None, sensitivity: float = 0.5, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._engine, self._sensitivity, self._clock = engine, sensitivity, clock
        self._streams: dict[str, Stream] = {}
        self._dormant: dict[str, Stream] = {}
        self._event_ids, self._stats_seq = count(), count()
        self._meter = Meter()
        self._refusals, self._clashes, self._overloads = (Complaints(clock) for _ in range(3))
        self._refused = 0
        self._tended = self._measured = clock()

    def receive(self, deliveries: Iterable[Delivery]) -> Iterator[Update | Stats]:
        """Take at most one frame from each sender's stream. Call it ten times a second, even with nothing."""
        now, batch = self._clock(), []
        for delivery in deliveries:
            if isinstance(delivery, Ending):
                ended = [name for name, stream in self._streams.items() if stream.origin is delivery.origin]
                yield from (self._retire(name).close(now) for name in ended)
                continue
            self._meter.dropped += delivery.dropped
            if isinstance(delivery, Refusal):
                self._refuse(delivery.complaint)
            elif stream := self._admit(delivery, now):
                batch.append((stream, delivery))
        results = _push([(stream.recognizer, arrival.frame) for stream, arrival in batch])
        for (stream, arrival), events in zip(batch, results, strict=True):
            self._refused += stream.new_faults()
            yield stream.took(arrival.frame, events, now)
            stream.meter.add(lag := max(self._clock() - arrival.time, 0.0))
            self._meter.add(lag)
        if now - self._tended >= TEND_SECONDS:
            yield from self._tend(now)
        if now - self._measured >= STATS_SECONDS:
            yield self._stats(now)

    def close(self) -> Iterator[Update | Stats]:
        """End everything that is open."""
        now = self._clock()
        stats = self._stats(now)
        yield from (self._retire(name).close(now) for name in list(self._streams))
        yield stats

    def _admit(self, arrival: Arrival, now: float) -> Stream | None:
        name = arrival.frame.stream
        stream = self._streams.get(name) or self._dormant.get(name) or self._new_stream(name)
        try:
            if len(self._streams) >= MAX_STREAMS and name not in self._streams:
                raise StreamsigError(f"One process takes {MAX_STREAMS} streams. Split them with --stream.")
            stream.recognizer.check(arrival.frame)
        except StreamsigError as error:
            if arrival.kind != "feed":
                raise StreamsigError(f"{name}: {error}") from None
            self._refuse(f"Refused a message of the stream {name!r}: {error}")
            return None
        if stream.origin != arrival.origin and now - stream.heard < TAKEOVER_SECONDS:
            stream.contested = True
            self._refused += 1
            return None
        # A sender that restarts also has a new origin. It is a clash only if the old one goes on.
        if stream.contested and stream.origin == arrival.origin:
            self._clashes.add(
                f"Two senders share the stream name {name!r}, and the later is ignored. Rename one."
            )
        if arrival.dropped:
            stream.meter.dropped += arrival.dropped
            self._overloads.add("Recognition fell behind, and dropped frames to catch up.")
        stream.origin, stream.kind, stream.heard, stream.contested = arrival.origin, arrival.kind, now, False
        self._streams[name] = stream
        self._dormant.pop(name, None)
        return stream

    def _new_stream(self, name: str) -> Stream:
        engine, sensitivity, ids = self._engine, self._sensitivity, self._event_ids
        if engine is None:
            return Stream(RepetitionCounter(stream=name, event_ids=ids))
        return Stream(
            Recognizer(engine.model, stream=name, sensitivity=sensitivity, engine=engine, event_ids=ids)
        )

    def _refuse(self, complaint: str) -> None:
        self._refused += 1
        self._refusals.add(complaint)

    def _retire(self, name: str) -> Stream:
        self._dormant[name] = stream = self._streams.pop(name)
        if len(self._dormant) > MAX_DORMANT:
            del self._dormant[next(iter(self._dormant))]
        return stream

    def _tend(self, now: float) -> Iterator[Update]:
        self._tended = now
        patience = SILENT_SECONDS if len(self._streams) >= MAX_STREAMS else FORGET_SECONDS
        for name, stream in list(self._streams.items()):
            if update := stream.tend(now):
                yield update
            if stream.kind == "feed" and now - stream.heard > patience:
                self._retire(name)
                yield Update(name, gone=True)

    def _stats(self, now: float) -> Stats:
        seconds, self._measured = max(now - self._measured, 1e-3), now
        streams = {}
        for name, stream in self._streams.items():
            meter = stream.meter
            streams[name] = StreamStats(*meter.read(seconds), meter.frames, meter.dropped, stream.people)
            if stream.steps_back >= STEPS_BACK:
                self._clashes.add(
                    f"The time of the stream {name!r} keeps stepping back. Do two senders share that name?"
                )
            stream.steps_back = 0
        fps, lag = self._meter.read(seconds)
        frames, dropped, seq = self._meter.frames, self._meter.dropped, next(self._stats_seq)
        return Stats(
            seq=seq, fps=fps, lag=lag, frames=frames, dropped=dropped, refused=self._refused, streams=streams
        )


def _push(batch: list[tuple[Recognizer | RepetitionCounter, Frame]]) -> list[list[Event]]:
    """Recognizers score all their people at once; counters share nothing."""
    if recognizers := [(taker, frame) for taker, frame in batch if isinstance(taker, Recognizer)]:
        return push_frames(recognizers)
    return [counter.push_frame(frame) for counter, frame in batch]
