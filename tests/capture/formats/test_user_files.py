"""Files as their owners saved them are read as their notes say, after one option at most."""

import shutil
from collections import Counter
from typing import NamedTuple

import numpy as np
import pytest

from streamsig.capture.files import read_frames, read_recording, read_recordings
from streamsig.capture.options import ReadOptions
from streamsig.errors import StreamsigError
from streamsig.pose.layouts import get_layout
from streamsig.training.datasets import load_dataset
from tests.capture.samples import save
from tests.commands import run

RATE = {"fps": 30}


class Reading(NamedTuple):
    file: str
    option: dict
    layout: str
    shape: tuple
    """Frames, joints and axes."""
    seconds: float | None = None
    above: tuple = ("neck", "pelvis")
    """A joint that is mostly higher than another."""


READINGS = {
    "alphapose": Reading("*.json", {}, "coco17", (120, 17, 2), 6.27),
    "bvh-bandai": Reading("*.bvh", {}, "custom", (128, 24, 3), 4.23),
    "bvh-brekel": Reading("*.bvh", {}, "custom", (100, 51, 3), 3.3),
    "c3d": Reading("*.c3d", {}, "custom", (580, 51, 3), 5.79, ("T1", "PSISr")),
    "dlc": Reading("*.csv", RATE, "custom", (879, 6, 2), above=()),
    "hand-csv": Reading("*.csv", RATE, "hand21", (387, 21, 2), above=("middle_finger_tip", "wrist")),
    "hand-npy": Reading("*.npy", RATE, "hand21", (360, 21, 3), above=()),
    "holistic-1662": Reading("MP_Data/hello/0", RATE, "mediapipe73", (10, 73, 3), above=("nose", "neck")),
    "kinect-gtu": Reading("*.txt", RATE, "kinect25", (71, 25, 3)),
    "mmpose": Reading("*.json", RATE, "h36m17", (5, 17, 3)),
    "motionbert": Reading("*.npy", RATE, "h36m17", (434, 17, 3)),
    "movenet-npy": Reading("*.npy", RATE, "coco17", (433, 17, 2), above=("neck", "left_wrist")),
    "mp-class-x1": Reading("*.csv", RATE, "mediapipe33", (146, 33, 3), above=("left_eye", "mouth_left")),
    "mp-holistic-coords": Reading("*.csv", RATE, "mediapipe33", (9, 33, 3), above=("nose", "neck")),
    "mp-long": Reading("*.csv", RATE, "mediapipe33", (202, 33, 2), 202 / 30),  # one frame has no rows
    "mp-named-v": Reading("*.csv", RATE, "custom", (418, 9, 3)),
    "mp-npy-33x3": Reading("*.npy", RATE, "mediapipe33", (31, 33, 3), above=("neck", "left_wrist")),
    "mp-world-karate": Reading("*.csv", {}, "custom", (191, 25, 3), 3.17),
    "openpose-body25": Reading("arms", RATE, "body25", (181, 25, 2), 6),
    "openpose-npy": Reading("*.npy", RATE, "body25", (103, 25, 2), above=("right_wrist", "neck")),
    "posenet-csv": Reading("*.csv", {"axes": "-y,-x"}, "coco17", (11, 17, 2), 19.74),
    "sleap": Reading("*.csv", RATE, "custom", (1, 2, 2), above=("a", "b")),
    "trc-opencap": Reading("*.trc", {}, "custom", (147, 63, 3), 2.43),  # cut short from the 222 it declares
}
STILLS = {
    "mp-colab": ("mediapipe33", 289, {"pushups_up"}),
    "yolo-csv": ("coco17", 503, {"Downdog", "Goddess", "Plank", "Tree", "Warrior2"}),
}
LABELS = [
    ("labels-audacity/*.audacity.txt", 61, None),
    ("labels-audacity/spinetail.txt", 18, None),
    ("labels-boris/*.tsv", 18, (1.8, 320.365, {"s": 10, "p": 8})),
    ("labels-boris/*.csv", 4, (3.3, 46.1, {"s": 4})),
    ("labels-elan/*.eaf", 20, None),
]


@pytest.fixture
def files(data):
    return data / "user_files"


@pytest.fixture
def read(files):
    return lambda name: read_recording(
        next((files / name).glob(READINGS[name].file)), ReadOptions(**READINGS[name].option)
    )


