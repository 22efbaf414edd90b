"""A `Session` as a process: what `live`, `demo` and `record` add to it is signals, a view and the exit.

The main thread draws, because macOS allows windows nowhere else.
"""

from __future__ import annotations

import gc
import logging
import math
import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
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
from streamsig.live.sinks.background import BackgroundSink, StuckError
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
    *,
    options: ReadOptions | None = None,
    speed: float = 1.0,
    count: bool = False,
    seconds: float | None = None,
    sinks: Sequence[Sink] = (),
    **settings: Any,
) -> None:
    """Run until the sources end, `seconds` have passed, or the user stops it. `settings` are `Session`'s."""
    with _exit_if_stuck(), ExitStack() as stack:
        gc.disable()  # starting makes a great many objects and no garbage
        stack.callback(gc.enable)
        # First of all, so that subscribers join during the slow imports below.
        publisher = stack.enter_context(closing(_bind(outputs))) if outputs.publish else None
        from streamsig.live.session import Session
        from streamsig.recognition.model_file import load

        model = None if count and not model_path else load(model_path)
        reading: dict[str, Any] = asdict(options or ReadOptions()) | {"speed": speed}
        kinds = [source_kind(s, reading["format"]) if isinstance(s, str) else "pose feed" for s in sources]
        refuse_unused(reading, kinds, model.people if model else 1)
        session, scene = Session(sources, model, count=count, **reading, **settings), Scene()
        signals, sinks = list[bool](), [*filter(None, [publisher]), *sinks]

        def interrupt() -> None:
            signals.append(True)
            for sink in (*sinks, notes):
                if isinstance(sink, BackgroundSink):
                    sink.hurry = True

        notes = _Notes()
        stack.enter_context(on_interruption(interrupt, GRACE_SECONDS))
        stack.enter_context(notes.forwarding())
        for sink in outputs.sinks(session.labels):
            sinks.append(stack.enter_context(closing(sink)))
        if publisher:
            log.info("Publishing on %s", publisher.endpoint)
            publisher.link.settle()
        if view := _open_view(outputs):
            stack.callback(view.close)
            sinks.append(scene)
        for sink in sinks:
            session.add_sink(sink)
        gc.freeze()  # or a full collection would stall recognition while it visits all that Numba has made
        gc.enable()
        with session:
            _watch(session, seconds, lambda: not signals and (view is None or view.draw(scene.panels())))


def _watch(session: Session, seconds: float | None, goes_on: Callable[[], bool]) -> None:
    """Drawing gets at most two thirds of the time."""
    spent, deadline = 0.0, time.monotonic() + (seconds or math.inf)
    while not session.wait(max(DRAW_SECONDS - spent, spent / 2)):
        if (began := time.monotonic()) > deadline or not goes_on():
            return
        spent = time.monotonic() - began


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


@contextmanager
def _exit_if_stuck() -> Iterator[None]:
    try:
        yield
    except StuckError:
        os._exit(1)  # all else is closed, and Python's own exit would wait for the stuck thread's lock


class _Notes(BackgroundSink[str]):
    """Writes the log in a thread, so that a blocked standard error cannot hold up recognition."""

    limit = 1000

    def __init__(self) -> None:
        super().__init__("standard error")

    def write(self, note: str) -> None:
        sys.stderr.write(f"{note}\n")  # looked up each time, because the terminal view replaces it

    @contextmanager
    def forwarding(self) -> Iterator[None]:
        handler = logging.Handler()
        handler.emit = lambda record: self.put(record.getMessage())  # type: ignore[method-assign]
        handlers, log.handlers = log.handlers, [handler]
        try:
            yield
        finally:
            log.handlers = handlers
            self.close()
