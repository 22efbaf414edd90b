"""The pictures of a video file, and their times."""

import logging
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import numpy as np

from streamsig.capture.options import ReadOptions
from streamsig.capture.vision.libraries import opencv
from streamsig.errors import StreamsigError

log = logging.getLogger("streamsig")
MIN_FPS, MAX_FPS = 0.5, 500
"""Containers state rates of 0, 1,000 or 90,000 when they do not know."""
MAX_STEP = 60.0
MIN_SHARE_DECODED = 0.8

Picture = tuple[float, np.ndarray]
"""Seconds from the first picture, and (height, width, 3) BGR."""


class VideoFile:
    """Iterates once over the pictures, upright and not mirrored."""

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self._cv2 = cv2 = opencv()
        self._path, self._mirror, self._given_step = path, options.mirror, options.fps and 1 / options.fps
        self._capture = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG)
        if not self._capture.isOpened():
            raise self._unreadable()
        self._capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)  # phones store portrait pictures on their side
        rate, frames = self._capture.get(cv2.CAP_PROP_FPS), self._capture.get(cv2.CAP_PROP_FRAME_COUNT)
        self._usual_step = 1 / rate if MIN_FPS <= rate <= MAX_FPS else None
        self.frames = int(frames) if self._usual_step and 0 < frames < 1e8 else None
        """How many pictures the file says that it holds."""

    def __iter__(self) -> Iterator[Picture]:
        time = stamp = 0.0
        try:
            for index in count():
                found, image = self._capture.read()
                if not found:
                    break
                earlier, stamp = stamp, self._capture.get(self._cv2.CAP_PROP_POS_MSEC) / 1000
                time += self._step(stamp - earlier) if index else 0
                yield round(time, 6), self._cv2.flip(image, 1) if self._mirror else image
        finally:
            self._capture.release()
        if not index:
            raise self._unreadable()
        # With a variable rate the count is an estimate, so the duration must fall short too.
        expected = MIN_SHARE_DECODED * (self.frames or 0)
        if index < expected and stamp < expected * (self._usual_step or 0):
            log.warning(
                "%s breaks off after %d of %d pictures. Is it cut short?", self._path, index, self.frames
            )

    def _step(self, stamped: float) -> float:
        """Seconds from one picture to the next."""
        believable = 1 / MAX_FPS <= stamped <= MAX_STEP
        if step := self._given_step or (stamped if believable else self._usual_step):
            self._usual_step = self._usual_step or step
            return step
        raise StreamsigError(f"{self._path} has neither usable times nor a frame rate. Give --fps.")

    def _unreadable(self) -> StreamsigError:
        return StreamsigError(
            f"{self._path} cannot be read as a video: it is damaged, cut short, or in a codec that "
            "OpenCV lacks. If a player shows it, convert it: ffmpeg -i VIDEO converted.mp4"
        )
