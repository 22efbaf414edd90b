"""The processor time of a live session on a camera that shows nothing new, with and without `StillnessGate`.

python -m benchmarks.idle_camera

The camera is a stand-in that gives 640 x 480 pictures with a sensor's noise at 30 fps. There is no window.
"""

import itertools
import logging
import time
from collections.abc import Iterator
from contextlib import nullcontext
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np

import streamsig
from benchmarks.tables import data_folder, print_table
from streamsig.capture.options import ReadOptions
from streamsig.capture.vision.libraries import opencv
from streamsig.capture.vision.stillness import StillnessGate
from streamsig.capture.vision.video_file import VideoFile

FPS, NOISE = 30, 4
WARMING_SECONDS, SECONDS = 3, 6


def pictures(name: str, flicker: int = 0) -> list[np.ndarray]:
    """A video's first picture, again and again."""
    _, image = next(iter(VideoFile(data_folder() / name, ReadOptions())))
    image, rng = opencv().resize(image, (640, 480)), np.random.default_rng(0)
    return [
        (image + rng.normal(flicker * rng.random(), NOISE, image.shape)).clip(0, 255).astype(np.uint8)
        for _ in range(FPS)
    ]


def seconds_a_frame(images: list[np.ndarray], track: str) -> float:
    def reads() -> Iterator[tuple[bool, np.ndarray]]:
        for image in itertools.cycle(images):
            time.sleep(-time.monotonic() % (1 / FPS))
            yield True, image

    camera = SimpleNamespace(isOpened=lambda: True, read=reads().__next__, release=lambda: None)
    marks: list[tuple[float, float]] = []
    sink = SimpleNamespace(
        send=lambda update: update.frame and marks.append((update.frame.time, time.process_time())),
        close=lambda: None,
    )
    model = streamsig.load() if track == "body" else None
    with (
        patch.object(opencv(), "VideoCapture", lambda number: camera),
        streamsig.Session("webcam", model, [sink], track=track) as session,
    ):
        while not session.wait(0.5) and not (marks and marks[-1][0] > WARMING_SECONDS + SECONDS):
            pass
    return float(np.diff([used for at, used in marks if at > WARMING_SECONDS]).mean())


def row(name: str, images: list[np.ndarray], track: str = "body") -> list[str]:
    times = []
    for setting in (patch.object(StillnessGate, "passes", lambda *_: True), nullcontext()):
        with setting:
            times.append(seconds_a_frame(images, track))
    return [name, *(f"{1000 * seconds:.1f} ms" for seconds in times), f"{times[1] / times[0]:.2f}"]


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    room, person = "talking/one-by-one-person-detection.mp4", "videos/asl_webcam/thanks.mkv"
    cases = [
        ("An empty room", pictures(room)),
        ("An empty room in flickering light", pictures(room, flicker=40)),
        ("A still picture of a person", pictures(person)),
        ("An empty room, `--track hands`", pictures(room), "hands"),
    ]
    print_table(
        ["", "Looking at every picture", "Looking only at change", "Share"], (row(*case) for case in cases)
    )
