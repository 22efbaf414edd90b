"""The real data sets and dumps load as they are, the right way round."""

import numpy as np
import pytest

from streamsig.capture.files import read_recording
from streamsig.capture.options import ReadOptions
from streamsig.pose.layouts import get_layout
from streamsig.training.datasets import load_dataset

JOINTS = get_layout(["pelvis", "neck", "left_shoulder", "right_shoulder"])


def torso(recordings):
    """The median directions to the right and up."""
    movers = (r.select(people=r.movers()[:1]).with_joints(JOINTS, r.dims).points[:, 0] for r in recordings)
    pelvis, neck, left, right = np.concatenate(list(movers)).swapaxes(0, 1)
    return np.nanmedian(right - left, axis=0), np.nanmedian(neck - pelvis, axis=0)


def travel(recording, joint):
    offsets = recording.points[:, 0, recording.layout.index(joint)] - recording.points[:, 0, 0]
    return np.nanvar(offsets, axis=0).sum()


@pytest.mark.parametrize(
    ("name", "recordings", "actions", "labels", "subjects", "right_handed"),
    [
        ("precog", 70, 353, 8, 12, ("right_punch", "wrist")),
        ("utkinect", 20, 199, 10, 10, ("throw", "wrist")),
        ("msrc12", 196, 2084, 12, 10, None),
        ("msr_action3d", 566, 566, 20, 10, ("high_arm_wave", "wrist")),
        ("nucla", 1482, 1482, 10, 10, None),
        ("sbu", 282, 282, 8, 21, None),
        ("jhmdb", 609, 609, 14, 1, None),
    ],
)
def test_data_sets(data, name, recordings, actions, labels, subjects, right_handed):
    dataset = load_dataset(data / name)
    clips = [clip for recording in dataset.recordings for clip in recording.clips()]
    assert (dataset.kind, dataset.people) == (name, 2 if name == "sbu" else 1)
    assert (len(dataset.recordings), len(clips)) == (recordings, actions)
    assert (len({clip.label for clip in clips}), len({clip.subject for clip in clips})) == (labels, subjects)
    right, up = torso(dataset.recordings[::3])
    assert right[0] > 0 and 0.3 < up[1] < 0.55  # metres; JHMDB's own unit is close
    if right_handed:
        label, joint = right_handed
        sides = [
            [travel(clip, f"{side}_{joint}") for side in ("left", "right")]
            for clip in clips
            if clip.label == label
        ]
        assert np.mean(np.diff(sides) > 0) > 0.7


@pytest.mark.parametrize(
    ("pattern", "options", "files", "fps", "height"),
    [
        ("dumps/kinect_v2_csv/*.csv", {}, 6, 30, (0.4, 0.6)),
        ("dumps/kinectron_json/*.json", {}, 1, 30, (0.35, 0.6)),
        ("dumps/bvh/*.bvh", {}, 4, 120, (40, 60)),
        ("dumps/mediapipe_csv/*/*.txt", {"fps": 20}, 9, 20, (0.2, 0.4)),
        ("dumps/openpose_json/*/*/*/cam*", {"fps": 60, "layout": "body25b"}, 2, 60, (100, 400)),
        ("jhmdb/format_sample/*.mat", {}, 1, 30, (0.2, 0.6)),
    ],
)
def test_dumps(data, caplog, pattern, options, files, fps, height):
    recordings = [read_recording(path, ReadOptions(**options)) for path in data.glob(pattern)]
    assert len(recordings) == files
    assert [1 / np.median(np.diff(r.times)) for r in recordings] == pytest.approx([fps] * files, rel=0.02)
    right, up = torso(recordings)
    assert right[0] > 0 and height[0] < up[1] < height[1]
    assert "upside down" not in caplog.text and "looks mirrored" not in caplog.text


def test_the_reference_pose_before_a_capture_is_not_motion(data):
    for path in data.glob("dumps/bvh/*.bvh"):
        assert np.isnan(read_recording(path).points[[0, 7], 0, 0, 0]).tolist() == [True, False]