def share_above(recording, joints):
    heights = recording.with_joints(get_layout(joints), 2).points[:, 0, :, 1]
    rises = heights[:, 0] - heights[:, 1]
    return np.mean(rises[np.isfinite(rises)] > 0)


def test_every_folder_has_its_reading(files):
    labelled = {pattern.split("/")[0] for pattern, *_ in LABELS}
    assert {*READINGS, *STILLS, *labelled} == {path.name for path in files.iterdir() if path.is_dir()}


@pytest.mark.parametrize("name", READINGS)
def test_recordings(files, read, caplog, name):
    reading = READINGS[name]
    path = next((files / name).glob(reading.file))
    for option in reading.option:
        with pytest.raises(StreamsigError, match=f"--{option}"):
            read_recording(path)
    recording = read(name)
    assert (recording.layout.name, (len(recording.times), *recording.points.shape[2:])) == (
        reading.layout,
        reading.shape,
    )
    assert recording.points.shape[1] == 1 or name in ("alphapose", "mmpose")
    assert reading.seconds is None or recording.duration == pytest.approx(reading.seconds, abs=0.01)
    assert not reading.above or share_above(recording, reading.above) > 0.7
    assert "--axes" not in " ".join(
        record.getMessage() for record in caplog.records if record.levelname == "WARNING"
    )
    assert run("info", path, *(f"--{key}={value}" for key, value in reading.option.items())).status == 0


def test_several_people_a_frame(files):
    counts = [
        len(frame.points)
        for frame in read_frames(files / "mmpose" / "results_demo.json", ReadOptions(**RATE))
    ]
    assert (min(counts), max(counts)) == (14, 17)
    assert sum(len(frame.points) for frame in read_frames(files / "alphapose" / "Activity3.json")) == 240


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("hand-csv", {"0": 387}),
        ("hand-npy", {"away": 360}),
        ("mp-class-x1", {"down": 73, "up": 73}),
        ("mp-holistic-coords", {"JAI SHREE RAM": 9}),
        ("mp-named-v", {"C": 272, "L": 146}),
    ],
)
def test_rows_by_label(read, name, rows):
    assert Counter(clip.label for clip in read(name).clips() for _ in clip.times) == rows


def test_confidences_are_kept(read):
    arms = read("mp-named-v").with_joints(get_layout(["left_elbow", "right_elbow", "left_wrist"]), 2)
    assert all(0.41 < share < 0.59 for share in np.isnan(arms.points[:, 0, :, 0]).mean(axis=0))
    assert read("movenet-npy").confidence is not None and read("openpose-npy").confidence is not None


def test_a_hand_is_read_as_in_a_picture(read):
    assert np.nanmean(read("hand-npy").points[..., :2] < 0) > 0.99


def test_labels_from_folders(files, tmp_path):
    takes = load_dataset(files / "holistic-1662" / "MP_Data", ReadOptions(**RATE)).recordings
    assert [(take.label, len(take.times)) for take in takes] == [("hello", 10), ("thanks", 10)]
    for name, label in (("kinect-gtu", "1"), ("posenet-csv", "advance")):
        shutil.copytree(files / name, tmp_path / name / label)
        [take] = load_dataset(tmp_path / name, ReadOptions(**READINGS[name].option)).recordings
        assert take.label == label


@pytest.mark.parametrize("name", STILLS)
def test_stills(files, name):
    layout, count, labels = STILLS[name]
    takes = list(read_recordings(path := next((files / name).glob("*.csv"))))
    assert (len(takes), {take.layout.name for take in takes}) == (count, {layout})
    assert np.mean([share_above(take, ("left_shoulder", "left_ankle")) > 0 for take in takes]) > 0.85
    assert {take.label for take in load_dataset(path).recordings} == labels


@pytest.mark.parametrize(("pattern", "count", "content"), LABELS)
def test_label_files(files, tmp_path, pattern, count, content):
    if (source := next(files.glob(pattern))).suffix == ".eaf":
        pytest.importorskip("pympi")
    shutil.copy(source, tmp_path / f"long.labels{source.suffix}")
    rows = "".join(f"{tenth / 10},1,2\n" for tenth in range(4000))
    spans = read_recording(save(tmp_path / "long.csv", f"time,a_x,a_y\n{rows}")).spans
    assert len(spans) == count
    assert content in (None, (spans[0].start, spans[-1].end, Counter(span.label for span in spans)))
