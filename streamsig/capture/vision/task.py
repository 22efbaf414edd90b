"""One of MediaPipe's landmarker tasks, with its traps fenced off."""

import os
import re
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, Literal

import numpy as np

from streamsig.capture.vision.libraries import mediapipe, opencv
from streamsig.errors import StreamsigError

_CHATTER = re.compile(rb"^(INFO: Created Tensor|WARNING: All log messages|[IW]0000 ).*\n", re.MULTILINE)
_stderr_lock = threading.Lock()
_found_anything = threading.Event()
"""MediaPipe's last note comes with the first landmarks in a process."""


class LandmarkTask:
    """A `PoseLandmarker` or `HandLandmarker`. One that `remembers` looks where it last found something."""

    def __init__(
        self, kind: Literal["pose", "hand"], model: Path, *, remembers: bool = True, **settings: float
    ) -> None:
        self._mp, self._cv2, self._kind, self._remembers = mediapipe(), opencv(), kind, remembers
        self.is_tracking = False
        """Whether it found something in the latest picture."""
        self.milliseconds = -1
        """The time of the latest picture. It grows, whatever times are given."""
        vision, name = self._mp.tasks.vision, f"{kind.title()}Landmarker"
        mode = vision.RunningMode.VIDEO if remembers else vision.RunningMode.IMAGE
        try:
            base = self._mp.tasks.BaseOptions(model_asset_buffer=model.read_bytes())
            options = getattr(vision, f"{name}Options")(base, mode, **settings)
            with _without_chatter():
                self._task = getattr(vision, name).create_from_options(options)
        except (OSError, RuntimeError, ValueError) as error:
            raise StreamsigError(
                f"MediaPipe cannot load the {kind} model {model} ({str(error).partition(chr(10))[0]}). Name "
                f"a {kind} landmarker's .task file with --{kind}-model, or delete this one if it is cached."
            ) from error

    def detect(self, image: np.ndarray, time: float) -> Any:
        """MediaPipe's own result for a BGR picture."""
        # MediaPipe silently misreads BGR and strided arrays; the conversion gives a contiguous copy.
        picture = self._mp.Image(
            self._mp.ImageFormat.SRGB, self._cv2.cvtColor(image, self._cv2.COLOR_BGR2RGB)
        )
        chatty = self.milliseconds < 0 or not _found_anything.is_set()
        with _without_chatter() if chatty else nullcontext():
            self.milliseconds = max(round(time * 1000), self.milliseconds + 1)
            if self._remembers:
                result = self._task.detect_for_video(picture, self.milliseconds)
            else:
                result = self._task.detect(picture)
        self.is_tracking = bool(getattr(result, f"{self._kind}_landmarks"))
        if self.is_tracking:
            _found_anything.set()
        return result

    def forget(self) -> None:
        """Stop looking where something was. MediaPipe has no call for it, so it is shown a black picture."""
        if self.is_tracking:
            self.detect(np.zeros((8, 8, 3), np.uint8), 0)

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
