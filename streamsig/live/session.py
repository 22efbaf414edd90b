"""Everything live: sources in, sinks out.

Each source is read in a thread of its own, which gives its frames to the `Hub` and the hub's updates to the
sinks. One lock covers that, so whatever else takes the lock happens between two frames.
"""

import logging
import math
import os
import sys
import threading
import time
from collections import deque
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import chain
from typing import Any, Self

from threadpoolctl import threadpool_limits

from streamsig.capture.network.keys import FileName
from streamsig.capture.options import ReadOptions
from streamsig.capture.source_kinds import SourceName
from streamsig.capture.sources import Arrival, Refusal, Source
from streamsig.capture.sources.lookup import find_source
from streamsig.errors import StreamsigError
from streamsig.live.hub import Hub
from streamsig.live.recognizers import RecognizerFactory
from streamsig.live.sinks import Sink
from streamsig.live.takes import History, Take
from streamsig.live.trainer import Trainer, Training
from streamsig.live.updates import Update
from streamsig.pose.frame import Frame
from streamsig.recognition.model import Model
from streamsig.recognition.model_file import load

log = logging.getLogger("streamsig")
Sources = SourceName | Source | Sequence[SourceName | Source]
TICK_SECONDS = 0.05
RELEASE_SECONDS = 1.0
"""How long a source that is replaced gets to let go of its camera or port."""
STOP_SECONDS = 0.2


