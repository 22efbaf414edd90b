"""Telling the user why a first run is slow: Numba compiles."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from numba.core import event

log = logging.getLogger("streamsig")


class _Announcer(event.Listener):
    """Numba calls it when it compiles, and not when it finds a kernel in its cache."""

    announced = False

    def on_start(self, _: event.Event) -> None:
        if not _Announcer.announced:
            _Announcer.announced = True
            log.info("Compiling for this machine. It can take a minute; later runs start at once.")

    def on_end(self, _: event.Event) -> None:
        pass


@contextmanager
def announce_compiling() -> Iterator[None]:
    """Within it, the first kernel that this process compiles logs one line."""
    with event.install_listener("numba:compile", _Announcer()):
        yield
