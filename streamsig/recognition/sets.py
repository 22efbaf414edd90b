"""Counting one person's repetitions in sets."""

import math

PAUSE_SECONDS, PAUSE_REPETITIONS = 3.0, 1.5
"""A set ends after a pause of `PAUSE_SECONDS` + `PAUSE_REPETITIONS` * the length of its last repetition."""


class Sets:
    """The running set of each label."""

    def __init__(self, labels: int) -> None:
        self._counts = [0] * labels
        self._ends = [-math.inf] * labels
        self._open: int | None = None
        self._began = 0.0

    def begin(self, label: int, time: float, announced: float) -> None:
        if announced > self._ends[label]:
            self._counts[label] = 0
        self._open, self._began = label, time

    def finish(self, repetitions: int, time: float) -> int:
        """End the open event, which completed this many repetitions, and give its label's count."""
        label, self._open = self._open, None
        assert label is not None
        self._counts[label] += repetitions
        self._ends[label] = (
            time + PAUSE_SECONDS + PAUSE_REPETITIONS * (time - self._began) / max(repetitions, 1)
        )
        return self._counts[label]

    def counts(self, time: float, cycles: int) -> list[int]:
        """Each label's count at this time, if the open event has had this many cycles."""
        counts = [count if time <= end else 0 for count, end in zip(self._counts, self._ends, strict=True)]
        if self._open is not None:
            counts[self._open] = self._counts[self._open] + cycles
        return counts
