"""Waiting for Numba: saying so on a first run, and waiting less on later ones."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numba
from numba.core import event
from numba.core.caching import Cache
from numba.core.runtime import rtsys

log = logging.getLogger("streamsig")
TRIED_NUMBA = {(0, 68)}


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


@contextmanager
def quick_kernel_loading() -> Iterator[None]:
    """Within it, a cached kernel is loaded without first importing all that Numba needs only to compile.

    That saves a tenth of a live start. It reaches into Numba, so versions not yet tried take the usual way.
    """
    usual = Cache.load_overload

    def load_overload(cache: Any, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with cache._guard_against_spurious_io_errors():
            return cache._load_overload(signature, context)

    if numba.version_info.short in TRIED_NUMBA:
        Cache.load_overload = load_overload  # type: ignore[method-assign]
    try:
        yield
    finally:
        Cache.load_overload = usual  # type: ignore[method-assign]
