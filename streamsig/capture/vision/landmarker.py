"""MediaPipe's `PoseLandmarker`, with its traps fenced off."""

import os
import re
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

import numpy as np

from streamsig.capture.vision.landmarks import LAYOUT, VALUES
from streamsig.capture.vision.libraries import mediapipe, opencv
from streamsig.capture.vision.smoothing import Smoother
from streamsig.errors import StreamsigError

_CHATTER = re.compile(rb"^(INFO: Created Tensor|WARNING: All log messages|[IW]0000 ).*\n", re.MULTILINE)
_stderr_lock = threading.Lock()
_found_anyone = threading.Event()
"""MediaPipe's last note comes with the first pose in a process."""


class Landmarker:
    """Finds up to `people` in the pictures of one video or camera. It tracks them, so order matters."""

    def __init__(self, pose_model: Path, people: int = 1) -> None:
        self._mp, self._cv2, self._milliseconds = mediapipe(), opencv(), -1
        self._smoother = Smoother() if people > 1 else None
        vision = self._mp.tasks.vision
        try:
            model = self._mp.tasks.BaseOptions(model_asset_buffer=pose_model.read_bytes())
            options = vision.PoseLandmarkerOptions(model, vision.RunningMode.VIDEO, num_poses=people)
            with _without_chatter():
                self._task = vision.PoseLandmarker.create_from_options(options)
        except (OSError, RuntimeError, ValueError) as error:
            raise StreamsigError(
                f"MediaPipe cannot load the pose model {pose_model} ({str(error).partition(chr(10))[0]}). "
                "Name a pose landmarker's .task file with --pose-model, or delete this one if it is cached."
            ) from error

    def detect(self, image: np.ndarray, time: float) -> np.ndarray:
        """The landmarks, (people, 33, `VALUES`), in a BGR picture. The order of people means nothing."""
        # MediaPipe silently misreads BGR and strided arrays; the conversion gives a contiguous copy.
        picture = self._mp.Image(
            self._mp.ImageFormat.SRGB, self._cv2.cvtColor(image, self._cv2.COLOR_BGR2RGB)
        )
        chatty = self._milliseconds < 0 or not _found_anyone.is_set()
        with _without_chatter() if chatty else nullcontext():
            self._milliseconds = max(round(time * 1000), self._milliseconds + 1)
            result = self._task.detect_for_video(picture, self._milliseconds)
        if result.pose_landmarks:
            _found_anyone.set()
        height, width = image.shape[:2]
        rows = [
            (seen.x * width, seen.y * height, seen.z * width, world.x, world.y, world.z, seen.visibility)
            for person in zip(result.pose_landmarks, result.pose_world_landmarks, strict=True)
            for seen, world in zip(*person, strict=True)
        ]
        landmarks = np.array(rows, np.float32).reshape(-1, len(LAYOUT), VALUES)
        return self._smoother(landmarks, self._milliseconds / 1000) if self._smoother else landmarks

    def close(self) -> None:
        with suppress(RuntimeError):  # at the interpreter's exit, MediaPipe's own thread has gone already
            self._task.close()


@contextmanager
def _without_chatter() -> Iterator[None]:
    """Drop MediaPipe's start-up notes, which no setting turns off, from standard error. Pass all else on."""
    if sys.platform == "win32":  # Python writes to a console by its own calls, which fail on a file
        yield
        return
    with _stderr_lock, tempfile.TemporaryFile() as held:
        stderr = os.dup(2)
        os.dup2(held.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(stderr, 2)
            os.close(stderr)
            held.seek(0)
            os.write(2, _CHATTER.sub(b"", held.read()))
