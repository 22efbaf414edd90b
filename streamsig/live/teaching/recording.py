"""Recording prompted takes: frames from a session, keys from the person, prompts on the screen."""

import logging
import math
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from copy import copy

from streamsig.capture.sources import Source
from streamsig.capture.sources.performer import PerformerSource
from streamsig.live.session import Session
from streamsig.live.teaching.keyboard import typed_keys
from streamsig.live.teaching.sequence import TakeSequence
from streamsig.live.updates import Update
from streamsig.live.window.screen import Screen
from streamsig.pose.frame import Frame

log = logging.getLogger("streamsig")
REFRESH_SECONDS = 1 / 30
SILENCE_SECONDS = 4.0


def record_takes(
    sequence: TakeSequence, source: Source, screen: Screen | None, interrupted: Callable[[], bool] = bool
) -> bool:
    """Until the last take, the end of the source, `q` or `interrupted()`. Returns whether it was stopped."""
    sink = _SequenceSink(sequence, source)
    with ExitStack() as stack:
        typed = stack.enter_context(typed_keys())
        if screen:
            from streamsig.live.teaching.prompter import Prompter

            prompter = Prompter()
            stack.enter_context(closing(screen))
        session = stack.enter_context(Session(source, sinks=[sink]))
        while not (session.wait(REFRESH_SECONDS) or sequence.finished):
            if time.monotonic() - sink.heard > SILENCE_SECONDS:
                if sequence.take is None:
                    break
                sink.frame, sink.heard = None, math.inf
                log.warning("The source has gone silent. Waiting for it; Ctrl-C stops.")
            with sink.lock:
                moment = copy(sequence)
            key = (screen and screen.show(prompter.draw(moment, sink.frame))) or typed()
            if key == "q" or interrupted():
                return True
            if key == "r":
                with sink.lock:
                    sequence.redo()
    return False


class _SequenceSink:
    """Gives the first stream's frames to the sequence, and cues the synthetic performer."""

    def __init__(self, sequence: TakeSequence, source: Source) -> None:
        self.frame: Frame | None = None
        self.heard, self.lock = math.inf, threading.Lock()
        self._sequence, self._streams = sequence, list[str]()
        self._performer = source if isinstance(source, PerformerSource) else None
        if self._performer:
            self._performer.improvising = False

    def send(self, update: Update) -> None:
        if update.frame is None:
            return
        if update.stream not in self._streams and len(self._streams) < 2:
            self._streams.append(update.stream)
            if len(self._streams) > 1:
                log.warning(
                    "The feed has several streams. Recording %r; choose with --stream.", self._streams[0]
                )
        if update.stream == self._streams[0]:
            self.frame, self.heard = update.frame, time.monotonic()
            with self.lock:
                self._push(update.frame)

    def close(self) -> None:
        pass

    def _push(self, frame: Frame) -> None:
        sequence, was_recording = self._sequence, self._sequence.recording
        sequence.push(frame)
        performer, label = self._performer, sequence.take.label if sequence.take else ""
        if performer and label in performer.names and not was_recording:
            (performer.act if sequence.recording else performer.get_ready)(label)
