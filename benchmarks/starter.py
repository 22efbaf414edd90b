"""The body starter on people whom it was not trained on: `python -m benchmarks.starter [MODEL]`.

Choices were made on the development inputs alone. `--held-out` scores the others.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import click
import numpy as np

import streamsig
from benchmarks.recordings import repcount, slides, talking
from benchmarks.tables import data_folder, dataset, print_table
from streamsig.capture.files import read_recording
from streamsig.capture.options import ReadOptions
from streamsig.capture.performer import perform
from streamsig.capture.video import read_landmarks
from streamsig.capture.vision.landmarks import IMAGE, TO_OUR_AXES, to_frame
from streamsig.evaluation.outcomes import StreamOutcome, classify, replay, replay_take
from streamsig.pose.recording import Recording
from streamsig.recognition.model import Model
from streamsig.recognition.model_file import load
from streamsig.training.matching import Detection, During, Overlap

KTH = {"boxing": "punch", "handclapping": "clap", "handwaving": "wave"}
UTKINECT = {"waveHands": "wave", "clapHands": "clap", "sitDown": "sit_down", "standUp": "stand_up"}
MSR = {"high_arm_wave": "wave", "two_hand_wave": "wave", "hand_clap": "clap", "forward_punch": "punch"}
MSR |= {"side_boxing": "punch", "forward_kick": "kick", "side_kick": "kick"}
MSRC = {"duck": "a squat", "kick": "a kick"}
REPCOUNT = {"squat": "squat", "jump_jack": "jumping_jack"}
ARM_ACTIONS = ("wave", "clap", "punch")
IDLE_DUMPS = ("hqc408/STANDING.txt", "hqc408/SITTING.txt", "mycrabs/NONE.txt")
BELOW_THE_CHEST = ("hip", "knee", "ankle", "heel", "foot")
HELD_OUT = ("actor4", "actor5", "person03", "person07_handwaving", "mycrabs", "one-by-one")
"""Parts of the names of videos and dumps. Of data sets, every second subject or recording is held out."""

Rows = Iterator[tuple[str, str]]


def events(model: Model, recording: Recording) -> list[Detection]:
    return list(replay(model, recording, Overlap()).found)


def share(model: Model, recording: Recording, label: str) -> float:
    """The part of the recording that events of this label cover."""
    return sum(e.end - e.start for e in events(model, recording) if e.label == label) / recording.duration


@cache
def dump(name: str) -> Recording:
    return read_recording(data_folder() / "dumps/mediapipe_csv" / name, ReadOptions(fps=20))


def upper_body(recording: Recording) -> Recording:
    points = recording.points.copy()
    points[:, :, [any(part in joint for part in BELOW_THE_CHEST) for joint in recording.layout.joints]] = (
        np.nan
    )
    return replace(recording, points=points)


def files(pattern: str, held_out: bool | None = None) -> list[Path]:
    paths = sorted(data_folder().glob(pattern))
    return [p for p in paths if held_out in (None, any(part in p.as_posix() for part in HELD_OUT))]


def half(recordings: Sequence[Recording], held_out: bool) -> list[Recording]:
    people = sorted({r.subject or r.name for r in recordings})[held_out::2]
    return [r for r in recordings if (r.subject or r.name) in people]


@cache
def video(path: Path) -> Recording:
    clip = read_recording(path)
    return replace(clip, label=KTH.get(path.stem.split("_")[1])) if path.parent.name == "kth" else clip


def kth_clips(held_out: bool | None = None) -> Iterator[tuple[str, str | None, Recording]]:
    """Name, label and poses. Walking has no label."""
    for path in files("videos/kth/person*", held_out):
        yield path.stem.removesuffix("_uncomp"), video(path).label, video(path)


def florence_right(model: Model, held_out: bool | None = None) -> tuple[int, int]:
    outcomes = classify(model, list(map(video, files("videos/florence3d/*category[1467].mp4", held_out))))
    return sum(outcome.right for outcome in outcomes), len(outcomes)


@cache
def close_view(path: Path) -> dict[str, Recording]:
    """A video cut down to head, shoulders and forearms, as each kind of MediaPipe's landmarks."""
    import cv2

    whole = video(path)
    joints = [
        whole.layout.index(f"{side}_{joint}") for joint in ("shoulder", "hip") for side in ("left", "right")
    ]
    shoulders, hips = -np.nanmedian(whole.points[:, 0, joints, :2], axis=0).reshape(2, 2, 2).mean(axis=1)
    torso = hips[1] - shoulders[1]
    zoom, reader = 360 / (1.75 * torso), cv2.VideoCapture(str(path))
    crop = np.column_stack([zoom * np.eye(2), (320, 360) - zoom * (shoulders + np.array([0, 0.65 * torso]))])
    with TemporaryDirectory() as folder:
        cut = Path(folder, "close.avi")
        writer = cv2.VideoWriter(
            str(cut), cv2.VideoWriter.fourcc(*"MJPG"), reader.get(cv2.CAP_PROP_FPS), (640, 360)
        )
        while (picture := reader.read()[1]) is not None:
            writer.write(
                cv2.warpAffine(
                    picture, crop, (640, 360), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
                )
            )
        writer.release()
        sightings = list(read_landmarks(cut, ReadOptions()))
    world = [to_frame(time, landmarks, path.stem) for time, landmarks in sightings]
    image = [
        replace(f, points=seen[..., IMAGE] * TO_OUR_AXES)
        for f, (_, seen) in zip(world, sightings, strict=True)
    ]
    return {
        kind: replace(Recording.from_frames(frames, path.stem), label=whole.label)
        for kind, frames in (("our camera path", world), ("image landmarks", image))
    }


