"""Running a lesson: frames from a source, keys from the person, prompts on the screen."""

import logging
import math
import queue
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress

from streamsig.capture.replay import Frames
from streamsig.live.interruption import on_interruption
from streamsig.live.teaching.keyboard import typed_keys
from streamsig.live.teaching.lesson import Lesson
from streamsig.live.window.screen import Screen
from streamsig.pose.frame import Frame

log = logging.getLogger("streamsig")
REFRESH_SECONDS = 1 / 30
SILENCE_SECONDS = 4.0
GRACE_SECONDS = 30.0
"""After Ctrl-C, a take that is being written to a slow disk gets this long."""


def run_lesson(lesson: Lesson, frames: Frames, screen: Screen | None) -> bool:
    """Until the last take, the end of the frames, `q` or Ctrl-C. Returns whether the person stopped it."""
    signals: list[bool] = []
    with (
        on_interruption(lambda: signals.append(True), GRACE_SECONDS),
        typed_keys() as typed,
        closing(_Source(frames)) as source,
        _prompts(screen, lesson) as show,
    ):
        latest, silent_at = None, math.inf
        while not (lesson.finished or source.ended):
            for latest in source.arrivals(REFRESH_SECONDS):
                lesson.push(latest)
                silent_at = time.monotonic() + SILENCE_SECONDS
                if lesson.finished:
                    break
            if time.monotonic() > silent_at:
                if lesson.take is None:
                    break
                latest, silent_at = None, math.inf
                log.warning("The source has gone silent. Waiting for it; Ctrl-C stops.")
            key = show(latest) or typed()
            if key == "q" or signals:
                return True
            if key == "r":
                lesson.redo()
    return False


@contextmanager
def _prompts(screen: Screen | None, lesson: Lesson) -> Iterator[Callable[[Frame | None], str]]:
    """Yields a function that shows a frame and gives the key pressed in the window."""
    if screen is None:
        yield lambda frame: ""
        return
    from streamsig.live.teaching.prompter import Prompter

    prompter = Prompter()
    with closing(screen):
        yield lambda frame: screen.show(prompter.draw(lesson, frame))


class _Source:
    """Reads one stream in a thread, so that drawing costs no frame and a silent feed blocks no key."""

    def __init__(self, frames: Frames) -> None:
        self.ended = False
        self._queue: queue.SimpleQueue[Frame | Exception | None] = queue.SimpleQueue()
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._read, args=[frames], daemon=True)
        self._thread.start()

    def arrivals(self, seconds: float) -> Iterator[Frame]:
        deadline = time.monotonic() + seconds
        with suppress(queue.Empty):
            while not self.ended and (left := deadline - time.monotonic()) > 0:
                item = self._queue.get(timeout=left)
                if isinstance(item, Exception):
                    raise item
                if item is None:
                    self.ended = True
                else:
                    yield item

    def close(self) -> None:
        self._closed.set()
        self._thread.join(0.5)

    def _read(self, frames: Frames) -> None:
        stream, others = None, False
        try:
            with closing(frames):
                for frame in frames:
                    if self._closed.is_set():
                        break
                    stream = stream or frame.stream
                    if frame.stream == stream:
                        self._queue.put(frame)
                    elif not others:
                        others = True
                        log.warning(
                            "The feed has several streams. Recording %r; choose with --stream.", stream
                        )
        except Exception as error:
            self._queue.put(error)
        self._queue.put(None)
