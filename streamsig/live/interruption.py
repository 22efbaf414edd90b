"""Stopping in good order on Ctrl-C, SIGTERM or a closed terminal."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

GRACE_SECONDS = 1.0


@contextmanager
def on_interruption(stop: Callable[[], None]) -> Iterator[None]:
    """Within it, such a signal only calls `stop`, which must take no lock: it interrupts the main thread.

    Another one, over a second later, ends the process there and then, in case it is stuck.
    """
    times: list[float] = []

    def handle(number: int, _: object) -> None:
        times.append(time.monotonic())
        if times[-1] - times[0] > GRACE_SECONDS:
            os._exit(128 + number)
        stop()

    numbers = [signal.SIGINT, signal.SIGTERM] if threading.current_thread() is threading.main_thread() else []
    if numbers and hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup
        numbers.append(signal.SIGHUP)
    earlier = {number: signal.signal(number, handle) for number in numbers}
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