def listed(found: Sequence[Detection]) -> str:
    return (
        ", ".join(f"{n} {label}" for label, n in Counter(e.label for e in found).most_common()) or "no event"
    )


def covered(model: Model, recording: Recording, label: str | None) -> str:
    return listed(events(model, recording)) + (
        f"; `{label}` {share(model, recording, label):.0%}" if label else ""
    )


def a_minute(model: Model, streams: Sequence[Recording]) -> str:
    found = [event for stream in streams for event in events(model, stream)]
    minutes = sum(stream.duration for stream in streams) / 60
    return f"{len(found) / minutes:.2f} a minute in {minutes:.1f} minutes: {listed(found)}"


def scored(outcomes: Sequence[StreamOutcome], timed: Sequence[str] = ()) -> str:
    """Hits by label, with the median seconds from an action's beginning to its `start`; and other events."""
    true, delays = Counter(span.label for outcome in outcomes for span in outcome.truth), {}
    for outcome in outcomes:
        for span, event in ((outcome.truth[row], outcome.found[hit]) for row, hit in outcome.hits.items()):
            delays.setdefault(span.label, []).append(event.decided - span.start)
    hits = [
        f"{label} {len(delays.get(label, ()))}/{count}"
        + (f" after {median(delays[label]):.2f} s" if label in timed and label in delays else "")
        for label, count in sorted(true.items())
    ]
    others = [event for outcome in outcomes for event, hit in outcome.verdicts if not hit]
    return f"{', '.join(hits)}; else {listed(others)}"


def video_rows(model: Model, held_out: bool) -> Rows:
    for name, label, clip in kth_clips(held_out):
        yield f"KTH {name}", covered(model, clip, label)
    for path in files("videos/kth/person*hand*", held_out):
        for kind, clip in close_view(path).items():
            yield f"KTH {clip.label}, close, {kind}", covered(model, clip, clip.label)
    yield (
        "Florence wave, clap, sit down, stand up, by `predict`",
        "{} of {}".format(*florence_right(model, held_out)),
    )
    close = [
        clip
        for path in files("videos/florence3d/*category[14].mp4", held_out)
        for clip in close_view(path).values()
    ]
    right = sum(outcome.right for outcome in classify(model, close))
    yield "Florence wave and clap, close, both kinds, by `predict`", f"{right} of {len(close)}"
    clips = map(video, files("videos/florence3d/*category[67].mp4", held_out))
    yield "Florence sit down and stand up, streamed", scored([replay_take(model, clip) for clip in clips])
    others = map(video, files("videos/florence3d/*category[23589].mp4", held_out))
    found = [event for clip in others for event in replay_take(model, clip).found]
    yield "Florence drink, phone, lace, watch, bow", listed(found)
    idle = files("talking/*.mp4", held_out) or [*files("videos/asl_webcam/*.mkv"), *files("hand_clips/*.mp4")]
    yield (
        "Passers-by" if held_out else "Signs and hand gestures at a webcam",
        a_minute(model, list(map(video, idle))),
    )


