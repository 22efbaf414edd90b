"""The landmarks of a video, kept under a name made from all that they depend on."""

import hashlib
import logging
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from streamsig.capture.options import ReadOptions
from streamsig.capture.vision.cache import cache_folder, sha256
from streamsig.capture.vision.landmarks import TRACKED_LAYOUTS, VALUES
from streamsig.capture.vision.libraries import MEDIAPIPE_VERSION
from streamsig.capture.vision.model_files import Models
from streamsig.errors import StreamsigError

log = logging.getLogger("streamsig")
VERSION = 2
"""Raise it when the same video would give other times or landmarks."""

TimedLandmarks = tuple[float, np.ndarray]
"""Seconds, and landmarks (people, joints, `VALUES`)."""


class LandmarkCache:
    """A file of one record a picture, so that no video is ever held in memory."""

    def __init__(self, video: Path, models: Models, options: ReadOptions) -> None:
        shape = (options.people, len(TRACKED_LAYOUTS[options.track or "body"]), VALUES)
        self._record = np.dtype([("time", "<f8"), ("people", "<i4"), ("landmarks", "<f4", shape)])
        self.has_gaps = False
        """Set it when a picture is skipped, and nothing is kept."""
        try:
            files = [sha256(file) for file in (video, *models) if file]
        except OSError as error:
            raise StreamsigError(f"Cannot read {error.filename}: {error.strerror}.") from error
        key = (*files, VERSION, MEDIAPIPE_VERSION, shape, options.mirror, options.fps)
        self._path = cache_folder() / "landmarks" / hashlib.sha256(repr(key).encode()).hexdigest()[:32]

    def is_filled(self) -> bool:
        try:
            size = self._path.stat().st_size
        except OSError:
            return False
        return size > 0 and size % self._record.itemsize == 0

    def read(self) -> Iterator[TimedLandmarks]:
        with self._path.open("rb") as file:
            while data := file.read(self._record.itemsize):
                time, people, landmarks = np.frombuffer(data, self._record)[0]
                yield float(time), landmarks[:people]

    def filling(self, found: Iterator[TimedLandmarks]) -> Iterator[TimedLandmarks]:
        """Pass `found` on, and keep them if all are read. A full disk costs only the cache."""
        partial = self._path.with_suffix(f".{os.urandom(4).hex()}.partial")
        try:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with partial.open("xb") as file:
                for time, landmarks in found:
                    yield time, landmarks
                    record = np.zeros((), self._record)
                    record["time"], record["people"] = time, len(landmarks)
                    record["landmarks"][: len(landmarks)] = landmarks
                    file.write(record.tobytes())
            if not self.has_gaps:
                partial.replace(self._path)
        except OSError as error:
            log.warning("Landmarks are not cached in %s: %s.", self._path.parent, error.strerror)
            yield from found
        finally:
            with suppress(OSError):
                partial.unlink()
