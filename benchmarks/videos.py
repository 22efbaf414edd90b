"""Training on the Florence videos, and which of MediaPipe's landmarks serve best.

These videos are the development set: the choice of landmarks was made on them. The first run finds the
poses, which takes two minutes more.
"""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.tables import data_folder, print_table
from streamsig.capture.files import read_recording
from streamsig.capture.options import ReadOptions
from streamsig.capture.video import read_landmarks
from streamsig.capture.vision.landmarks import DEPTH_SCALE, IMAGE, TO_OUR_AXES, WORLD, placed_world, to_frame
from streamsig.pose.recording import Recording
from streamsig.recognition.model import Model
from streamsig.training.config import Config
from streamsig.training.train import ClipModel, train_clips

Choice = Callable[[np.ndarray], np.ndarray] | None
CHOICES: dict[str, Choice] = {
    "image": lambda landmarks: landmarks[..., IMAGE],
    "world": lambda landmarks: landmarks[..., WORLD],
    "world, placed on the picture": placed_world,
    f"the same, depth x {DEPTH_SCALE} (in use)": None,
}


def read(path: Path, choice: Choice) -> Recording:
    usual = read_recording(path)
    if choice is None:
        return usual
    frames = (
        replace(to_frame(time, landmarks, path.stem), points=choice(landmarks) * TO_OUR_AXES)
        for time, landmarks in read_landmarks(path, ReadOptions())
    )
    return replace(Recording.from_frames(frames, usual.name), label=usual.label, subject=usual.subject)


def count_right(model: Model | ClipModel, clips: list[Recording]) -> int:
    guesses = model.probabilities(clips).argmax(axis=1)
    return sum(model.labels[guess] == clip.label for clip, guess in zip(clips, guesses, strict=True))


def leave_one_actor_out(clips: list[Recording]) -> int:
    right = 0
    for actor in {clip.subject for clip in clips}:
        model = train_clips([clip for clip in clips if clip.subject != actor], Config())
        right += count_right(model, [clip for clip in clips if clip.subject == actor])
    return right


def row(name: str, choice: Choice) -> list[str]:
    clips = [read(path, choice) for path in sorted(data_folder().glob("videos/florence3d/*.mp4"))]
    return [name, f"{leave_one_actor_out(clips)} of {len(clips)}"]


if __name__ == "__main__":
    print_table(["Landmarks", "Trained on Florence"], (row(*pair) for pair in CHOICES.items()))
