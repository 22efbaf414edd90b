"""Smoothing the landmarks of several people as MediaPipe smooths those of one. With more, it does not.

It is the 1€ filter (Casiez, Roussel and Vogel, 2012) with MediaPipe's settings: a low-pass filter whose
cutoff is `MIN_CUTOFF + BETA * |speed|`.
"""

from typing import NamedTuple

import numpy as np

from streamsig.capture.vision.landmarks import IMAGE, VISIBILITY
from streamsig.pose.tracker import Tracker

MIN_CUTOFF = np.repeat([0.05, 0.1], 3)
"""Hertz, for x, y and z in the picture and then in the world."""
BETA = np.repeat([80.0, 40.0], 3)
"""Speeds are in sizes of the person's crop a second in the picture, and in metres a second in the world."""
SPEED_CUTOFF = 1.0
VISIBILITY_GAIN = 0.1
CROP_MARGIN = 1.25
"""MediaPipe's crop is about this much larger than the body."""


class _Filter(NamedTuple):
    time: float
    raw: np.ndarray
    speed: np.ndarray
    smooth: np.ndarray


class Smoother:
    """A filter for each person. One who is missed in a picture starts afresh."""

    def __init__(self) -> None:
        self._tracker = Tracker()
        self._filters: dict[int | None, _Filter] = {}

    def __call__(self, landmarks: np.ndarray, time: float) -> np.ndarray:
        """(people, 33, `VALUES`), in the same order. `time` must grow."""
        persons = self._tracker.update(time, landmarks[..., :2].astype(float))
        filters = [
            _step(self._filters[person], raw, time)
            if person in self._filters
            else _Filter(time, raw, np.zeros_like(raw[:, :VISIBILITY]), raw)
            for person, raw in zip(persons, landmarks, strict=True)
        ]
        self._filters = dict(zip(persons, filters, strict=True))
        return np.array([it.smooth for it in filters], np.float32).reshape(landmarks.shape)


def _step(last: _Filter, raw: np.ndarray, time: float) -> _Filter:
    seconds = time - last.time
    speed = (raw - last.raw)[:, :VISIBILITY] / seconds
    speed[:, IMAGE] /= CROP_MARGIN * max(np.ptp(raw[:, :2], axis=0).max(), 1)
    speed = last.speed + _gain(SPEED_CUTOFF, seconds) * (speed - last.speed)
    gains = np.full(raw.shape, VISIBILITY_GAIN)
    gains[:, :VISIBILITY] = _gain(MIN_CUTOFF + BETA * np.abs(speed), seconds)
    return _Filter(time, raw, speed, last.smooth + gains * (raw - last.smooth))


def _gain(cutoff: np.ndarray | float, seconds: float) -> np.ndarray | float:
    return 1 / (1 + 1 / (2 * np.pi * cutoff * seconds))
