"""The hands starter, which has seen no real hand, on real ones: `python -m benchmarks.starter_hands [MODEL]`.

Choices were made on the development inputs alone. `--held-out` scores the others.
"""

from collections import Counter
from dataclasses import replace

import click
import numpy as np

from benchmarks.recordings import HAND, leap_shapes, shrec2021, webcam_hands
from benchmarks.starter import Rows, a_minute, events, files, half, listed, scored
from benchmarks.starter_data.hands import SHAPES
from benchmarks.tables import print_table
from streamsig.capture.files import read_recording
from streamsig.capture.options import ReadOptions
from streamsig.capture.performer import Cue, perform
from streamsig.evaluation.outcomes import replay
from streamsig.pose.recording import Recording
from streamsig.recognition.model import Model
from streamsig.recognition.model_file import load
from streamsig.training.matching import During

WEBCAM = {"swipe_left": "swipe_left", "swipe_right": "swipe_right", "close_fist": "fist"}
SHREC = {"ONE": "point", "TWO": "victory", "LEFT": "swipe_left", "RIGHT": "swipe_right"}
LEAP = ("five", "palm", "fist_moved", "index", "two", "up", "C", "L", "hang", "heavy", "ok", "three")
UPRIGHT = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]], np.float32)
"""A hand over a Leap Motion, as the sensor below would see it if it were a webcam."""


def as_hand21(recording: Recording, palm_is_wrist: bool = True) -> Recording:
    """A Leap Motion's joints, which lack the base of the thumb, and in some data the wrist."""
    points = np.insert(recording.points, 1, 0, axis=2)
    if not palm_is_wrist:
        points[:, :, 0] += 2.3 * (points[:, :, 0] - points[:, :, HAND.index("middle_finger_mcp")])
    points[:, :, 1] = (points[:, :, 0] + points[:, :, 2]) / 2
    return replace(recording, layout=HAND, points=points)


def relabelled(stream: Recording, names: dict[str, str]) -> Recording:
    return replace(
        stream, spans=tuple(replace(s, label=names[s.label]) for s in stream.spans if s.label in names)
    )


def rows(model: Model, held_out: bool) -> Rows:
    streams = [relabelled(s, WEBCAM) for s in webcam_hands() if s.name.startswith("B") == held_out]
    yield "`webcam_hands`", scored([replay(model, stream, During(1.0)) for stream in streams])
    streams = [as_hand21(relabelled(stream, SHREC)) for stream in half(shrec2021(), held_out)[::2]]
    yield "`shrec2021`", scored([replay(model, stream, During(1.0)) for stream in streams])
    frames = half(leap_shapes(), held_out)
    for shape in LEAP:
        stills = [as_hand21(frame, False) for frame in frames if frame.label == shape][::8]
        held = [
            replace(s, times=np.arange(25) / 15, points=s.points[[0] * 25] @ UPRIGHT, label=None)
            for s in stills
        ]
        given = Counter(next((event.label for event in events(model, hold)), "no event") for hold in held)
        yield f"`leap_shapes` {shape}", ", ".join(f"{n} {label}" for label, n in given.most_common())
    for path in files("videos/asl_webcam/*.mkv" if held_out else "hand_clips/*.mp4"):
        found = events(model, read_recording(path, ReadOptions(track="hands")))
        yield path.name, " ".join(event.label for event in found) or listed(found)

    seeds, sides = range(10 * held_out, 10 * held_out + 10), ("left", "right")
    scripts = [
        [cue for label in model.labels for cue in (2.0, Cue(label, side=side))] + [2.0] for side in sides
    ]
    streams = [perform(script, seed, track="hands") for script in scripts for seed in seeds]
    outcomes = [replay(model, stream, During(1.0)) for stream in streams]
    yield "20 synthetic performers", scored(outcomes, model.labels)
    holds = [
        perform([1.0, Cue(shape, 10), 1.0], seed, track="hands") for shape in SHAPES for seed in seeds[:4]
    ]
    yield "Shapes held for 10 s", scored([replay(model, hold, During(1.0)) for hold in holds])
    scripts = [[Cue(cue, side=side) for cue in ("enter", "fidget", "leave")] + [1.0] for side in sides]
    streams = [
        perform([*script, script[0], 3.0, *script[1:]], seed, track="hands")
        for script in scripts
        for seed in seeds
    ]
    yield "The same, entering, resting, fidgeting and leaving", a_minute(model, streams)


@click.command()
@click.argument("model", required=False)
@click.option("--held-out", is_flag=True)
def main(model: str | None, held_out: bool) -> None:
    print_table(["Input", "Result"], rows(load(model, track="hands"), held_out))


if __name__ == "__main__":
    main()
