"""A live run from start to finish, as the commands use it.

Recognition has a thread of its own, and the main thread draws, because macOS allows windows nowhere else.
"""

from __future__ import annotations

import gc
import logging
import os
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from streamsig.capture.network.keys import Keys
from streamsig.capture.network.link import Link
from streamsig.capture.options import ReadOptions
from streamsig.capture.source_kinds import refuse_unused, source_kind
from streamsig.errors import StreamsigError
from streamsig.live.interruption import on_interruption
from streamsig.live.outputs import Outputs, StuckError, Writers
from streamsig.live.publisher import publish
from streamsig.live.scene import Scene, View
from streamsig.live.unmirroring import as_filmed
from streamsig.live.updates import Sink

if TYPE_CHECKING:
    from streamsig.capture.intake import Source
    from streamsig.live.loop import Loop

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
    sensitivity: float = 0.5,
    seconds: float | None = None,
    sinks: Sequence[Sink] = (),
) -> None:
    """Run until the sources end, `seconds` have passed, or the user stops it.

    `options` and `speed` are for the sources that are given by name. With `count` and no model,
    it counts whatever repeats.
    """
    with ExitStack() as stack:
        gc.disable()  # starting makes a great many objects and no garbage
        stack.callback(gc.enable)
        link, writers = None, Writers()
        if outputs.publish:  # first of all, so that subscribers join during the slow imports below
            link = stack.enter_context(closing(_bind(outputs.publish, outputs.keys)))
        from streamsig.capture.sources import find_source
        from streamsig.counting.counter import LABEL
        from streamsig.live.loop import Loop
        from streamsig.recognition.model_file import load

        model, options = None if count and not model_path else load(model_path), options or ReadOptions()
        labels, people = (model.labels, model.people) if model else ((LABEL,), 1)
        kinds = [source_kind(s, options.format) if isinstance(s, str) else "pose feed" for s in sources]
        refuse_unused(asdict(options) | {"speed": speed}, kinds, people)
        options = replace(options, people=max(options.people, people))
        found = [find_source(s, speed=speed, **asdict(options)) if isinstance(s, str) else s for s in sources]
        loop = Loop(found, model, sensitivity)

        def interrupt() -> None:
            writers.hurried = True
            loop.interrupt()

        stack.enter_context(on_interruption(interrupt, GRACE_SECONDS))
        after_writing = stack.enter_context(ExitStack())
        stack.callback(_finish_writing, writers, link)
        writers.open(outputs, labels)
        stack.enter_context(writers.carrying_notes())
        if link:
            log.info("Publishing on %s", link.endpoint)
            link.settle()
            sinks = [partial(publish, link), *sinks]
        view = _open_view(outputs, labels)
        if view:
            after_writing.callback(view.close)
        gc.freeze()  # or a full collection would stall the loop while it visits all that Numba has made
        gc.enable()
        scene = Scene()
        loop.start([*sinks, writers, *([lambda news: scene(as_filmed(news))] if view else [])], seconds)
        stack.callback(loop.stop)
        _watch(loop, writers, scene, view)


def _bind(endpoint: str, keys: Keys) -> Link:
    try:
        return Link(endpoint, keys, bind=True)
    except StreamsigError as error:
        raise StreamsigError(f"{error} That is where --publish points; --no-publish turns it off.") from None


def _open_view(outputs: Outputs, labels: Sequence[str]) -> View | None:
    if outputs.window:
        from streamsig.live.window import open_window

        if window := open_window(labels):
            return window
    if outputs.as_json or not sys.stdout.isatty():
        return None
    from streamsig.live.terminal import TerminalView

    return TerminalView()


def _watch(loop: Loop, writers: Writers, scene: Scene, view: View | None) -> None:
    spent = 0.0
    while not loop.stopped.wait(max(DRAW_SECONDS - spent, spent / 2)) and not writers.unread:
        began = time.monotonic()
        if view and not view.draw(scene.panels()):
            return
        spent = time.monotonic() - began


def _finish_writing(writers: Writers, link: Link | None) -> None:
    try:
        writers.close()
    except StuckError:
        if link:
            link.close()
        # All else is done, and Python's own exit would wait for the lock that the stuck thread holds.
        os._exit(1)
