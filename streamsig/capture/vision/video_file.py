"""The pictures of a video file, and their times, as a player shows them."""

import logging
import math
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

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
LazyPicture = tuple[float, Callable[[], np.ndarray]]
Item = TypeVar("Item")


class _View(NamedTuple):
    """How a stored picture is to be shown, in the order of the steps."""

    transposed: bool
    flip_x: bool
    flip_y: bool


class VideoFile:
    """Its pictures come upright, with square pixels and not mirrored. Threads may read its parts at once."""

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self._av, self._cv2, self._path, self._options = pyav(), opencv(), path, options
        self._damaged: set[int | None] = set()
        """Where in the file packets could not be decoded."""
        self._reached = 0.0
        with self._opened() as (container, stream):
            self._rate = float(stream.average_rate or stream.guessed_rate or 0)
            self._pixel_aspect = float(stream.sample_aspect_ratio or 1)
            # An AVI has times only in the order of decoding. FFmpeg shrinks its duration to what is there.
            self._is_avi = container.format.name == "avi"
            stated = (container.duration or 0) / self._av.time_base
            self.seconds = float(stream.frames * stream.time_base) if self._is_avi else stated
            """How long the file says that it is."""
        self.frames = round(self.seconds * self._rate) or None
        """About how many pictures the file says that it holds."""

    def __iter__(self) -> Iterator[Picture]:
        return ((time, picture()) for time, picture in self.lazily())

    def lazily(self) -> Iterator[LazyPicture]:
        """Each time, with a function that gives its picture. One that is skipped costs only its decoding."""
        return self.timed(self.stamped())

    def stamped(self, start: float = 0.0) -> Generator[LazyPicture, None, None]:
        """As `lazily`, from the key frame before `start`, with the file's own stamps or NaN."""
        reformatter, view = self._av.video.reformatter.VideoReformatter(), None
        with self._opened() as (container, stream):
            origin = (container.start_time or 0) / self._av.time_base
            for frame in self._decoded(container, stream, origin + start if start else None):
                view = view or self._view(frame)  # once: a frame whose side data was read is freed late
                ticks = frame.dts if self._is_avi else frame.pts
                stamp = math.nan if ticks is None else float(ticks * stream.time_base) - origin
                yield stamp, partial(self._picture, reformatter, frame, view)

    def clock(self) -> VideoTimes:
        """For one run of pictures, to turn their stamps into times."""
        return VideoTimes(self._path, self._rate, self._options.fps)

    def timed(self, stamped: Iterable[tuple[float, Item]]) -> Iterator[tuple[float, Item]]:
        """The stamps of all pictures as times that rise. At the end it says what was wrong with the file."""
        times, count = self.clock(), 0
        for stamp, item in stamped:
            count += 1
            yield times.next(stamp), item
        if not count:
            raise self._unreadable()
        if self._reached < MIN_SHARE_READ * self.seconds:
            log.warning(
                "%s breaks off after %.1f of %.1f s. Is it cut short?",
                self._path,
                self._reached,
                self.seconds,
            )
        elif self._damaged:
            log.warning("%s is damaged: pictures are missing in %d places.", self._path, len(self._damaged))

    @contextmanager
    def _opened(self) -> Iterator[tuple[Any, Any]]:
        """The container, and its stream of pictures."""
        try:
            container = self._av.open(str(self._path.absolute()), metadata_errors="ignore")
        except self._av.FFmpegError as error:
            raise self._unreadable() from error
        with container:
            stream = container.streams.best("video")
            if stream is None or stream.codec_context is None:
                raise self._unreadable()
            stream.thread_type = "AUTO"
            yield container, stream

    def _decoded(self, container: Any, stream: Any, start: float | None) -> Iterator[Any]:
        """Like a player, it goes on after a damaged packet."""
        try:
            if start is not None:
                container.seek(round(start / stream.time_base), stream=stream)
            for packet in container.demux():  # the sound too, which may last longer
                if packet.size:
                    end = (packet.pts or packet.dts or 0) + (packet.duration or 0)
                    self._reached = max(self._reached, float(end * packet.time_base))
                if packet.stream is stream:
                    try:
                        yield from packet.decode()
                    except self._av.FFmpegError:
                        self._damaged.add(packet.pos)
        except self._av.FFmpegError:
            if start is None:  # a file that allows no seeking is not damaged
                self._damaged.add(None)

    def _view(self, frame: Any) -> _View:
        """A display matrix takes a stored (x, y) to (a x + c y, b x + d y). Phones turn and flip with it."""
        matrix = frame.side_data.get("DISPLAYMATRIX")
        a, b, _, c, d = (1, 0, 0, 0, 1) if matrix is None else np.frombuffer(matrix, np.int32, 5).tolist()
        transposed = abs(b) > abs(a)
        x, y = (c, b) if transposed else (a, d)
        return _View(transposed, (x < 0) != self._options.mirror, y < 0)

    def _picture(self, reformatter: Any, frame: Any, view: _View) -> np.ndarray:
        width = round(frame.width * self._pixel_aspect)
        image = reformatter.reformat(frame, width, frame.height, "bgr24").to_ndarray()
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
