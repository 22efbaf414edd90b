"""Progress of long work: a bar on a terminal, a line now and then in a log, nothing in a library call."""

import logging
import sys
import time
from collections.abc import Iterable, Iterator, Sized
from typing import TypeVar

Item = TypeVar("Item")
log = logging.getLogger("streamsig")
SECONDS_BETWEEN_LINES = 10
_running: list[str] = []


def progress(items: Iterable[Item], what: str, total: int | None = None) -> Iterator[Item]:
    """Yield `items`, showing how far along `what` is. Work nested in other work stays quiet."""
    if _running or not log.isEnabledFor(logging.INFO):
        yield from items
        return
    if total is None and isinstance(items, Sized):
        total = len(items)
    _running.append(what)
    try:
        yield from (_bar if sys.stderr.isatty() else _lines)(items, what, total)
    finally:
        _running.pop()


def _bar(items: Iterable[Item], what: str, total: int | None) -> Iterator[Item]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bars:
        yield from bars.track(items, total=total, description=escape(what))


def _lines(items: Iterable[Item], what: str, total: int | None) -> Iterator[Item]:
    last = time.monotonic()
    for done, item in enumerate(items):
        if time.monotonic() - last > SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            log.info("%s: %d%s", what, done, f" of {total}" if total else "")
        yield item
