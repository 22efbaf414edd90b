"""Recording prompted takes: frames from a session, keys from the person, prompts on the screen."""

import logging
import math
import threading
import time
from collections.abc import Sequence
from contextlib import ExitStack, closing
from copy import copy

from streamsig.capture.sources import Source
from streamsig.capture.sources.performer import PerformerSource
from streamsig.errors import StreamsigError, suggestion
from streamsig.live.session import Session
from streamsig.live.sinks import Sink
from streamsig.live.teaching.keyboard import typed_keys
from streamsig.live.teaching.sequence import TakeSequence
from streamsig.live.updates import Update
from streamsig.live.window.screen import Screen
from streamsig.pose.frame import NONE, Frame

log = logging.getLogger("streamsig")
REFRESH_SECONDS = 1 / 30
SILENCE_SECONDS = 4.0


def record_takes(
    sequence: TakeSequence, source: Source, screen: Screen | None, signals: Sequence[int] = ()
) -> bool:
    """Returns False after the last take or the end of the source; True on `q`, or once `signals` has any."""
    sink = _SequenceSink(sequence, source)
    with ExitStack() as stack:
        typed = stack.enter_context(typed_keys())
        if screen:
            from streamsig.live.teaching.prompter import Prompter

            prompter = Prompter()
            stack.enter_context(closing(screen))
        session = stack.enter_context(Session(source, sinks=[sink]))
        while not session.wait(REFRESH_SECONDS):
            with sink.lock:
                moment, is_silent = copy(sequence), time.monotonic() - sink.heard > SILENCE_SECONDS
            if moment.finished or (is_silent and moment.take is None):
                break
            if is_silent:
                sink.frame, sink.heard = None, math.inf
                log.warning("The source has gone silent. Waiting for it; Ctrl-C stops.")
            key = (screen and screen.show(prompter.draw(moment, sink.frame))) or typed()
            if key == "q" or signals:
                return True
            if key == "r":
                with sink.lock:
                    sequence.redo()
    return False


class _SequenceSink(Sink):
    """Gives the first stream's frames to the sequence, and cues the synthetic performer."""

    def __init__(self, sequence: TakeSequence, source: Source) -> None:
        self.frame: Frame | None = None
        self.heard, self.lock = math.inf, threading.Lock()
        self._sequence, self._stream, self._warned = sequence, "", False
        self._performer = source if isinstance(source, PerformerSource) else None
        if self._performer:
            self._performer.improvising, known = False, self._performer.names
            if label := next(
                (take.label for take in sequence.takes if take.label not in (*known, NONE)), None
            ):
                raise StreamsigError(f"The performer cannot {label!r}. {suggestion(label, known)}")

    def send(self, update: Update) -> None:
        if update.frame is None:
            return
        self._stream, sequence, performer = self._stream or update.stream, self._sequence, self._performer
        if update.stream != self._stream:
            if not self._warned:
                log.warning("The feed has several streams. Recording %r; choose with --stream.", self._stream)
            self._warned = True
            return
        with self.lock:
            self.frame, self.heard, was_recording = update.frame, time.monotonic(), sequence.recording
            sequence.push(update.frame)
            if performer and sequence.take and sequence.take.label != NONE and not was_recording:
                (performer.act if sequence.recording else performer.get_ready)(sequence.take.label)
