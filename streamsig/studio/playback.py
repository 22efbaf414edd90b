"""Preparing a file for the page's player: its poses, its pictures, and a model's events in it."""

import io
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import closing
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from streamsig.capture.files import read_frames
from streamsig.capture.options import ReadOptions
from streamsig.capture.vision.libraries import pyav
from streamsig.errors import StreamsigError
from streamsig.pose.frame import Frame
from streamsig.pose.recording import Span
from streamsig.recognition.model import Model
from streamsig.recognition.recognizer import Recognizer
from streamsig.studio.inventory import Item
from streamsig.studio.packets import flat_poses, pack, picture_bounds, shrunk, skeleton

MAX_FRAMES = 60_000
MARGIN = 0.1
"""Around figures, as a share of their extent."""
MILLISECOND = Fraction(1, 1000)
FILM = {"deadline": "realtime", "cpu-used": "12", "g": "15", "b": "1200k", "qmax": "40", "lag-in-frames": "0"}
"""Quick to encode, and with a key frame twice a second, quick to scrub."""


@dataclass(frozen=True, eq=False)
class Playback:
    frames: list[Frame]
    """Without their pictures."""
    packet: bytes
    film: bytes | None = None
    """A video's pictures from its first frame, as WebM, which every browser plays. It is never stored."""

    def detected(self, model: Model) -> list[Span]:
        """A span names its person only where there are several."""
        is_alone = max(len(frame.points) for frame in self.frames) < 2
        return [
            Span(event.start, event.end, event.label, None if is_alone else event.person, part=event.part)
            for event in Recognizer(model).detect(self.frames)
            if event.end is not None and event.start < event.end
        ]


class Playbacks:
    """Prepares one video at a time, and keeps the last."""

    def __init__(self) -> None:
        self.opening: dict[str, float] = {}
        """By name: how much of a video has been gone through."""
        self._turn = threading.Lock()
        self._last: tuple[object, Playback] | None = None

    def of(self, name: str, item: Item, options: ReadOptions, cancelled: threading.Event) -> Playback:
        if not item.is_video:
            return _of_recording(name, item)

        def progress(share: float) -> None:
            if cancelled.is_set():
                raise CancelledError
            self.opening = {name: round(min(share, 1), 2)}

        with self._turn:
            key = item.path, item.stamp[0], options
            try:
                if self._last is None or self._last[0] != key:
                    self._last = key, _of_video(name, item, options, progress)
            finally:
                self.opening = {}
            return self._last[1]


def _of_recording(name: str, item: Item) -> Playback:
    frames = list(_advancing(name, read_frames(item.path)))
    poses = _stacked([flat_poses(frame) for frame in frames])
    if not len(seen := poses[~np.isnan(poses[..., 0])]):
        raise StreamsigError(f"Nobody is in view anywhere in {name}.")
    margin = MARGIN * (np.ptp(seen, axis=0).max() or 1)
    bounds = [*seen.min(axis=0) - margin, *seen.max(axis=0) + margin]
    return Playback(frames, _packet(frames, poses, bounds, has_film=False))


def _of_video(name: str, item: Item, options: ReadOptions, progress: Callable[[float], None]) -> Playback:
    from streamsig.capture.video import play_video
    from streamsig.capture.vision.video_file import VideoFile

    progress(0)
    if (expected := VideoFile(item.path, options).frames or MAX_FRAMES) > MAX_FRAMES:
        raise _too_long(name)
    frames: list[Frame] = []
    poses, av, film = [], pyav(), io.BytesIO()
    with (
        closing(play_video(item.path, options, lambda _: True)) as played,
        av.open(film, "w", "webm") as file,
    ):
        stream = file.add_stream("libvpx", 30, FILM, time_base=MILLISECOND)
        for frame in _advancing(name, played):
            assert frame.image is not None
            picture = av.VideoFrame.from_ndarray(shrunk(frame.image), "bgr24")
            if not frames:
                stream.width, stream.height = picture.width, picture.height
                bounds = picture_bounds(frame.image)
            poses.append(flat_poses(frame))
            frames.append(replace(frame, image=None, pixels=None))
            picture.pts, picture.time_base = round(1000 * (frame.time - frames[0].time)), MILLISECOND
            file.mux(stream.encode(picture))
            progress(len(frames) / expected)
        file.mux(stream.encode())
    return Playback(frames, _packet(frames, _stacked(poses), bounds, has_film=True), film.getvalue())


def _advancing(name: str, frames: Iterable[Frame]) -> Iterator[Frame]:
    """Those that come at least a millisecond after all before them."""
    latest = -np.inf
    for number, frame in enumerate(frames):
        if number >= MAX_FRAMES:
            raise _too_long(name)
        if frame.time > latest + MILLISECOND:
            latest = frame.time
            yield frame


def _too_long(name: str) -> StreamsigError:
    return StreamsigError(
        f"{name} has more than {MAX_FRAMES:,} frames, too many to review. Cut it into parts."
    )


def _stacked(poses: list[np.ndarray]) -> np.ndarray:
    """(frames, people, joints, 2), with NaN where there are fewer people."""
    stacked = np.full((len(poses), *max(poses, key=len).shape), np.nan, "<f4")
    for row, people in zip(stacked, poses, strict=True):
        if len(people):
            row[: len(people)] = people
    return stacked


def _packet(frames: list[Frame], poses: np.ndarray, bounds: list, has_film: bool) -> bytes:
    """The page's `PlaybackHeader`, and the poses."""
    header = {
        "times": [frame.time for frame in frames],
        "people": poses.shape[1],
        "skeleton": skeleton(max(frames, key=lambda frame: len(frame.points)).layout),
        "bounds": bounds,
        "has_film": has_film,
    }
    return pack(header, poses.tobytes())
