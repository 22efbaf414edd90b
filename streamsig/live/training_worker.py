"""The process in which a session trains. Pickles come on standard input and go out on standard output.

For a job it sends log records, reports of progress, and then the model or the error. It ends with its input.
"""

import logging
import logging.handlers
import os
import pickle
import signal
import sys
import threading
import traceback
from concurrent.futures import CancelledError
from contextlib import suppress

import streamsig

NICENESS = 5
"""Recognition and MediaPipe come first."""


class _Parent(logging.handlers.QueueHandler):
    """The session's process. Training calls it from several threads."""

    def __init__(self) -> None:
        super().__init__(None)  # type: ignore[arg-type]
        self._pipe, self._turn = os.fdopen(os.dup(1), "wb"), threading.RLock()
        os.dup2(2, 1)  # so that a library's print cannot get between the pickles

    def enqueue(self, reply: object) -> None:
        with self._turn, suppress(OSError):  # if the parent has gone, the next read says so
            self._pipe.write(pickle.dumps(reply))
            self._pipe.flush()

    def progress(self, what: str, share: float) -> None:
        with self._turn:
            self.enqueue((what, share))
            if not pickle.load(sys.stdin.buffer):
                raise CancelledError


def _train(job: tuple | str, parent: _Parent) -> object:
    if isinstance(job, str):
        from streamsig.capture.performer import take

        takes = [take(label, seed) for label in ("punch", "swipe_left") for seed in range(2)]
        return streamsig.train(takes, progress=parent.progress)
    folder, arguments, settings = job
    os.chdir(folder)
    return streamsig.train(*arguments, **settings, progress=parent.progress)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group, and is for the parent
    if sys.platform != "win32":
        os.nice(NICENESS)
    log = logging.getLogger("streamsig")
    log.addHandler(parent := _Parent())
    log.setLevel(logging.INFO)
    with suppress(EOFError):
        while job := pickle.load(sys.stdin.buffer):
            try:
                parent.enqueue(_train(job, parent))
            except Exception as error:
                if not isinstance(error, streamsig.StreamsigError):
                    error.add_note(traceback.format_exc())
                parent.enqueue(error)


if __name__ == "__main__":
    main()
