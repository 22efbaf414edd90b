"""`Recognizer.push` beside a MediaPipe frame and a MiniRocket prediction."""

import time
from contextlib import closing
from itertools import islice
from pathlib import Path

import click
import numba
import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.tables import data_folder, print_table
from benchmarks.timing import side_by_side
from streamsig.capture.options import ReadOptions
from streamsig.capture.performer import DEMO_ACTIONS, improvise, take
from streamsig.capture.video import read_video
from streamsig.capture.vision.bodies import BodyFinder
from streamsig.capture.vision.model_files import POSE_MODEL
from streamsig.capture.vision.video_file import VideoFile
from streamsig.pose.frame import Frame
from streamsig.recognition.model import Model
from streamsig.recognition.model_file import load
from streamsig.recognition.recognizer import Recognizer

FPS = 30
FRAMES = 3000
ROUNDS = 5
PICTURES = 60
VIDEO = "videos/kth/person07_handwaving_d1_uncomp.avi"


def push_seconds(model: Model, frames: list[Frame]) -> np.ndarray:
    """Each frame's best time over several replays: its own cost, without other programs' interruptions."""
    seconds = np.empty((ROUNDS, len(frames)))
    for row in seconds:
        recognizer = Recognizer(model, frames[0].layout)
        for index, frame in enumerate(frames):
            points, confidence = frame.points[0], None if frame.confidence is None else frame.confidence[0]
            start = time.perf_counter()
            recognizer.push(points, index / FPS, confidence=confidence)
            row[index] = time.perf_counter() - start
    return seconds.min(axis=0)


def mediapipe_seconds(video: Path) -> float:
    """The median while it is tracking, in the whole process's time: it works in a thread of its own."""
    seconds = []
    with closing(BodyFinder(POSE_MODEL.find())) as landmarker:
        for at, image in islice(VideoFile(video, ReadOptions()), PICTURES):
            start = time.process_time()
            landmarker.detect(image, at)
            seconds.append(time.process_time() - start)
    return float(np.median(seconds[1:]))


def minirocket_seconds() -> dict[str, float]:
    from benchmarks.minirocket import MiniRocket

    takes = [take(label, seed) for label in DEMO_ACTIONS for seed in range(5)]
    clips = [recording.points[:, 0] for recording in takes]
    numba.set_num_threads(1)
    peer = MiniRocket(clips, [recording.label for recording in takes])
    return side_by_side(
        {
            "A MiniRocket prediction, through sktime": lambda: peer.predict(clips[:1]),
            "A MiniRocket prediction, its kernel alone": peer.bare_prediction(clips[0]),
        }
    )


@click.command(help=__doc__)
@click.option("--model", "model_path", type=click.Path(path_type=Path), help="[default: the starter model]")
def main(model_path: Path | None) -> None:
    model, video = load(model_path), data_folder() / VIDEO
    inputs = {
        "kinect20": list(islice(improvise(fps=FPS), FRAMES)),
        "mediapipe33": [frame for frame in read_video(video, ReadOptions()) if len(frame.points)],
    }
    peers = {"A MediaPipe frame": mediapipe_seconds(video), **minirocket_seconds()}
    ours = {}
    with threadpool_limits(1):
        for layout, frames in inputs.items():
            seconds = push_seconds(model, frames)
            ours[f"push, {layout}, mean"] = seconds.mean()
            ours[f"push, {layout}, 99th percentile"] = np.percentile(seconds, 99)
    print_table(
        ("Peer", "Microseconds"), [(name, f"{1e6 * seconds:,.0f}") for name, seconds in peers.items()]
    )
    frame, *rockets = peers.values()
    print_table(
        ("One person at 30 fps", "Microseconds", "Of MediaPipe", "Against sktime", "Against the kernel"),
        [
            (
                name,
                f"{1e6 * seconds:,.0f}",
                f"1/{frame / seconds:.0f}",
                *(f"{p / seconds:.1f}x" for p in rockets),
            )
            for name, seconds in ours.items()
        ],
    )


if __name__ == "__main__":
    main()
