"""Making videos in tests, and putting pictures behind the camera interface."""

import itertools
import threading
import time
from fractions import Fraction

import numpy as np
import pytest

from streamsig.capture.options import ReadOptions
from streamsig.capture.vision.libraries import pyav
from streamsig.capture.vision.video_file import VideoFile

cv2 = pytest.importorskip("cv2", reason="OpenCV needs libGL", exc_type=ImportError)


def pictures_of(path, start=0, stop=None):
    return [image for _, image in itertools.islice(VideoFile(path, ReadOptions()), start, stop)]


def signer(data, count=6):
    """A person, from the hips up, whose right hand is at their chin."""
    return pictures_of(data / "videos/asl_webcam/thanks.mkv", 20, 20 + count)


def write_video(path, pictures, fps=30):
    """Lossless in `.mkv` and `.avi`."""
    codec = cv2.VideoWriter.fourcc(*("mp4v" if path.suffix == ".mp4" else "FFV1"))
    writer = cv2.VideoWriter(str(path), codec, fps, pictures[0].shape[1::-1])
    for picture in pictures:
        writer.write(np.ascontiguousarray(picture))
    writer.release()
    return path


def encode_video(path, pictures, *, start=0.0, sound=0, pixel_aspect=1, **options):
    """H.264 at 25 frames a second from `start` seconds, beside `sound` seconds of silence from 0."""
    with pyav().open(str(path), "w", options=options) as file:
        stream = file.add_stream("libx264", 25, width=pictures[0].shape[1], height=pictures[0].shape[0])
        stream.codec_context.sample_aspect_ratio = Fraction(pixel_aspect)
        if sound:
            audio = file.add_stream("pcm_s16le", 8000, layout="mono")
            silence = pyav().AudioFrame.from_ndarray(np.zeros((1, 8000 * sound), np.int16), layout="mono")
            silence.sample_rate, silence.pts = 8000, 0
            file.mux(audio.encode(silence))
        for number, picture in enumerate(pictures, round(25 * start)):
            frame = pyav().VideoFrame.from_ndarray(picture, "bgr24")
            frame.pts = number
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    return path


def greys(count):
    """Small pictures whose brightness is their number."""
    return [np.full((48, 64, 3), number, np.uint8) for number in range(count)]


class PlayedCamera:
    """Stands in for `cv2.VideoCapture`. Like a driver, it queues what is not read; then it is unplugged."""

    def __init__(self, pictures, fps=30):
        self.given, self.released = 0, threading.Event()
        self._pictures, self._fps, self._began = iter(pictures), fps, None

    def plug_in(self, monkeypatch):
        real = cv2.VideoCapture
        monkeypatch.setattr(cv2, "VideoCapture", lambda *a: self if isinstance(a[0], int) else real(*a))
        return self

    def isOpened(self):
        return True

    def read(self):
        self._began = self._began or time.monotonic()
        time.sleep(max(self._began + self.given / self._fps - time.monotonic(), 0))
        picture = next(self._pictures, None)
        self.given += picture is not None
        return picture is not None, picture

    def release(self):
        self.released.set()
