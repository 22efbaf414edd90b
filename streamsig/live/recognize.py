"""Live recognition as a Python generator."""

import os
import queue
from collections.abc import Generator, Sequence
from contextlib import suppress
from typing import Any

from streamsig.capture.network.keys import FileName
from streamsig.capture.sources import SourceName, find_source
from streamsig.live.loop import Loop
from streamsig.live.updates import Stats, Update
from streamsig.recognition.messages import Event, State
from streamsig.recognition.model import Model
from streamsig.recognition.model_file import load

MAX_WAITING_STATES = 1000


def recognize(
    source: SourceName | Sequence[SourceName] = "webcam",
    model: Model | FileName | None = None,
    *,
    count: bool = False,
    sensitivity: float = 0.5,
    states: bool = False,
    seconds: float | None = None,
    **settings: Any,
) -> Generator[Event | State, None, None]:
    """The events of one source or a list of them, as they happen; with `states`, the states too.

    It ends with its sources, after `seconds`, or when it is closed. Recognition runs in a thread, so
    taking your time over an event loses no other. `settings` are those of `open_source`.
    With `count` and no model, the events are the repetitions of whatever repeats.
    """
    names = [source] if isinstance(source, str | int | os.PathLike) else source
    if not isinstance(model, Model):
        model = None if count and model is None else load(model)
    loop = Loop(
        [find_source(name, **{"people": model.people if model else 1, **settings}) for name in names],
        model,
        sensitivity,
    )
    return _messages(loop, states, seconds)


def _messages(loop: Loop, states: bool, seconds: float | None) -> Generator[Event | State, None, None]:
    waiting: queue.SimpleQueue[Event | State] = queue.SimpleQueue()

    def collect(news: Update | Stats) -> None:
        if isinstance(news, Update):
            for event in news.events:
                waiting.put(event)
            if states and news.state and waiting.qsize() < MAX_WAITING_STATES:
                waiting.put(news.state)

    loop.start([collect], seconds)
    try:
        while not (loop.stopped.is_set() and waiting.empty()):
            with suppress(queue.Empty):
                yield waiting.get(timeout=0.05)
    finally:
        loop.stop()
