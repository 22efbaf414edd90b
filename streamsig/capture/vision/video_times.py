"""A time for each picture of a video, although files state absurd rates and stamps."""

from pathlib import Path

from streamsig.errors import StreamsigError

MIN_FPS, MAX_FPS = 0.5, 500
"""Containers state rates of 0, 1,000 or 90,000 when they do not know."""
MAX_STEP = 60.0


class VideoTimes:
    """Follows the stamps where they are believable, and else `stated_fps`. A `given_fps` replaces both."""

    def __init__(self, path: Path, stated_fps: float, given_fps: float | None = None) -> None:
        self._path, self._given_step = path, given_fps and 1 / given_fps
        self._usual_step = 1 / stated_fps if MIN_FPS <= stated_fps <= MAX_FPS else None
        self._time: float | None = None
        self._stamp = 0.0

    def next(self, stamp: float) -> float:
        """Both are seconds from the file's start, as a player shows them. A missing stamp is NaN."""
        if self._time is None:
            self._time = stamp if stamp > 0 and not self._given_step else 0.0
        else:
            self._time += self._step(stamp - self._stamp)
        self._stamp = stamp
        return round(self._time, 6)

    def _step(self, stamped: float) -> float:
        believable = 1 / MAX_FPS <= stamped <= MAX_STEP
        if step := self._given_step or (stamped if believable else self._usual_step):
            self._usual_step = self._usual_step or step
            return step
        raise StreamsigError(f"{self._path} has neither usable times nor a frame rate. Give --fps.")
