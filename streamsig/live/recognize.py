"""Live recognition as a Python generator."""

import math
import queue
import time
from collections.abc import Generator
from contextlib import suppress
from typing import Any

from streamsig.capture.network.keys import FileName
from streamsig.live.session import Session, Sources
from streamsig.live.updates import Update
from streamsig.recognition.messages import Event, State
from streamsig.recognition.model import Model
from streamsig.recognition.model_file import load

MAX_WAITING_STATES = 1000


def recognize(
    source: Sources = "webcam",
    model: Model | FileName | None = None,
    *,
    count: bool = False,
    states: bool = False,
    seconds: float | None = None,
    **settings: Any,
) -> Generator[Event | State, None, None]:
    """The events of one source or a list of them, as they happen; with `states`, the states too.

    It ends with its sources, after `seconds`, or when it is closed. Recognition runs in a thread, so
    taking your time over an event loses no other. `settings` are those of `Session`.
    With `count` and no model, the events are the repetitions of whatever repeats.
    """
    session = Session(source, load() if model is None and not count else model, count=count, **settings)
    return _Inbox(session, states).messages(seconds)


class _Inbox:
    """A sink that holds messages for the generator, and stops the session on time however slow its reader."""

    def __init__(self, session: Session, states: bool) -> None:
        self._session, self._states, self._deadline = session, states, math.inf
        self._waiting: queue.SimpleQueue[Event | State] = queue.SimpleQueue()
        session.add_sink(self)

    def send(self, update: Update) -> None:
        for event in update.events:
            self._waiting.put(event)
        if self._states and update.state and self._waiting.qsize() < MAX_WAITING_STATES:
            self._waiting.put(update.state)
        if time.monotonic() > self._deadline:
            self._deadline = math.inf
            self._session.stop()

    def close(self) -> None:
        pass

    def messages(self, seconds: float | None) -> Generator[Event | State, None, None]:
        self._deadline = time.monotonic() + (seconds or math.inf)
        with self._session as session:
            while not (session.wait(0) and self._waiting.empty()):
                with suppress(queue.Empty):
                    yield self._waiting.get(timeout=0.05)
