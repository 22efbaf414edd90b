"""Spreading chunks of work over this machine's cores, or over a Dask cluster."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import chain
from typing import Any, TypeVar

import joblib
import numpy as np
from threadpoolctl import threadpool_limits

from streamsig.errors import StreamsigError
from streamsig.progress import Progress, reported, silent

Chunk = TypeVar("Chunk")
Result = TypeVar("Result")
CHUNKS_PER_WORKER = 4
CONNECT_SECONDS = 10


def chunked(items: Any, size: int) -> list[Any]:
    """Consecutive slices of a list or an array."""
    return [items[first : first + size] for first in range(0, len(items), size)]


def map_chunks(
    work: Callable[[Chunk], Result], chunks: Sequence[Chunk], what: str, progress: Progress = silent
) -> Iterator[Result]:
    """The results in order. Only a few for each worker exist at a time, however slowly they are taken.

    Locally the workers are threads, so `work` should spend its time in NumPy or in kernels without the GIL.
    """
    # One BLAS thread for each worker is faster here, and rounds the same on every machine of a cluster.
    with threadpool_limits(1, user_api="blas"), joblib.Parallel(n_jobs=-1, prefer="threads") as parallel:
        # Bound into the call, a chunk is sent again if its worker dies. As an argument it would be lost.
        calls = [joblib.delayed(partial(work, chunk))() for chunk in chunks]
        rounds = map(parallel, chunked(calls, CHUNKS_PER_WORKER * max(joblib.effective_n_jobs(-1), 1)))
        yield from reported(chain.from_iterable(rounds), what, progress, len(chunks))


def map_rows(
    work: Callable[[Chunk], np.ndarray],
    chunks: Sequence[Chunk],
    out: np.ndarray,
    what: str,
    progress: Progress,
) -> np.ndarray:
    """Fill `out` with the rows of each result in turn, so that they never exist twice."""
    first = 0
    for rows in map_chunks(work, chunks, what, progress):
        out[first : (first := first + len(rows))] = rows
    return out[:first]


def map_locally(work: Callable[[Chunk], Result], items: Sequence[Chunk]) -> list[Result]:
    """On this machine's cores even within a `cluster`, for work that is less than sending its data."""
    with threadpool_limits(1, user_api="blas"), ThreadPoolExecutor(joblib.cpu_count()) as threads:
        return list(threads.map(work, items))


@contextmanager
def cluster(address: str | None) -> Iterator[None]:
    """Within it, `map_chunks` runs on the Dask cluster whose scheduler has this address, if one is given."""
    if address is None:
        yield
        return
    try:
        from distributed import CancelledError, Client, KilledWorker
        from distributed.comm import CommClosedError
    except ImportError as error:
        raise StreamsigError("--scheduler needs Dask: in the checkout, run pip install '.[dask]'.") from error
    try:
        client = Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise StreamsigError(f"No Dask scheduler answers at {address}: {error}") from error
    with client, joblib.parallel_config(backend="dask"), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        try:
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except TimeoutError as error:
            raise StreamsigError(
                f"The cluster has no workers. Start some with `dask worker {address}`."
            ) from error
        try:
            yield
        except (KilledWorker, CancelledError, CommClosedError) as error:
            raise StreamsigError(
                f"The cluster at {address} failed, so no model was written: {error}"
            ) from error
