"""A `Session` as a process: what `live`, `demo` and `record` add to it is signals, a view and the exit.

The main thread draws, because macOS allows windows nowhere else.
"""

from __future__ import annotations

import gc
import logging
import os
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from streamsig.capture.options import ReadOptions
from streamsig.capture.source_kinds import refuse_unused, source_kind
from streamsig.cli.interruption import on_interruption
from streamsig.cli.output_options import Outputs
from streamsig.errors import StreamsigError
from streamsig.live.scene import Scene, View
from streamsig.live.sinks import Sink
from streamsig.live.sinks.background import BackgroundSink
from streamsig.live.sinks.zeromq import PublishSink

if TYPE_CHECKING:
    from streamsig.capture.sources import Source
    from streamsig.live.session import Session

log = logging.getLogger("streamsig")
DRAW_SECONDS = 1 / 30
GRACE_SECONDS = 15.0
"""Outputs that are slow, but not stuck, get this long to finish after a signal."""


def run_live(
    sources: Sequence[str | Source],
    model_path: Path | None,
    outputs: Outputs,
    sinks: Sequence[Sink] = (),
    options: ReadOptions | None = None,
    **settings: Any,
) -> None:
    """Run until the sources end or the user stops it. `settings` are those of `Session`."""
    threads: list[BackgroundSink[Any]] = []

    def hurry() -> None:
        for sink in threads:
            sink.hurry = True

    with ExitStack() as stack:
        # Python's own exit would wait for a lock that a stuck thread holds.
        stack.callback(lambda: any(sink.stuck for sink in threads) and os._exit(1))
        gc.disable()  # starting makes a great many objects and no garbage
        stack.callback(gc.enable)
        # First of all, so that subscribers join during the slow imports below.
        publisher = stack.enter_context(closing(_bind(outputs))) if outputs.publish else None
        session, scene = _session(sources, model_path, settings | asdict(options or ReadOptions())), Scene()
        signals = stack.enter_context(on_interruption(hurry, GRACE_SECONDS))
        threads.append(stack.enter_context(_log_in_background()))
        sinks = [*sinks, *(stack.enter_context(closing(sink)) for sink in outputs.sinks(session.labels))]
        threads += [sink for sink in sinks if isinstance(sink, BackgroundSink)]
        if publisher:
            log.info("Publishing on %s", publisher.endpoint)
            publisher.link.settle()
        if view := _open_view(outputs):
            stack.callback(view.close)
        for sink in filter(None, [publisher, *sinks, scene if view else None]):
            session.add_sink(sink)
        gc.freeze()  # or a full collection would stall recognition while it visits all that Numba has made
        gc.enable()
        with session:
            spent = 0.0  # drawing gets at most two thirds of the time
            while not (session.wait(max(DRAW_SECONDS - spent, spent / 2)) or signals):
                began = time.monotonic()
                if view and not view.draw(scene.panels()):
                    break
                spent = time.monotonic() - began


def _session(sources: Sequence[str | Source], model_path: Path | None, settings: dict[str, Any]) -> Session:
    from streamsig.capture.sources.performer import PerformerSource
    from streamsig.live.session import Session
    from streamsig.recognition.model_file import load

    model = (
        None if settings.get("count") and not model_path else load(model_path, track=settings.get("track"))
    )
    kinds = [source_kind(s, settings["format"]) if isinstance(s, str) else "pose feed" for s in sources]
    refuse_unused(settings, kinds, model.people if model else 1)
    session = Session(sources, model, **settings)
    for source in session.sources if model_path else ():
        if isinstance(source, PerformerSource):
            source.wanted = session.labels
    return session


def _bind(outputs: Outputs) -> PublishSink:
    try:
        return PublishSink(outputs.publish or "", outputs.keys)
    except StreamsigError as error:
        raise StreamsigError(f"{error} That is where --publish points; --no-publish turns it off.") from None


def _open_view(outputs: Outputs) -> View | None:
    from streamsig.live.window.screen import open_screen

    if not outputs.no_window and (screen := open_screen()):
        from streamsig.live.window.views import Window

        return Window(screen)
    if outputs.as_json or not sys.stdout.isatty():
        return None
    from streamsig.live.terminal import TerminalView

    return TerminalView()


class _LogSink(BackgroundSink[str]):
    limit = 1000

    def write(self, line: str) -> None:
        sys.stderr.write(f"{line}\n")  # looked up each time, because the terminal view replaces it


@contextmanager
def _log_in_background() -> Iterator[_LogSink]:
    """Within it, a blocked standard error cannot hold up whoever logs."""
    with closing(_LogSink("standard error")) as sink:
        handlers, log.handlers = log.handlers, [handler := logging.Handler()]
        handler.emit = lambda record: sink.put(record.getMessage())  # type: ignore[method-assign]
        try:
            yield sink
        finally:
            log.handlers = handlers
