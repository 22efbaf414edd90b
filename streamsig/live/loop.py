"""The run loop: from sources, through the recognizers, to sinks."""

import math
import sys
import threading
import time
from collections.abc import Iterable, Sequence

import numpy as np
from threadpoolctl import threadpool_limits

from streamsig.capture.intake import Intake, Source
from streamsig.capture.network.endpoints import FeedAddress
from streamsig.compiling import announce_compiling, quick_kernel_loading
from streamsig.counting.counter import warm_up
from streamsig.errors import StreamsigError
from streamsig.live.hub import Hub
from streamsig.live.updates import Sink, Stats, Update
from streamsig.recognition.engine import Engine
from streamsig.recognition.model import Model
from streamsig.recognition.recognizer import Recognizer

WARM_UP_STEPS = 8


class Loop:
    """Making one compiles all that it will need. It then runs in a thread of its own.

    With no model, it counts whatever repeats.
    """

    def __init__(self, sources: Sequence[Source], model: Model | None, sensitivity: float = 0.5) -> None:
        names = [source.endpoint if isinstance(source, FeedAddress) else source.name for source in sources]
        if twice := [name for name in names if names.count(name) > 1]:
            raise StreamsigError(f"Two sources are called {twice[0]!r}. Leave one out, or rename its file.")
        self.stopped = threading.Event()
        self._stopping = False
        self._sources, self._sensitivity, self._engine = (
            sources,
            sensitivity,
            Engine(model) if model else None,
        )
        self._error: Exception | None = None
        with announce_compiling(), quick_kernel_loading():
            self._warm_up()

    def start(self, sinks: Sequence[Sink], seconds: float | None = None) -> None:
        """Run until the sources end, `seconds` have passed or it is interrupted. Then `stopped` is set."""
        threading.Thread(target=self._run, args=(sinks, seconds), name="recognition", daemon=True).start()

    def interrupt(self) -> None:
        """Ask it to stop. A signal handler may call this."""
        self._stopping = True

    def stop(self) -> None:
        """Wait until the sinks have been given the end of every event. Raise what went wrong, if anything."""
        self.interrupt()
        if not sys.is_finalizing():  # by then, the thread has been frozen
            self.stopped.wait()
        if self._error:
            raise self._error

    def _run(self, sinks: Sequence[Sink], seconds: float | None) -> None:
        hub, deadline = Hub(self._engine, self._sensitivity), time.monotonic() + (seconds or math.inf)

        def tell(all_news: Iterable[Update | Stats]) -> None:
            for news in all_news:
                for sink in sinks:
                    sink(news)

        try:
            # On products this small, a pool's threads spend longer waking up than working.
            with threadpool_limits(1, "blas"), Intake(self._sources) as intake:
                try:
                    while not (intake.finished or self._stopping or time.monotonic() > deadline):
                        tell(hub.receive(intake.take()))
                finally:
                    tell(hub.close())
        except Exception as error:
            self._error = error
        finally:
            self.stopped.set()

    def _warm_up(self) -> None:
        """Show each variant a trembling body, so that every kernel is loaded before a real frame needs it."""
        if self._engine is None:
            return warm_up()
        model, random = self._engine.model, np.random.default_rng(0)
        for body in (variant.body for variant in model.variants):
            recognizer = Recognizer(model, body.layout, sensitivity=self._sensitivity, engine=self._engine)
            rest = body.rest.reshape(body.people, -1, body.dims)
            for step in range(WARM_UP_STEPS):
                recognizer.push(rest + random.normal(0, 0.1, rest.shape), step / body.rate)
            recognizer.close()
