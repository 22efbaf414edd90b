"""What is particular to one format."""

import json
import os
import pickle

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from streamsig.capture.files import read_frames, read_recording, read_recordings, read_takes
from streamsig.capture.options import ReadOptions
from streamsig.capture.parsing import json_files
from streamsig.errors import StreamsigError
from streamsig.pose.layouts import LAYOUTS
from tests.capture import samples
from tests.capture.samples import FRAMES, lines, motion, save

KINECT = ReadOptions(layout="kinect20", fps=25)


@pytest.mark.parametrize(
    "rig",
    [
        {"rig": "hip abdomen neck head *Collar *Shldr *ForeArm *Hand *Thigh *Shin *Foot", "sides": "lr"},
        {"rig": "Hips Chest Neck Head *Collar *Shoulder *Elbow *Wrist *Hip *Knee *Ankle"},
        {"rig": " ".join(f"mixamorig:{bone}" for bone in samples.MOTION_BUILDER.split()), "channels": 6},
        {
            "rig": "hips spine neck head shoulder.* upper_arm.* forearm.* hand.* thigh.* shin.* foot.*",
            "sides": "LR",
            "z_up": True,
        },
    ],
)
def test_bvh_rigs_give_the_same_joints(tmp_path, rig):
    usual, other = read_recording(samples.bvh(tmp_path)), read_recording(samples.bvh(tmp_path, **rig))
    for recording in (usual, other):
        assert {"left_clavicle", "right_wrist", "left_knee", "head"} <= set(recording.layout.joints)
    np.testing.assert_allclose(other.points, usual.points, atol=1e-6)


@pytest.mark.parametrize("order", ["ZXY", "XYZ", "YZX"])
def test_bvh_rotations_agree_with_scipy_on_a_rig_that_is_no_human(tmp_path, order):
    turns = " ".join(f"{axis}rotation" for axis in order)
    angles = np.random.default_rng(0).uniform(-180, 180, (2, 2, 3))
    text = (
        f"HIERARCHY\nROOT base {{\nOFFSET 0 0 0\nCHANNELS 3 {turns}\nJOINT boom {{\nOFFSET 1 2 3\n"
        f"CHANNELS 3 {turns}\nEnd Site {{\nOFFSET 0 1 0\n}}\n}}\n}}\nMOTION\nFrames:\t2\nFrame Time:\t0.1\n"
    )
    frames = list(read_frames(save(tmp_path / "crane.bvh", text + lines(angles.reshape(2, 6), " "))))
    base, boom = (Rotation.from_euler(order, angles[:, joint], degrees=True) for joint in (0, 1))
    tip = base.apply([1, 2, 3]) + (base * boom).apply([0, 1, 0])
    assert frames[0].layout.joints == ("base", "boom", "boom_end")
    np.testing.assert_allclose([frame.points[0, 2] for frame in frames], tip * [-1, 1, -1])


def test_msr_action3d_screen_files_come_out_in_metres(tmp_path):
    recording = read_recording(samples.msr_action3d(tmp_path, "a01_s01_e01_skeleton.txt"))
    np.testing.assert_allclose(recording.points[:, 0], motion("kinect20"), atol=1e-5)


def test_florence_videos_carry_their_label_and_actor(tmp_path):
    [take] = read_takes(save(tmp_path / "GestureRecording_Id17actor2idAction17category6.avi", "not opened"))
    assert (take.label, take.subject) == ("sit_down", "2")


def test_a_chair_that_is_listed_first_is_not_the_mover(tmp_path):
    recording = read_recording(samples.ntu(tmp_path))
    assert recording.movers() == [1, 0]
    assert (recording.subject, recording.tags["view"], recording.tags["setup"]) == ("3", "2", "1")
    assert np.isnan(recording.points[-1]).all()


def test_json_items_may_straddle_the_pieces_that_are_read(tmp_path, monkeypatch):
    path = samples.azure_kinect(tmp_path)
    whole = read_recording(path)
    monkeypatch.setattr(json_files, "_CHUNK", 101)
    np.testing.assert_array_equal(read_recording(path).points, whole.points)
    save(path, "\n".join(path.read_text().splitlines()[:900]))
    with pytest.raises(StreamsigError, match="line 900: broken JSON"):
        read_recording(path)


