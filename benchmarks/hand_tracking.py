"""How often hands are found in real videos and what that costs, beside MediaPipe's `HandLandmarker` alone.

python -m benchmarks.hand_tracking

The clips of `hand_clips` are the development set: the tracker's settings were chosen on them.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.push import push_seconds
from benchmarks.tables import data_folder, print_table
from streamsig import train
from streamsig.capture.files import read_frames
from streamsig.capture.options import ReadOptions
from streamsig.capture.performer import take
from streamsig.capture.vision.landmarker import Landmarker
from streamsig.capture.vision.model_files import HAND_MODEL, find_models
from streamsig.capture.vision.task import LandmarkTask
from streamsig.capture.vision.video_file import VideoFile
from streamsig.pose.frame import Track

ONE_HAND = ["thumbs_up", "victory", "grab", "swipe_left", "swipe_right", "circle"]
Sides = Callable[[np.ndarray, float], str]
"""From a picture and its time to an `L` or `R` for each hand."""


@contextmanager
def plain() -> Iterator[Sides]:
    with closing(LandmarkTask("hand", HAND_MODEL.find(), num_hands=2)) as task:
        yield lambda *picture: "".join(side.category_name[0] for [side] in task.detect(*picture).handedness)


@contextmanager
def ours(track: Track) -> Iterator[Sides]:
    def sides(image: np.ndarray, at: float) -> str:
        tips = landmarker.detect(image, at)[:, [-22, -1], 0].ravel()
        return "".join(side for side, tip in zip("LR", tips, strict=False) if np.isfinite(tip))

    with closing(Landmarker(find_models(ReadOptions(track=track)))) as landmarker:
        yield sides


def looked(finder: Callable, paths: list[Path]) -> tuple[list[str], np.ndarray]:
    """Each picture's hands, and its seconds of processor time."""
    found, seconds = [], []
    for path in paths:
        with finder() as sides:
            for at, image in list(VideoFile(path, ReadOptions())):
                start = time.process_time()
                found.append(sides(image, at))
                seconds.append(time.process_time() - start)
    return found, np.array(seconds)


def row(name: str, finder: Callable) -> list[str]:
    clips = sorted(data_folder().glob("hand_clips/*.mp4"))
    left, one = looked(finder, [clip for clip in clips if clip.stem != "zoom"])
    both, two = looked(finder, [clip for clip in clips if clip.stem == "zoom"])
    far, _ = looked(finder, sorted(data_folder().glob("videos/florence3d/*category1.mp4")))
    return [
        name,
        f"{np.mean([bool(hands) for hands in left + both]):.1%}",
        f"{sum(hands not in ('', 'L') for hands in left)} of {len(left)}",
        f"{np.mean([bool(hands) for hands in far]):.0%}",
        *(f"{1000 * seconds.mean():.1f} ms" for seconds in (one, two)),
    ]


def recognizing() -> Iterator[list[str]]:
    """A `push` of the clip with two hands, beside what MediaPipe takes to find them."""
    clip = data_folder() / "hand_clips" / "zoom.mp4"
    frames = [
        f
        for f in read_frames(clip, ReadOptions(track="hands"))
        if np.isfinite(f.points).all() and len(f.points)
    ]
    finding = looked(plain, [clip])[1].mean()
    for name, labels in {"Gestures of one hand": ONE_HAND, "And one of both": [*ONE_HAND, "zoom"]}.items():
        model = train([take(label, seed, track="hands") for label in labels for seed in range(3)])
        with threadpool_limits(1):
            seconds = push_seconds(model, (frames + frames[::-1]) * 10).mean()
        yield [name, f"{1e6 * seconds:.0f} µs", f"1/{finding / seconds:.0f}"]


if __name__ == "__main__":
    finders = {"MediaPipe alone": plain} | {f"`{it}`": partial(ours, it) for it in ("hands", "body+hands")}
    header = ["", "With a hand", "Wrong side or a hand too many", "With a hand, far away", "One hand", "Two"]
    print_table(header, (row(*finder) for finder in finders.items()))
    print_table(["Model", "Recognizing two hands", "Of finding them"], recognizing())
