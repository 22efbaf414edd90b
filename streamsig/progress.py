"""Progress of long work: reporting it to a caller's function, and showing it on a terminal."""

import logging
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")
Progress = Callable[[str, float], None]
"""Is told what is being done and the share of the whole work that is done. It cancels the work by raising."""
SECONDS_BETWEEN_LINES = 10
log = logging.getLogger("streamsig")
_terminal = threading.Lock()


def silent(what: str, share: float) -> None:
    """The `Progress` of a caller who does not ask for any."""


def between(progress: Progress, start: float, end: float) -> Progress:
    """The `Progress` of work that begins and ends at these shares of the whole."""
    return lambda what, share: progress(what, start + (end - start) * share)


def divided(progress: Progress, count: int) -> list[Progress]:
    """The `Progress` of each of so many equal shares of the work."""
    return [between(progress, index / count, (index + 1) / count) for index in range(count)]


def reported(
    items: Iterable[Item], what: str, progress: Progress, total: int | None = None
) -> Iterator[Item]:
    """Yield `items`, and report before each is computed. With no length and no `total`, the share stays 0."""
    total = total or (len(items) if isinstance(items, Sized) else 0)
    progress(what, 0.0)
    for done, item in enumerate(items, 1):
        yield item
        progress(what, min(done / total, 1.0) if total else 0.0)


@contextmanager
def display() -> Iterator[Progress]:
    """A bar on a terminal, or a line now and then in a log.

    It is silent unless the logger is set to INFO, and while another display is open.
    """
    if not log.isEnabledFor(logging.INFO) or not _terminal.acquire(blocking=False):
        yield silent
        return
    try:
        with (_bar if sys.stderr.isatty() else _lines)() as progress:
            yield progress
    finally:
        _terminal.release()


def displayed(items: Iterable[Item], what: str, total: int | None = None) -> Iterator[Item]:
    """Yield `items`, with a `display` of their own."""
    with display() as progress:
        yield from reported(items, what, progress, total)


@contextmanager
def _bar() -> Iterator[Progress]:
    import rich.progress
    from rich.console import Console
    from rich.markup import escape

    with rich.progress.Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bars:
        task = bars.add_task("", total=1)
        yield lambda what, share: bars.update(task, description=escape(what), completed=share)


@contextmanager
def _lines() -> Iterator[Progress]:
    last = time.monotonic()

    def progress(what: str, share: float) -> None:
        nonlocal last
        if time.monotonic() - last > SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            log.info("%s: %d%%", what, 100 * share)

    yield progress
