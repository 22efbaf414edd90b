"""Spreading chunks of work over this machine's cores, or over a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Any, TypeVar

import joblib

from streamsig.errors import StreamsigError
from streamsig.progress import progress

Chunk = TypeVar("Chunk")
Result = TypeVar("Result")
CHUNKS_PER_WORKER = 4
CONNECT_SECONDS = 10


def chunked(items: Any, size: int) -> list[Any]:
    """Consecutive slices of a list or an array."""
    return [items[first : first + size] for first in range(0, len(items), size)]


def map_chunks(work: Callable[[Chunk], Result], chunks: Sequence[Chunk], what: str) -> Iterator[Result]:
    """The results in order. Only a few for each worker exist at a time, however slowly they are taken.

    Locally the workers are threads, so `work` should spend its time in NumPy or in kernels without the GIL.
    """
    with joblib.Parallel(n_jobs=-1, prefer="threads") as parallel:
        size = CHUNKS_PER_WORKER * joblib.effective_n_jobs(-1)
        rounds = (
            parallel(joblib.delayed(work)(chunk) for chunk in chunks[first : first + size])
            for first in range(0, len(chunks), size)
        )
        yield from progress(chain.from_iterable(rounds), what, total=len(chunks))


@contextmanager
def cluster(address: str | None) -> Iterator[None]:
    """Within it, `map_chunks` runs on the Dask cluster whose scheduler has this address, if one is given."""
    if address is None:
        yield
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise StreamsigError("--scheduler needs Dask: in the checkout, run pip install '.[dask]'.") from error
    try:
        client = Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise StreamsigError(f"No Dask scheduler answers at {address}: {error}") from error
    with client, joblib.parallel_config(backend="dask"):
        yield
