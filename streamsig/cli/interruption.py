"""Stopping in good order on Ctrl-C, Ctrl-Break, SIGTERM or a closed terminal."""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress


@contextmanager
def on_interruption(stop: Callable[[], object], grace: float) -> Iterator[list[int]]:
    """Yields the signals so far. Each calls `stop`, which must take no lock: it interrupts the main thread.

    A process that is still within it `grace` seconds later is stuck, and is ended with status 1.
    """
    received, watchdog = list[int](), threading.Timer(grace, os._exit, [1])
    watchdog.daemon = True

    def handle(number: int, _: object) -> None:
        received.append(number)
        stop()
        with suppress(RuntimeError):  # an earlier signal has started it
            watchdog.start()

    numbers = _stop_signals() if threading.current_thread() is threading.main_thread() else []
    earlier = {number: signal.signal(number, handle) for number in numbers}
    try:
        yield received
    finally:
        watchdog.cancel()
        for number, handler in earlier.items():
            signal.signal(number, handler)


def _stop_signals() -> list[int]:
    """Only Windows has SIGBREAK, and it lacks SIGHUP. Under `nohup`, SIGHUP stays ignored."""
    extra = [getattr(signal, name) for name in ("SIGBREAK", "SIGHUP") if hasattr(signal, name)]
    return [signal.SIGINT, signal.SIGTERM, *(it for it in extra if signal.getsignal(it) != signal.SIG_IGN)]
