"""Timing several things side by side, on one thread."""

import time
from collections.abc import Callable

from threadpoolctl import threadpool_limits


def side_by_side(
    work: dict[str, Callable[[], object]],
    seconds: float = 0.05,
    rounds: int = 9,
    clock: Callable[[], float] = time.thread_time,
) -> dict[str, float]:
    """Seconds of processor time for one call of each. They take turns, and each one's best round counts."""
    best = dict.fromkeys(work, float("inf"))
    with threadpool_limits(1):
        calls = {}
        for name, call in work.items():
            call()  # compiles and warms the caches
            calls[name] = max(1, round(seconds / _time(call, 1, clock)))
        for _ in range(rounds):
            for name, call in work.items():
                best[name] = min(best[name], _time(call, calls[name], clock))
    return best


def _time(call: Callable[[], object], times: int, clock: Callable[[], float]) -> float:
    start = clock()
    for _ in range(times):
        call()
    return max(clock() - start, 1e-7) / times
