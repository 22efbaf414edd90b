"""Training in a worker process, which keeps its kernels loaded and never takes recognition's GIL."""

import logging
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from streamsig.errors import StreamsigError
from streamsig.live.recognizers import RecognizerFactory
from streamsig.recognition.model import Model

log = logging.getLogger("streamsig")
WORKER = [sys.executable, "-P", "-m", "streamsig.live.training_worker"]


class Training(Future[Model]):
    """A model on its way. It can be cancelled until it is swapped in, and is done once it is in use."""

    progress: tuple[str, float] = ("Starting", 0.0)
    """What is being done, and the share of the whole that is done."""


class Trainer:
    """Runs one training at a time, and gives each model to `use`. `training_worker.py` is the other end."""

    def __init__(self, use: Callable[[Model], object]) -> None:
        self._use, self._lock, self._closed = use, threading.RLock(), False
        self._worker: subprocess.Popen[bytes] | None = None
        self._latest: Training | None = None
        self._jobs = ThreadPoolExecutor(1, "training")

    def train(self, *arguments: Any, **settings: Any) -> Training:
        return self._submit((Path.cwd(), arguments, settings), self._use)

    def warm_up(self) -> None:
        """Train a small model and load it here, unless the worker has had a job."""
        if self._latest is None:
            self._submit("warm up", RecognizerFactory)

    def close(self) -> None:
        with self._lock:
            self._closed, worker = True, self._worker
        if self._latest:
            self._latest.cancel()
        if worker:
            worker.kill()
            worker.wait()
        self._jobs.shutdown(wait=False)

    def _submit(self, job: object, use: Callable[[Model], object]) -> Training:
        with self._lock:
            if self._closed:
                raise StreamsigError("This session has been stopped, and trains no more.")
            earlier, self._latest = self._latest, (training := Training())
            self._jobs.submit(self._run, job, training, use)
        if earlier:
            earlier.cancel()
        return training

    def _run(self, job: object, training: Training, use: Callable[[Model], object]) -> None:
        try:
            outcome = None if training.cancelled() else self._ask_worker(job, training)
        except Exception as error:
            outcome = error
        if not training.set_running_or_notify_cancel():
            return
        try:
            if not isinstance(outcome, Model):
                raise outcome or StreamsigError("The session was stopped before the model was trained.")
            use(outcome)
        except Exception as error:
            training.set_exception(error)
        else:
            training.set_result(outcome)

    def _ask_worker(self, job: object, training: Training) -> Model | Exception | None:
        """The worker waits for an answer to each report of progress: whether to go on."""
        with self._lock:
            if self._closed:
                return None
            if self._worker is None or self._worker.poll() is not None:
                environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
                self._worker = subprocess.Popen(
                    WORKER, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment
                )
            worker = self._worker
        assert worker.stdin and worker.stdout
        request = pickle.dumps(job)
        with suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                worker.stdin.write(request)
                worker.stdin.flush()
                while isinstance(reply := pickle.load(worker.stdout), logging.LogRecord):
                    if log.isEnabledFor(reply.levelno):
                        log.handle(reply)
                if not isinstance(reply, tuple):
                    return reply
                training.progress, request = reply, pickle.dumps(not training.cancelled())
        worker.kill()
        worker.wait()
        return StreamsigError("The training process died, perhaps for lack of memory. Close other programs.")