def landmark_rows(model: Model, held_out: bool) -> Rows:
    for path in files("dumps/mediapipe_csv/*/*.txt", held_out):
        label = {"HANDSWING": "wave", "JUMPING_JACKS": "jumping_jack"}.get(path.stem)
        yield f"Dump {path.stem}", covered(model, clip := dump(f"{path.parent.name}/{path.name}"), label)
        if label == "wave":
            yield "The same, upper body only", covered(model, upper_body(clip), label)
    yield "`talking`", a_minute(model, talkers := half(talking(), held_out))
    yield "The same, upper body only", a_minute(model, list(map(upper_body, talkers)))
    yield "`slides`: swipes and circles", a_minute(model, half(slides(), held_out))
    for exercise, label in REPCOUNT.items():
        sets = half([r for r in repcount() if r.tags["exercise"] == exercise], held_out)
        counts = [(repetitions(model, r, label), int(r.tags["count"])) for r in sets]
        near = sum(abs(counted - true) <= 1 for counted, true in counts)
        yield (
            f"`repcount` {label}",
            f"{near} of {len(sets)} within one: " + " ".join(f"{a}/{b}" for a, b in counts),
        )


def repetitions(model: Model, recording: Recording, label: str) -> int:
    """Over all sets."""
    return sum(found.count for found in streamsig.count(recording, model) if found.label == label)


def kinect_rows(model: Model, held_out: bool) -> Rows:
    streams = [
        replace(r, spans=tuple(replace(s, label=UTKINECT[s.label]) for s in r.spans if s.label in UTKINECT))
        for r in half(dataset("utkinect").recordings, held_out)
    ]
    yield (
        "UTKinect streams",
        scored([replay(model, stream, During(1.0)) for stream in streams], ("wave", "clap")),
    )
    for gesture, label in MSRC.items():
        sets = [r for r in half(dataset("msrc12").recordings, held_out) if r.spans[0].label == gesture]
        found = [event for r in sets for event in events(model, r)]
        yield f"MSRC-12, {sum(len(r.spans) for r in sets)} times {gesture}, which is {label}", listed(found)
    takes = [
        replace(r, label=MSR[r.label])
        for r in half(dataset("msr_action3d").recordings, held_out)
        if r.label in MSR
    ]
    yield "MSR Action3D takes, streamed", scored([replay_take(model, take) for take in takes])


def performer_rows(model: Model, held_out: bool) -> Rows:
    def outcomes(labels: Sequence[str], seated: bool) -> list[StreamOutcome]:
        script = [cue for label in labels for cue in (1.5, label)] + [2.0]
        streams = [perform(script, 20 * held_out + seed, seated=seated) for seed in range(20)]
        return [replay(model, upper_body(stream) if seated else stream, During(1.0)) for stream in streams]

    labels = sorted(model.labels, key=lambda label: label.endswith(("down", "up")))
    yield "20 synthetic performers", scored(outcomes(labels, False), ("wave", "clap"))
    yield "The same, seated, upper body only", scored(outcomes(ARM_ACTIONS, True), ("wave", "clap"))


@click.command()
@click.argument("model", required=False)
@click.option("--held-out", is_flag=True)
def main(model: str | None, held_out: bool) -> None:
    parts = (video_rows, landmark_rows, kinect_rows, performer_rows)
    print_table(["Input", "Result"], (row for rows in parts for row in rows(load(model), held_out)))


if __name__ == "__main__":
    main()