class Session:
    """Recognizes what its sources deliver and tells its sinks, from `start` until `stop`, or within `with`.

    `sources` are one or several names as `open_source` takes them, with its `settings`; or `Source`s. With no
    `model` it passes on poses only, or with `count` counts whatever repeats. The sources stop after
    `seconds`. Any thread may call any method.
    """

    def __init__(
        self,
        sources: Sources = "webcam",
        model: Model | FileName | None = None,
        sinks: Iterable[Sink] = (),
        *,
        sensitivity: float = 0.5,
        count: bool = False,
        seconds: float | None = None,
        **settings: Any,
    ) -> None:
        self.sources: Sequence[Source] = ()
        self.error: BaseException | None = None
        """What made a source or a sink fail. `stop` raises it."""
        self._count, self._seconds, self._sinks = count, seconds or math.inf, tuple(sinks)
        self._hub = Hub(RecognizerFactory(_loaded(model), count))
        self._history, self._trainer = History(), Trainer(self.swap_model)
        self._lock = threading.RLock()
        self._arrived: deque[tuple[threading.Event, Iterable[Arrival | Refusal]]] = deque()
        self._outbox: deque[Update] = deque()
        self._readers: dict[str, threading.Thread] = {}
        self._stop_reading, self._idle, self._stopped = (threading.Event() for _ in range(3))
        self._ticker = threading.Thread(target=self._tick, name="session", daemon=True)
        self._resources = ExitStack()
        self.set_sensitivity(sensitivity)
        self.set_sources(sources, **settings)

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def model(self) -> Model | None:
        return self._hub.recognizers.model

    @property
    def labels(self) -> Sequence[str]:
        return self._hub.recognizers.labels

    @property
    def is_recording(self) -> bool:
        """Whether a take is open."""
        return any(take.is_open for take in self._history.takes)

    def start(self) -> None:
        with self._lock:
            if self._stopped.is_set():
                raise StreamsigError("This session has been stopped. Make a new one.")
            if self._ticker.ident is None:
                # On products this small, a pool's threads spend longer waking up than working.
                self._resources.enter_context(threadpool_limits(1, "blas"))
                self._ticker.start()
                self._start_reading()

    def wait(self, seconds: float | None = None) -> bool:
        """Wait until no source runs any more, or `seconds` have passed. Returns whether none runs."""
        if not self._idle.wait(seconds):
            return False
        with self._lock:  # until the sinks have had the last events
            return True

    def stop(self) -> None:
        """End the open events, close the sources and sinks, and raise `error` if there is one.

        Called from a sink, it only stops the sources.
        """
        if sys.is_finalizing():  # the threads have been frozen, perhaps holding the lock
            return
        with self._lock:
            self._halt()
            is_own_thread = threading.current_thread() in (self._ticker, *self._readers.values())
            if self._stopped.is_set() or is_own_thread:
                return
            self._stopped.set()
            sinks, self._sinks = self._sinks, ()
        with self._resources:
            for sink in reversed(sinks):
                self._resources.callback(sink.close)
            self._trainer.close()
            _join(self._readers.values(), STOP_SECONDS)
            if self.error:
                raise self.error

    def set_sources(self, sources: Sources, **settings: Any) -> None:
        """Read these instead, looking for what the model needs. Open events end; `error` is cleared."""
        if model := self.model:
            given = ReadOptions(people=settings.get("people", 1), track=settings.get("track"))
            needed = given.looking_for(model.people, model.track)
            settings |= {"people": needed.people, "track": needed.track}
        listed = sources if isinstance(sources, Sequence) and not isinstance(sources, str) else [sources]
        found = [find_source(s, **settings) if isinstance(s, str | int | os.PathLike) else s for s in listed]
        names = [source.name for source in found]
        if twice := [name for name in names if names.count(name) > 1]:
            raise StreamsigError(f"Two sources are called {twice[0]!r}. Leave one out, or rename its file.")
        with self._lock:
            self.sources = found
            if self._ticker.ident is None:
                return
            self._stop_reading.set()
            self._tell(self._hub.close())
        _join(self._readers.values(), RELEASE_SECONDS)
        with self._lock:
            if self.sources is found and not self._stopped.is_set():
                self._start_reading()

    def add_sink(self, sink: Sink) -> None:
        with self._lock:
            if self._stopped.is_set():
                raise StreamsigError("This session has been stopped, and takes no more sinks.")
            self._sinks += (sink,)

    def remove_sink(self, sink: Sink) -> None:
        """Close a sink. It alone is told that the open events have `stopped`."""
        with self._lock:
            if sink in self._sinks:
                self._sinks = tuple(other for other in self._sinks if other is not sink)
                for update in self._hub.last_updates():
                    sink.send(update)
        sink.close()

    def swap_model(self, model: Model | FileName | None) -> None:
        """Use this model from the next frame on. Open events end as `stopped`.

        A model that cannot use the frames of a running camera or file is refused.
        """
        recognizers = RecognizerFactory(_loaded(model), self._count)
        with self._lock:
            self._tell(self._hub.swap(recognizers))

    def set_sensitivity(self, value: float, label: str | None = None) -> None:
        """From 0 (fewest false events) to 1 (fewest misses), for one label or all. It outlasts a swap."""
        with self._lock:
            self._hub.set_sensitivity(value, label)

    def recent(self, start: float | None = None, end: float | None = None) -> list[Frame]:
        """The first stream's poses of the last minute, or those of them between two times on its clock."""
        start, end = -math.inf if start is None else start, math.inf if end is None else end
        with self._lock:
            return [frame for frame in self._history.frames if start <= frame.time <= end]

    def begin_take(self) -> Take:
        """Record the first stream's poses from the next frame on."""
        with self._lock:
            self._history.takes.append(take := Take())
        return take

    def train(self, data: Any, config: Any = "default", seed: int = 0, **settings: Any) -> Training:
        """Run `streamsig.train` in another process, and swap its model in. It cancels an earlier training."""
        return self._trainer.train(data, config, seed, **settings)

    def prepare_training(self) -> None:
        """Start that process and load its kernels, so that the first `train` is as quick as later ones."""
        self._trainer.warm_up()

    def _start_reading(self) -> None:
        self.error, self._stop_reading = None, threading.Event()
        self._readers = {
            source.name: threading.Thread(target=self._read, args=(source, self._stop_reading), daemon=True)
            for source in self.sources
        }
        (self._idle.clear if self._readers else self._idle.set)()
        for thread in self._readers.values():
            thread.start()

    def _read(self, source: Source, stop: threading.Event) -> None:
        failure, delivered = None, False
        try:
            with closing(source.read(stop)) as batches:
                for batch in batches:
                    if stop.is_set():
                        break
                    delivered = True
                    self._receive(batch, stop)
        except Exception as error:
            failure = error
        with self._lock:
            if stop.is_set():
                return
            self._tell(self._hub.close(source))
            self._readers = {name: thread for name, thread in self._readers.items() if name != source.name}
            if self._readers and delivered and isinstance(failure, StreamsigError):
                log.warning("%s The other sources go on.", failure)
                self.error = self.error or failure
            elif failure or not self._readers:
                self._halt(failure)

    def _tick(self) -> None:
        deadline = time.monotonic() + self._seconds
        while not self._stopped.wait(TICK_SECONDS):
            if time.monotonic() > deadline:
                self._halt()
            self._receive((), self._stop_reading)

    def _receive(self, batch: Iterable[Arrival | Refusal], stop: threading.Event) -> None:
        """The thread that gets the lock takes the batches of all that wait for it, to score them together."""
        self._arrived.append((stop, batch))
        with self._lock:
            waiting = [self._arrived.popleft() for _ in range(len(self._arrived))]
            try:
                if batches := [batch for stop, batch in waiting if not stop.is_set()]:
                    self._tell(self._hub.receive(chain.from_iterable(batches)))
            except Exception as error:
                self._halt(error)

    def _tell(self, updates: Sequence[Update]) -> None:
        """Updates that a sink causes, as by a swap, wait until all sinks have had the present one."""
        from_a_sink = bool(self._outbox)
        self._outbox.extend(updates)
        while self._outbox and not from_a_sink:
            update = replace(self._outbox[0], recording=True) if self.is_recording else self._outbox[0]
            self._history.add(update)
            for sink in self._sinks:
                try:
                    sink.send(update)
                except BaseException as error:  # also a sink's sys.exit(), which `stop` then raises
                    self._sinks = tuple(other for other in self._sinks if other is not sink)
                    self._resources.callback(sink.close)
                    self._halt(error)
            self._outbox.popleft()

    def _halt(self, error: BaseException | None = None) -> None:
        """Stop all sources and end the open events. The first error is kept."""
        with self._lock:
            self.error = self.error or error
            self._stop_reading.set()
            if not self._idle.is_set():
                self._idle.set()
                self._tell(self._hub.close())


def _join(threads: Iterable[threading.Thread], seconds: float) -> None:
    """A camera's driver may hang in a read, so this gives up in time."""
    deadline = time.monotonic() + seconds
    for thread in set(threads) - {threading.current_thread()}:
        thread.join(max(deadline - time.monotonic(), 0))


def _loaded(model: Model | FileName | None) -> Model | None:
    return model if model is None or isinstance(model, Model) else load(model)
