"""The starter model on its development set: videos and MediaPipe dumps that it was not trained on."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchmarks.tables import data_folder, print_table
from streamsig.capture.files import read_recording
from streamsig.capture.options import ReadOptions
from streamsig.capture.performer import DEMO_ACTIONS, perform
from streamsig.evaluation.outcomes import classify, replay
from streamsig.pose.recording import Recording
from streamsig.recognition.model import Model
from streamsig.recognition.model_file import load
from streamsig.training.matching import Detection, Overlap

KTH = {"boxing": "punch", "handclapping": "clap", "handwaving": "wave"}
IDLE_DUMPS = ("hqc408/STANDING.txt", "hqc408/SITTING.txt", "mycrabs/NONE.txt")
BELOW_THE_CHEST = ("hip", "knee", "ankle", "heel", "foot")


def events(model: Model, recording: Recording) -> list[Detection]:
    return list(replay(model, recording, Overlap()).found)


def share(model: Model, recording: Recording, label: str) -> float:
    """The part of the recording that events of this label cover."""
    return sum(e.end - e.start for e in events(model, recording) if e.label == label) / recording.duration


def dump(name: str) -> Recording:
    return read_recording(data_folder() / "dumps/mediapipe_csv" / name, ReadOptions(fps=20))


def upper_body(recording: Recording) -> Recording:
    points = recording.points.copy()
    points[:, :, [any(part in joint for part in BELOW_THE_CHEST) for joint in recording.layout.joints]] = (
        np.nan
    )
    return replace(recording, points=points)


def kth_clips() -> Iterator[tuple[str, str | None, Recording]]:
    """Name, label and poses. Walking has no label."""
    for path in sorted((data_folder() / "videos/kth").glob("person*")):
        yield path.stem.removesuffix("_uncomp"), KTH.get(path.stem.split("_")[1]), read_recording(path)


def florence_right(model: Model) -> tuple[int, int]:
    clips = map(read_recording, sorted((data_folder() / "videos/florence3d").glob("*category[1467].mp4")))
    outcomes = classify(model, list(clips))
    return sum(outcome.right for outcome in outcomes), len(outcomes)


def rows(model: Model) -> Iterator[tuple[str, str]]:
    def counted(recording: Recording) -> str:
        counts = Counter(event.label for event in events(model, recording))
        return ", ".join(f"{count} {label}" for label, count in counts.items()) or "no event"

    for name, label, clip in kth_clips():
        yield (
            f"KTH {name}",
            counted(clip) + (f"; {label} {share(model, clip, label):.0%} of the time" if label else ""),
        )
    yield "Florence wave, clap, sit down, stand up, by `predict`", "{} of {}".format(*florence_right(model))
    for name in IDLE_DUMPS:
        yield f"Dump {name}", counted(dump(name))
    swing = dump("hqc408/HANDSWING.txt")
    for name, clip in [
        ("Dump hqc408/HANDSWING.txt", swing),
        ("The same, upper body only", upper_body(swing)),
    ]:
        yield name, f"{counted(clip)}; wave {share(model, clip, 'wave'):.0%} of the time"
    for name in ("hqc408/WALKING.txt", "hqc408/RUNNING.txt"):
        yield f"Dump {name}", counted(dump(name))
    script = [cue for label in DEMO_ACTIONS for cue in (1.5, label)] + [2.0]
    outcomes = [replay(model, perform(script, seed), Overlap(0.1)) for seed in range(20)]
    hits, found = (sum(len(getattr(outcome, field)) for outcome in outcomes) for field in ("hits", "found"))
    yield (
        "20 synthetic performers",
        f"{hits} of {20 * len(DEMO_ACTIONS)} actions, {found - hits} false events",
    )


if __name__ == "__main__":
    print_table(["Input", "Result"], rows(load()))
