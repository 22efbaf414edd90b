"""Numba decorators that keep a first run short, since every kernel is compiled on the user's machine.

Numba compiles anew each NumPy function that a kernel calls, for each type, and counts references to every
view. So a kernel here allocates nothing: its caller passes it arrays for results and for work.
"""

import atexit
import gc
import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from numba import extending, njit, types
from numba.core import cgutils, event

Function = TypeVar("Function", bound=Callable)
intrinsic: Callable[[Callable], Any] = extending.intrinsic  # its callers leave out the first argument
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(
    fastmath: bool | set[str] = False, allocates: bool = False, nogil: bool = True
) -> Callable[[Function], Function]:
    """For a function that Python calls. It is cached on disk."""
    options: dict[str, Any] = _OPTIONS | {"_nrt": allocates}
    return njit(cache=True, nogil=nogil, fastmath=fastmath, **options)


def subroutine(fastmath: bool | set[str] = False, allocates: bool = False) -> Callable[[Function], Function]:
    """For a function that kernels call. It is compiled into them, and stays plain Python for Python."""
    return extending.register_jitable(fastmath=fastmath, _nrt=allocates, **_OPTIONS)


@intrinsic
def compact(_: Any) -> Any:
    """`compact()` has LLVM optimise the calling function for size.

    Unrolling and vectorising double the time to compile a loop, and gain nothing over a few joints or axes.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.function.attributes.add("optsize")

    return types.void(), emit


@intrinsic
def copy(_: Any, source: Any, start: Any, target: Any, place: Any, count: Any) -> Any:
    """`target.flat[place : place + count] = source.flat[start : start + count]` for contiguous arrays.

    Numba would copy number by number. Nothing checks the bounds.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        origin, destination = (
            builder.gep(context.make_array(kind)(context, builder, arguments[at]).data, [arguments[at + 1]])
            for kind, at in ((source, 0), (target, 2))
        )
        cgutils.raw_memmove(builder, destination, origin, arguments[4], source.dtype.bitwidth // 8)

    if source.dtype == target.dtype and source.layout == target.layout == "C":
        return types.void(source, types.intp, target, types.intp, types.intp), emit


class _CollectorPause(event.Listener):
    """Stops the garbage collector while one of our kernels compiles. It would take a tenth of the time."""

    paused_by: object = None

    def on_start(self, compiling: event.Event) -> None:
        dispatcher = compiling.data["dispatcher"]
        if gc.isenabled() and str(dispatcher.py_func.__module__).startswith("streamsig."):
            self.paused_by = dispatcher
            gc.disable()

    def on_end(self, compiling: event.Event) -> None:
        if compiling.data["dispatcher"] is self.paused_by:
            self.paused_by = None
            gc.enable()


class _SecondCore(event.Listener):
    """Starts `recognition/precompile.py` if the conditioner, which every frame passes, must be compiled."""

    has_started = False

    def on_start(self, compiling: event.Event) -> None:
        is_first_run = compiling.data["dispatcher"].py_func.__module__ == "streamsig.pose.conditioner"
        if is_first_run and not self.has_started and (os.cpu_count() or 1) > 1 and not hasattr(sys, "frozen"):
            self.has_started, quiet = True, subprocess.DEVNULL
            command = [sys.executable, "-P", "-m", "streamsig.recognition.precompile"]
            with suppress(OSError):
                process = subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet)
                atexit.register(process.wait)
                atexit.register(process.kill)  # the later one runs first

    def on_end(self, _: event.Event) -> None:
        pass


event.register("numba:compile", _CollectorPause())
event.register("numba:compile", _SecondCore())
