"""Keys typed into the terminal, without waiting for them."""

import os
import select
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


def is_attended() -> bool:
    """Whether someone can type. A job in the background would be stopped for touching its terminal."""
    try:
        descriptor = sys.stdin.fileno()
        return sys.stdin.isatty() and (sys.platform == "win32" or os.tcgetpgrp(descriptor) == os.getpgrp())
    except (AttributeError, OSError, ValueError):
        return False


@contextmanager
def typed_keys() -> Iterator[Callable[[], str]]:
    """Yields a function that gives the next key, or "" if there is none."""
    if not is_attended():
        yield lambda: ""
    elif sys.platform == "win32":
        import msvcrt

        yield lambda: msvcrt.getwch().lower() if msvcrt.kbhit() else ""
    else:
        import termios
        import tty

        terminal = sys.stdin.fileno()
        settings = termios.tcgetattr(terminal)
        tty.setcbreak(terminal)
        try:
            yield lambda: _waiting_key(terminal)
        finally:
            termios.tcsetattr(terminal, termios.TCSAFLUSH, settings)


def _waiting_key(terminal: int) -> str:
    readable, _, _ = select.select([terminal], [], [], 0)
    return os.read(terminal, 1).decode("latin-1").lower() if readable else ""
