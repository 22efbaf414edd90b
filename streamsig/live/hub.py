"""All the streams of a session, recognized together."""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import count

from streamsig.capture.sources import Arrival, Refusal
from streamsig.capture.throttled_log import ThrottledLog
from streamsig.errors import StreamsigError
from streamsig.live.meter import Meter
from streamsig.live.recognizers import RecognizerFactory
from streamsig.live.stream import SILENT_SECONDS, Stream
from streamsig.live.updates import Stats, StreamStats, Update
from streamsig.recognition.base import BaseRecognizer
from streamsig.recognition.recognizer import Recognizer, check_sensitivity

MAX_STREAMS = 512
FORGET_SECONDS = 10.0
MAX_DORMANT = 256
"""This many forgotten streams keep their counters and clock, so that `seq` goes on if one returns."""
TAKEOVER_SECONDS = 0.25
"""After this much silence, a stream's name is free for another sender."""
TICK_SECONDS = 0.1
STATS_SECONDS = 1.0
STEPS_BACK = 5


class Hub:
    """Turns what sources deliver into updates. It does no waiting and no I/O."""

    def __init__(self, recognizers: RecognizerFactory, clock: Callable[[], float] = time.monotonic) -> None:
        self.recognizers, self._clock = recognizers, clock
        self._sensitivities: dict[str | None, float] = {}
        self._streams: dict[str, Stream] = {}
        self._dormant: dict[str, Stream] = {}
        self._event_ids, self._stats_seq = count(), count()
        self._meter = Meter()
        self._refusals, self._clashes, self._overloads = (ThrottledLog(clock) for _ in range(3))
        self._refused = 0
        self._ticked = self._measured = clock()

    def receive(self, deliveries: Iterable[Arrival | Refusal]) -> list[Update]:
        """Take at most one frame from each sender's stream. Call it ten times a second, even with nothing."""
        now, batch, updates = self._clock(), [], []
        for delivery in deliveries:
            self._meter.dropped += delivery.dropped
            if isinstance(delivery, Refusal):
                self._refuse(delivery.reason)
            elif stream := self._admit(delivery, now):
                batch.append((stream, delivery))
        results = self.recognizers.push([(stream.recognizer, arrival.frame) for stream, arrival in batch])
        for (stream, arrival), events in zip(batch, results, strict=True):
            self._refused += stream.new_faults()
            updates.append(stream.update(arrival, events, now))
            stream.meter.add(lag := max(self._clock() - arrival.time, 0.0))
            self._meter.add(lag)
        if now - self._ticked >= TICK_SECONDS:
            updates += self._tick(now)
        if now - self._measured >= STATS_SECONDS:
            updates.append(self._stats(now))
        return updates

    def close(self, source: object = None) -> list[Update]:
        """End the streams of one source; or all streams, with the stats. Frames may come again afterwards."""
        now = self._clock()
        ended = [name for name, stream in self._streams.items() if source in (None, stream.origin)]
        stats = [self._stats(now)] if source is None else []
        return [*(self._retire(name).close(now) for name in ended), *stats]

    def last_updates(self) -> list[Update]:
        """What `close` would say of the streams. Nothing is changed."""
        return [stream.last_update() for stream in self._streams.values()]

    def swap(self, recognizers: RecognizerFactory) -> list[Update]:
        """End the open events, and give every stream a new recognizer."""
        for stream in self._streams.values():
            if recognizers.model and stream.kind != "feed" and stream.latest:
                recognizers.model.variants_for(stream.latest.layout, stream.latest.points.shape[2])
        updates = [stream.close(self._clock(), gone=False) for stream in self._streams.values()]
        self.recognizers = recognizers
        for name, stream in (self._streams | self._dormant).items():
            stream.swap(self._recognizer(name), recognizers.labels)
        return updates

    def set_sensitivity(self, value: float, label: str | None = None) -> None:
        check_sensitivity(value, label, self.recognizers.labels)
        self._sensitivities[label] = value
        for stream in (self._streams | self._dormant).values():
            self._tune(stream.recognizer)

    def _recognizer(self, name: str) -> BaseRecognizer:
        self._tune(recognizer := self.recognizers.make(name, self._event_ids))
        return recognizer

    def _tune(self, recognizer: BaseRecognizer) -> None:
        if isinstance(recognizer, Recognizer):
            for label in self._sensitivities.keys() & {None, *self.recognizers.labels}:
                recognizer.set_sensitivity(self._sensitivities[label], label)

    def _admit(self, arrival: Arrival, now: float) -> Stream | None:
        name = arrival.frame.stream
        stream = self._streams.get(name) or self._dormant.get(name)
        stream = stream or Stream(self._recognizer(name), self.recognizers.labels)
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
            self._clashes.warn(
                f"Two senders share the stream name {name!r}, and the later is ignored. Rename one."
            )
        if arrival.dropped:
            stream.meter.dropped += arrival.dropped
            self._overloads.warn("Recognition fell behind, and dropped frames to catch up.")
        stream.origin, stream.kind, stream.heard, stream.contested = arrival.origin, arrival.kind, now, False
        self._streams[name] = stream
        self._dormant.pop(name, None)
        return stream

    def _refuse(self, reason: str) -> None:
        self._refused += 1
        self._refusals.warn(reason)

    def _retire(self, name: str) -> Stream:
        self._dormant[name] = stream = self._streams.pop(name)
        stream.heard = -math.inf  # its name is free at once
        if len(self._dormant) > MAX_DORMANT:
            del self._dormant[next(iter(self._dormant))]
        return stream

    def _tick(self, now: float) -> Iterator[Update]:
        self._ticked = now
        timeout = SILENT_SECONDS if len(self._streams) >= MAX_STREAMS else FORGET_SECONDS
        for name, stream in list(self._streams.items()):
            if update := stream.tick(now):
                yield update
            if stream.kind == "feed" and now - stream.heard > timeout:
                self._retire(name)
                yield Update(name, gone=True, labels=stream.labels)

    def _stats(self, now: float) -> Update:
        seconds, self._measured = max(now - self._measured, 1e-3), now
        streams = {}
        for name, stream in self._streams.items():
            meter = stream.meter
            streams[name] = StreamStats(*meter.read(seconds), meter.frames, meter.dropped, stream.people)
            if stream.steps_back >= STEPS_BACK:
                self._clashes.warn(
                    f"The time of the stream {name!r} keeps stepping back. Do two senders share that name?"
                )
            stream.steps_back = 0
        fps, lag = self._meter.read(seconds)
        frames, dropped, seq = self._meter.frames, self._meter.dropped, next(self._stats_seq)
        stats = Stats(
            seq=seq, fps=fps, lag=lag, frames=frames, dropped=dropped, refused=self._refused, streams=streams
        )
        return Update("", labels=self.recognizers.labels, stats=stats)
