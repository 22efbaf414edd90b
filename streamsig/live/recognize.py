"""Live recognition as a Python generator."""

import queue
from collections.abc import Generator
from contextlib import suppress
from typing import Any

from streamsig.capture.network.keys import FileName
from streamsig.live.session import Session, Sources
from streamsig.live.sinks import Sink
from streamsig.live.updates import Update
from streamsig.recognition.messages import Event, State
from streamsig.recognition.model import Model
from streamsig.recognition.model_file import load

MAX_WAITING_STATES = 1000


def recognize(
    source: Sources = "webcam",
    model: Model | FileName | None = None,
    *,
    states: bool = False,
    **settings: Any,
) -> Generator[Event | State, None, None]:
    """The events of one source or a list of them, as they happen; with `states`, the states too.

    It ends with its sources, or when it is closed. Recognition runs in a thread, so taking your time over an
    event loses no other. `settings` are those of `Session`. By default the starter for `track` runs.
    """
    if model is None and not settings.get("count"):
        model = load(track=settings.get("track"))
    inbox = _Inbox(states)
    return inbox.messages(Session(source, model, [inbox], **settings))


class _Inbox(Sink):
    def __init__(self, states: bool) -> None:
        self._states, self._waiting = states, queue.SimpleQueue[Event | State]()

    def send(self, update: Update) -> None:
        for event in update.events:
            self._waiting.put(event)
        if self._states and update.state and self._waiting.qsize() < MAX_WAITING_STATES:
            self._waiting.put(update.state)

    def messages(self, session: Session) -> Generator[Event | State, None, None]:
        with session:
            while not (session.wait(0) and self._waiting.empty()):
                with suppress(queue.Empty):
                    yield self._waiting.get(timeout=0.05)
