"""A camera."""

import sys
import threading
import time
from contextlib import closing

from streamsig.capture.camera import await_permission, read_camera
from streamsig.capture.options import ReadOptions
from streamsig.capture.sources import Arrival, Batches


class CameraSource:
    """Make it in the main thread: only there can macOS ask the user for the camera."""

    def __init__(self, number: int, options: ReadOptions) -> None:
        self.name, self.number, self.options = f"cam{number}", number, options
        if sys.platform == "darwin":
            await_permission(number)

    def read(self, stop: threading.Event) -> Batches:
        drops: list[int] = []
        with closing(read_camera(self.number, self.options, drops.append)) as frames:
            while not stop.is_set():
                yield [Arrival(next(frames), self, "camera", time.monotonic(), sum(drops))]
                drops.clear()
