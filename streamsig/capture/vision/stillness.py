"""Sparing MediaPipe the pictures of a camera that can tell it nothing new."""

import math

import numpy as np

from streamsig.capture.vision.libraries import opencv

CELLS = 80
"""Along the picture's longer side. A cell's mean has little noise, and still shows a finger."""
MIN_CHANGE = 6
"""The change, out of 255, in any colour of any cell, that counts as motion."""
SETTLING_SECONDS = 0.5
"""How long tracking and smoothing go on after the last change."""
REFRESH_SECONDS = 2.0


class StillnessGate:
    """Lets a picture through if it differs from the last that differed, and for a while afterwards."""

    def __init__(self) -> None:
        self._cv2 = opencv()
        self._cells = np.empty(0)
        self._changed_at = self._passed_at = -math.inf

    def passes(self, image: np.ndarray, time: float, min_pause: float = 0.0) -> bool:
        """`min_pause` is the least number of seconds since the last picture that passed."""
        if time - self._passed_at < min_pause:
            return False
        rows, columns = (max(CELLS * side // max(image.shape), 1) for side in image.shape[:2])
        samples = self._cv2.resize(image, (4 * columns, 4 * rows))
        cells = self._cv2.resize(samples, (columns, rows), interpolation=self._cv2.INTER_AREA)
        if cells.shape != self._cells.shape or self._cv2.absdiff(cells, self._cells).max() > MIN_CHANGE:
            self._cells, self._changed_at = cells, time
        if time - self._changed_at > SETTLING_SECONDS and time - self._passed_at < REFRESH_SECONDS:
            return False
        self._passed_at = time
        return True
