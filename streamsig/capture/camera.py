"""Poses from a camera. It is read in a thread of its own, and only the newest picture is used."""

import logging
import os
import sys
import threading
import time
from collections.abc import Callable, Generator
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from streamsig.capture.options import ReadOptions
from streamsig.capture.vision.landmarker import Landmarker
from streamsig.capture.vision.landmarks import to_frame
from streamsig.capture.vision.libraries import opencv
from streamsig.capture.vision.model_files import find_models
from streamsig.capture.vision.stillness import StillnessGate
from streamsig.errors import StreamsigError
from streamsig.pose.frame import Frame

log = logging.getLogger("streamsig")
WAKING_SECONDS = 8.0
SILENCE_SECONDS = 3.0
ALONE_SECONDS = 5.0
EMPTY_SECONDS, EMPTY_PAUSE = 2.0, 0.15
"""After `EMPTY_SECONDS` with nobody in view, a body is looked for only every `EMPTY_PAUSE` seconds."""
PERMISSION_SECONDS = 30.0
RETRY_SECONDS = 1.0
DEVICES = Path("/dev")
_IN_USE = "Close other programs that use it, such as a video call or a browser tab."


def read_camera(
    number: int, options: ReadOptions, on_drop: Callable[[int], None] | None = None
) -> Generator[Frame, None, None]:
    """Frames with their pictures, until closed. `on_drop` hears how many pictures went unused.

    While the picture stands still, its landmarks are repeated.
    """
    cv2, waiting_for_someone = opencv(), options.track != "hands"  # hands are often out of view
    with (
        closing(Camera(number)) as camera,
        closing(Landmarker(find_models(options), options.people)) as landmarker,
    ):
        began, gate, seen_at = None, StillnessGate(), 0.0
        while True:
            taken, image, dropped = camera.newest()
            if began is None:  # what went by while MediaPipe started is no loss
                began = taken
            elif dropped and on_drop:
                on_drop(dropped)
            now, image = taken - began, cv2.flip(image, 1) if options.mirror else image
            is_empty = options.track != "hands" and now - seen_at > EMPTY_SECONDS  # hands come in too fast
            if gate.passes(image, now, EMPTY_PAUSE if is_empty else 0):
                landmarks = landmarker.detect(image, now)
            frame = to_frame(now, landmarks, f"cam{number}", image)
            seen_at = now if len(frame.points) else seen_at
            if waiting_for_someone and (len(frame.points) or now > ALONE_SECONDS):
                waiting_for_someone = False
                if not len(frame.points):
                    log.warning(
                        "Nobody is in view of camera %d. Face it, with your head, shoulders and hands in the "
                        "picture and enough light. Is the lens covered?",
                        number,
                    )
            yield frame


def await_permission(number: int) -> None:
    """Have macOS ask the user for the camera, and wait for the answer. Call it from the main thread.

    OpenCV shows the question only from there, and fails to open the camera while it is unanswered.
    """
    if _opens(number):
        return
    log.warning(
        "Waiting for camera %d. If macOS asks, allow it; if it does not, turn this terminal on under System "
        "Settings > Privacy & Security > Camera.",
        number,
    )
    deadline = time.monotonic() + PERMISSION_SECONDS
    while time.monotonic() < deadline:
        time.sleep(RETRY_SECONDS)
        if _opens(number):
            return
    raise StreamsigError(_why_unavailable(number))


def _opens(number: int) -> bool:
    capture = opencv().VideoCapture(number)
    opened = capture.isOpened()
    capture.release()
    return opened


class Camera:
    """Drivers queue pictures, so a slow reader would see the past. This one keeps the queue empty."""

    def __init__(self, number: int) -> None:
        self._number, capture = number, opencv().VideoCapture(number)
        if not capture.isOpened():
            capture.release()
            raise StreamsigError(_why_unavailable(number))
        self._arrived, self._closed = threading.Condition(), threading.Event()
        self._latest: tuple[float, np.ndarray] | None = None
        self._unused = 0
        self._thread = threading.Thread(target=self._drain, args=[capture], name=f"cam{number}", daemon=True)
        self._thread.start()

    def newest(self) -> tuple[float, np.ndarray, int]:
        """Wait for a picture not yet given: when it came, the picture, and how many it displaced."""
        with self._arrived:
            self._arrived.wait_for(lambda: self._unused, SILENCE_SECONDS if self._latest else WAKING_SECONDS)
            if not self._unused:  # a process that was suspended wakes up after its deadline
                self._arrived.wait_for(lambda: self._unused, SILENCE_SECONDS / 6)
            if self._latest is None:
                raise StreamsigError(f"Camera {self._number} opens but gives no picture. {_IN_USE}")
            if not self._unused:
                raise StreamsigError(
                    f"Camera {self._number} has stopped giving pictures. If it was unplugged, plug it in and "
                    "start again; its number may have changed."
                )
            unused, self._unused = self._unused, 0
            return *self._latest, unused - 1

    def close(self) -> None:
        self._closed.set()
        self._thread.join(0.5)  # a driver may hang in a read

    def _drain(self, capture: Any) -> None:
        try:
            while not self._closed.is_set():
                found, image = capture.read()
                if not found:
                    self._closed.wait(0.02)
                    continue
                with self._arrived:
                    # Our own clock: a camera's stated rate and times can be zero or absurd.
                    self._latest, self._unused = (time.perf_counter(), image), self._unused + 1
                    self._arrived.notify()
        finally:
            capture.release()


def _why_unavailable(number: int) -> str:
    without = "Without a camera, try `streamsig demo`, or give a video file as the source."
    if sys.platform != "linux":
        return (
            f"Cannot open camera {number}. Check that it is plugged in, and that the privacy settings "
            f"let this terminal use the camera. {_IN_USE} {without}"
        )
    device = DEVICES / f"video{number}"
    if not device.exists():
        others = ", ".join(sorted(path.name.removeprefix("video") for path in DEVICES.glob("video[0-9]*")))
        advice = (
            f"Give one of these numbers as the source: {others}." if others else f"Plug one in. {without}"
        )
        return f"There is no camera {number}. {advice}"
    if not os.access(device, os.R_OK | os.W_OK):
        return f"You may not use {device}. Run `sudo usermod -aG video $USER` and log in again."
    return f"Camera {number} is busy, or {device} gives no video. {_IN_USE} Or try another number."
