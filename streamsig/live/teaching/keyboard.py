"""Keys typed into the terminal, without waiting for them."""

import os
import re
import select
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import ModuleType

_SPECIAL_KEY = re.compile(rb"\x1b(\[\[?[0-?]*[ -/]*|O)?.?")
"""What a terminal sends for an arrow, a function key or Alt with a key. It often ends in a letter."""
_WINDOWS_PREFIXES = "\x00\xe0"
"""After one of these, the next character stands for an arrow or a function key."""


def is_attended() -> bool:
    """Whether someone can type. A job in the background would be stopped for touching its terminal."""
    try:
        descriptor = sys.stdin.fileno()
        return sys.stdin.isatty() and (sys.platform == "win32" or os.tcgetpgrp(descriptor) == os.getpgrp())
    except (AttributeError, OSError, ValueError):
        return False


@contextmanager
def typed_keys() -> Iterator[Callable[[], str]]:
    """Yields a function that gives the key typed last, or "" if there is none."""
    if not is_attended():
        yield lambda: ""
    elif sys.platform == "win32":
        import msvcrt

        yield lambda: _console_key(msvcrt)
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
    typed = os.read(terminal, 1024) if readable else b""
    return _SPECIAL_KEY.sub(b"", typed)[-1:].decode("latin-1").lower()


def _console_key(msvcrt: ModuleType) -> str:
    if not msvcrt.kbhit():
        return ""
    if (key := msvcrt.getwch()) in _WINDOWS_PREFIXES:
        msvcrt.getwch()
        return ""
    return key.lower()
