"""The pictures of a video file, and their times, as a player shows them."""

import logging
import math
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from streamsig.capture.options import ReadOptions
from streamsig.capture.vision.libraries import opencv, pyav
from streamsig.capture.vision.video_times import VideoTimes
from streamsig.errors import StreamsigError

log = logging.getLogger("streamsig")
MIN_SHARE_READ = 0.8
"""A file that holds less of the duration that it states is cut short."""

Picture = tuple[float, np.ndarray]
"""Seconds from the file's start, and (height, width, 3) BGR."""


class _View(NamedTuple):
    """How a stored picture is to be shown, in the order of the steps."""

    pixel_aspect: float
    transposed: bool
    flip_x: bool
    flip_y: bool


class VideoFile:
    """Iterates once over the pictures: upright, with square pixels and not mirrored."""

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self._av, self._cv2, self._path, self._mirror = pyav(), opencv(), path, options.mirror
        try:
            self._container = container = self._av.open(str(path.absolute()), metadata_errors="ignore")
        except self._av.FFmpegError as error:
            raise self._unreadable() from error
        self._stream = stream = container.streams.best("video")
        if stream is None or stream.codec_context is None:
            container.close()
            raise self._unreadable()
        stream.thread_type = "AUTO"
        self._reformatter = self._av.video.reformatter.VideoReformatter()
        rate = float(stream.average_rate or stream.guessed_rate or 0)
        self._times = VideoTimes(path, rate, options.fps)
        # An AVI has times only in the order of decoding, and FFmpeg shrinks its duration to what is there.
        self._is_avi = container.format.name == "avi"
        self._seconds = (
            stream.frames * stream.time_base
            if self._is_avi
            else (container.duration or 0) / self._av.time_base
        )
        self.frames = round(self._seconds * rate) or None
        """About how many pictures the file says that it holds."""

    def __iter__(self) -> Iterator[Picture]:
        return ((time, picture()) for time, picture in self.lazily())

    def lazily(self) -> Iterator[tuple[float, Callable[[], np.ndarray]]]:
        """Each time, with a function that gives its picture. One that is skipped costs only its decoding."""
        start, view = (self._container.start_time or 0) / self._av.time_base, None
        with self._container:
            for frame in self._decoded():
                view = view or self._view(frame)  # once: a frame whose side data was read is freed late
                ticks = frame.dts if self._is_avi else frame.pts
                stamp = math.nan if ticks is None else float(ticks * self._stream.time_base) - start
                yield self._times.next(stamp), partial(self._picture, frame, view)
        if view is None:
            raise self._unreadable()

    def _decoded(self) -> Iterator[Any]:
        """Like a player, it goes on after a damaged packet."""
        reached, damaged = 0.0, 0
        try:
            for packet in self._container.demux():  # the sound too, which may last longer
                if packet.size:
                    end = (packet.pts or packet.dts or 0) + (packet.duration or 0)
                    reached = max(reached, float(end * packet.time_base))
                if packet.stream is self._stream:
                    try:
                        yield from packet.decode()
                    except self._av.FFmpegError:
                        damaged += 1
        except self._av.FFmpegError:
            damaged += 1
        if reached < MIN_SHARE_READ * self._seconds:
            log.warning(
                "%s breaks off after %.1f of %.1f s. Is it cut short?", self._path, reached, self._seconds
            )
        elif damaged:
            log.warning("%s is damaged: pictures are missing in %d places.", self._path, damaged)

    def _view(self, frame: Any) -> _View:
        """A display matrix takes a stored (x, y) to (a x + c y, b x + d y). Phones turn and flip with it."""
        matrix = frame.side_data.get("DISPLAYMATRIX")
        a, b, _, c, d = (1, 0, 0, 0, 1) if matrix is None else np.frombuffer(matrix, np.int32, 5).tolist()
        transposed = abs(b) > abs(a)
        x, y = (c, b) if transposed else (a, d)
        return _View(float(self._stream.sample_aspect_ratio or 1), transposed, (x < 0) != self._mirror, y < 0)

    def _picture(self, frame: Any, view: _View) -> np.ndarray:
        width = round(frame.width * view.pixel_aspect)
        image = self._reformatter.reformat(frame, width, frame.height, "bgr24").to_ndarray()
        if view.transposed:
            image = self._cv2.transpose(image)
        if view.flip_x:
            image = self._cv2.flip(image, 1)
        return self._cv2.flip(image, 0) if view.flip_y else np.ascontiguousarray(image)

    def _unreadable(self) -> StreamsigError:
        return StreamsigError(
            f"{self._path} cannot be read as a video: it is damaged, cut short, or in a codec that "
            "PyAV lacks. If a player shows it, convert it: ffmpeg -i VIDEO converted.mp4"
        )
