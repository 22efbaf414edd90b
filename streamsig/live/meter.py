"""Counting frames, drops and lag."""

import math

from streamsig.live.updates import Lag


class Meter:
    def __init__(self) -> None:
        self.frames = self.dropped = 0
        self._lags: list[float] = []

    def add(self, lag: float) -> None:
        self.frames += 1
        self._lags.append(lag)

    def read(self, seconds: float) -> tuple[float, Lag]:
        """The frame rate and the lag since the last reading, which was `seconds` ago."""
        lags, self._lags = sorted(self._lags), []
        if not lags:
            return 0.0, Lag()
        ranks = (math.ceil(share * len(lags)) - 1 for share in (0.5, 0.95, 0.99, 1))
        return round(len(lags) / seconds, 1), Lag(*(round(lags[rank], 5) for rank in ranks))
