"""Where a live run's results go. This module is light, so that the port is bound before anything slow."""

import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from streamsig.capture.network.endpoints import PREDICTIONS
from streamsig.capture.network.keys import Keys
from streamsig.live.background import Background
from streamsig.live.printing import print_message
from streamsig.live.scene import Panel, Scene
from streamsig.live.unmirroring import as_filmed
from streamsig.live.updates import Stats, Update

log = logging.getLogger("streamsig")
MAX_WAITING_NOTES = 1000
MAX_WAITING_PICTURE_BYTES = 512 << 20
PANEL_BYTES = 20_000
MAX_WAITING_OSC = 1000
VIDEO_PATIENCE = 10.0
"""A video that is not finished properly cannot be played."""


@dataclass(frozen=True)
class Outputs:
    """The fields are the options of `streamsig live`."""

    publish: str | None = PREDICTIONS
    keys: Keys = field(default_factory=Keys)
    as_json: bool = False
    states: bool = False
    window: bool = True
    osc: Sequence[str] = ()
    events: Sequence[Path] = ()
    record: Path | None = None
    save_video: Path | None = None


class StuckError(Exception):
    """An output takes nothing any more, and its thread cannot be stopped."""


class _Forward(logging.Handler):
    def __init__(self, notes: Background[str]) -> None:
        super().__init__()
        self._notes = notes

    def emit(self, record: logging.LogRecord) -> None:
        self._notes.put(record.getMessage())


def _print_note(note: str) -> None:
    sys.stderr.write(f"{note}\n")  # looked up each time, because the terminal view replaces it


class Writers:
    """A sink for the outputs that can be slow. Each has a thread, and is imported only if asked for."""

    def __init__(self) -> None:
        self.hurried = False
        """Whether `close` may leave behind an output that is stuck."""
        self._threads: list[Background[Any]] = []
        self._sinks: list[Callable[[Update], None]] = []
        self._filmed = Scene()

    def __call__(self, news: Update | Stats) -> None:
        if isinstance(news, Stats):
            self._filmed(news)
            return
        for sink in self._sinks:
            sink(news)

    def open(self, outputs: Outputs, labels: Sequence[str]) -> None:
        printer = self._start(Background("standard output", lambda it: print_message(it, outputs.as_json)))
        self._send_messages(printer, outputs.states)
        for path in outputs.events:
            from streamsig.live.event_log import EventLog

            events = EventLog(path)
            self._send_messages(self._start(Background(str(path), events.write, events.close)), states=False)
        for target in outputs.osc:
            self._open_osc(target, labels)
        if outputs.record:
            self._open_recorder(outputs.record)
        if outputs.save_video:
            self._open_video(outputs.save_video, labels)

    @property
    def unread(self) -> bool:
        """Whether a pipe's reader, such as `head`, has gone."""
        return any(isinstance(thread.error, BrokenPipeError) for thread in self._threads)

    def close(self) -> None:
        """Write what is waiting, and raise the first failure."""
        for thread in self._threads:
            thread.close()
        if stuck := [thread for thread in self._threads if not thread.wait(lambda: self.hurried)]:
            raise StuckError(stuck[0].name)
        if errors := [thread.error for thread in self._threads if thread.error]:
            raise errors[0]

    @contextmanager
    def carrying_notes(self) -> Iterator[None]:
        """Within it, standard error cannot hold up whoever logs a note."""
        notes = self._start(Background("standard error", _print_note, limit=MAX_WAITING_NOTES))
        handlers, log.handlers = log.handlers, [_Forward(notes)]
        try:
            yield
        finally:
            log.handlers = handlers

    def _start(self, thread: Background[Any]) -> Background[Any]:
        self._threads.append(thread)
        return thread

    def _send_messages(self, thread: Background[Any], states: bool) -> None:
        def sink(update: Update) -> None:
            for event in update.events:
                thread.put(event, vital=True)
            if states and update.state:
                thread.put(update.state)

        self._sinks.append(sink)

    def _open_osc(self, target: str, labels: Sequence[str]) -> None:
        from streamsig.live.osc import OscSender

        sender = OscSender(target, labels)
        thread = self._start(Background(f"OSC {target}", sender.send, sender.close, MAX_WAITING_OSC))

        def sink(update: Update) -> None:
            if update.state or update.gone:
                thread.put(replace(update, frame=None), vital=bool(update.events) or update.gone)

        self._sinks.append(sink)

    def _open_recorder(self, folder: Path) -> None:
        from streamsig.live.recorder import Recorder, poses_used

        recorder = Recorder(folder)
        thread = self._start(Background(str(folder), recorder.write, recorder.close))
        self._sinks.append(lambda update: thread.put(poses_used(update), vital=update.gone))

    def _open_video(self, path: Path, labels: Sequence[str]) -> None:
        from streamsig.live.window import open_video

        saver, scene = open_video(path, labels), self._filmed

        def draw(panels: list[Panel]) -> None:
            if not self.hurried:  # the video then ends where it has got to
                saver.draw(panels)

        thread = Background(str(path), draw, saver.close, MAX_WAITING_PICTURE_BYTES, VIDEO_PATIENCE)
        self._start(thread)

        def sink(update: Update) -> None:
            scene(as_filmed(update))
            if update.frame and (panels := scene.panels()) and panels[0].stream == update.stream:
                pictures = sum(it.frame.image.nbytes for it in panels if it.frame.image is not None)
                thread.put(panels, size=PANEL_BYTES + pictures)

        self._sinks.append(sink)