def test_openpose_names_both_layouts_and_keeps_videos_apart(tmp_path):
    folder = samples.openpose(tmp_path)
    with pytest.raises(StreamsigError, match="--layout body25 or --layout body25b"):
        read_recording(folder, ReadOptions(fps=30))
    with pytest.raises(StreamsigError, match="Give the folder"):
        read_recording(folder / "cam2_0_keypoints.json")
    people = [{"pose_keypoints_2d": []}, {"pose_keypoints_2d": [0, 0, 0] + [5, 6, 1] * 17}]
    save(folder / "door_007_keypoints.json", json.dumps({"people": people}))
    first, second = read_recordings(folder, ReadOptions(fps=10, layout="body25"))
    assert (len(first.times), second.name, second.times[0]) == (FRAMES, f"{folder}#door", 0.7)
    np.testing.assert_array_equal(second.points[0, 0, :2], [[np.nan, np.nan], [-5, -6]])


def test_deeplabcut_with_several_animals(tmp_path):
    rows = [
        ["scorer", *["DLC"] * 9],
        ["individuals", *["a"] * 3, *["b"] * 3, *["single"] * 3],
        ["bodyparts", *["tail base"] * 6, *["corner"] * 3],
        ["coords", *["x", "y", "likelihood"] * 3],
        [0, 1, 2, 0.9, 3, 4, 0.8, 9, 9, 1],
        [2, "", "", "", 5, 6, 0.7, 9, 9, 1],
    ]
    first, second = read_frames(save(tmp_path / "mice.csv", lines(rows)), ReadOptions(fps=10))
    assert (first.layout.joints, first.ids, second.ids, second.time) == (
        ("tail base",),
        ("a", "b"),
        ("b",),
        0.2,
    )
    assert (second.points.tolist(), second.confidence.tolist()) == ([[[-5, -6]]], [[0.7]])


@pytest.mark.parametrize(
    "reshape", [lambda a: a[:, None], lambda a: a.reshape(FRAMES, 60), np.asfortranarray, lambda a: a[None]]
)
def test_numpy_shapes(tmp_path, reshape):
    np.save(tmp_path / "a.npy", reshape(motion("kinect20")))
    np.testing.assert_allclose(read_recording(tmp_path / "a.npy", KINECT).points[:, 0], motion("kinect20"))


def test_an_npz_can_describe_itself(tmp_path):
    named = {"joints": LAYOUTS["kinect20"].joints, "labels": ["none"] * 6 + ["wave"] * 6}
    np.savez_compressed(tmp_path / "a.npz", points=motion("kinect20"), times=np.arange(FRAMES) * 50, **named)
    recording = read_recording(tmp_path / "a.npz")
    assert (recording.layout.name, recording.spans[0].start, recording.spans[0].label) == (
        "kinect20",
        0.3,
        "wave",
    )

    np.savez(tmp_path / "b.npz", X=[motion("kinect20")] * 2, y=[4, 5], fps=20, layout="kinect20")
    assert [(r.label, r.times[1]) for r in read_recordings(tmp_path / "b.npz")] == [("4", 0.05), ("5", 0.05)]
    with pytest.raises(StreamsigError, match="many clips"):
        read_frames(tmp_path / "b.npz")


@pytest.mark.parametrize(
    "nobody", [np.empty((0, 17, 3)), np.zeros((300, 17, 3)), np.full((300, 17, 3), np.nan)]
)
def test_a_third_value_beside_pixels_is_a_confidence(tmp_path, nobody):
    np.save(tmp_path / "a.npy", np.concatenate([nobody, samples.with_value(samples.pixels("coco17"), 0.5)]))
    recording = read_recording(tmp_path / "a.npy", ReadOptions(layout="coco17", fps=30, axes="image"))
    assert recording.dims == 2 and (recording.confidence[-FRAMES:] == 0.5).all()


@pytest.mark.parametrize("protocol", range(2, 6))
def test_pyskl_pickles_of_every_protocol(tmp_path, protocol):
    clips = [samples.annotation("S001C002P003R001A004", 3), samples.annotation("other", 7)]
    (path := tmp_path / "set.pkl").write_bytes(
        pickle.dumps({"split": {"val": ["other"]}, "annotations": clips}, protocol)
    )
    ntu, other = read_recordings(path, ReadOptions(fps=30))
    assert (ntu.label, ntu.subject, other.label, other.tags) == ("A004", "3", "7", {"val": "yes"})
    np.testing.assert_array_equal(other.points[:, 0], -clips[1]["keypoint"][0])


def test_pickles_run_no_code(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    (tmp_path / "a.pkl").write_bytes(pickle.dumps([MakesAFolder()]))
    (tmp_path / "b.pkl").write_bytes(pickle.dumps({"keypoint": np.array([None])}))
    np.save(tmp_path / "c.npy", np.full((2, 20, 3), MakesAFolder()))
    for name, message in [("a.pkl", "mkdir"), ("b.pkl", "not allowed"), ("c.npy", "never loaded")]:
        with pytest.raises(StreamsigError, match=message):
            read_recording(tmp_path / name, KINECT)
    assert not (tmp_path / "made").exists()
