"""What is particular to one format."""

import json
import os
import pickle
import sys

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from streamsig.capture.files import read_frames, read_raw, read_recording, read_recordings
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
    [take] = read_raw(save(tmp_path / "GestureRecording_Id17actor2idAction17category6.avi", "not opened"))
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
    with pytest.raises(StreamsigError, match="Give --layout body25, or leave"):
        read_recording(folder, ReadOptions(fps=30, layout="body25b"))
    face = [{"pose_keypoints_2d": [5, 6, 1] * 2 + [0, 0, 0] * 23}]
    with pytest.raises(StreamsigError, match="--layout body25 or --layout body25b"):
        read_recording(
            save(tmp_path / "face" / "0.json", json.dumps({"people": face})).parent, ReadOptions(fps=30)
        )
    with pytest.raises(StreamsigError, match="Give the folder"):
        read_recording(folder / "cam2_0_keypoints.json")
    people = [{"pose_keypoints_2d": []}, {"pose_keypoints_2d": [0, 0, 0] + [5, 6, 1] * 17}]
    save(folder / "door_007_keypoints.json", json.dumps({"people": people}))
    first, second = read_recordings(folder, ReadOptions(fps=10))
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


def test_sleap_tracks_are_animals_in_a_picture(tmp_path):
    header = ["track", "frame_idx", "instance.score", "A.x", "A.y", "A.score", "B.x", "B.y", "B.score"]
    rows = [
        [f"track_{track}", frame, 1, 10 + frame, 90 * track + 5, 0.9, 30, 40, ""]
        for frame in (0, 2)
        for track in (0, 1)
    ]
    recording = read_recording(save(tmp_path / "a.analysis.csv", lines([header, *rows])), ReadOptions(fps=10))
    assert recording.times.tolist() == [0, 0.2]
    assert recording.points[:, :, 0].tolist() == [[[-10, -5], [-10, -95]], [[-12, -5], [-12, -95]]]


def detections(names, people):
    pose = samples.with_value(samples.pixels("coco17"), 0.9)[0]
    return json.dumps(
        [
            {
                "image_id": name,
                "keypoints": (pose + np.array([200 * place, 0, 0])).ravel().tolist(),
                "idx": person,
            }
            for name in names
            for place, person in enumerate(people)
        ]
    )


def test_alphapose_takes_times_from_names_and_ids_only_from_tracking(tmp_path):
    dated = [f"2025-03-01T12_06_{second}.png" for second in ("21.95", "22.05")]
    frames = list(read_frames(save(tmp_path / "a.json", detections(dated, [[0.0], [0.0]]))))
    assert [(frame.time, len(frame.points), frame.ids) for frame in frames] == [(0, 2, None), (0.1, 2, None)]
    frames = list(read_frames(save(tmp_path / "a.json", detections(["5.jpg"], [2, 1])), ReadOptions(fps=10)))
    assert [(frame.time, frame.ids) for frame in frames] == [(0.5, (2, 1))]
    with pytest.raises(StreamsigError, match="numbered in order"):
        read_recording(save(tmp_path / "a.json", detections(["10.jpg", "2.jpg"], [0.0])), ReadOptions(fps=10))


def test_mmpose_frames_without_a_description(tmp_path):
    frames = [
        {"frame_id": frame, "instances": [{"keypoints": pose.tolist()}] * (frame != 3)}
        for frame, pose in enumerate(samples.pixels("coco17"))
    ]
    recording = read_recording(save(tmp_path / "a.json", json.dumps(frames)), ReadOptions(fps=25))
    assert recording.layout.name == "coco17" and np.isnan(recording.points[3]).all()
    np.testing.assert_allclose(recording.points[4, 0], -samples.pixels("coco17")[4], rtol=1e-6)


@pytest.mark.parametrize("is_apart", [False, True])
def test_kinetics_pickles_list_detections(tmp_path, is_apart):
    poses = samples.with_value(samples.pixels("coco17"), 0.9)[:3].astype(np.float16)
    clip = {"frame_dir": "v", "label": 4, "total_frames": 4, "frame_inds": np.array([1, 1, 2], np.int16)}
    keypoints = {"keypoint": poses + np.array([[[0, 0, 0]], [[300, 0, 0]], [[0, 0, 0]]], np.float16)}
    if is_apart:
        save(tmp_path / "kpfiles" / "0.pkl", "").write_bytes(pickle.dumps({"v": keypoints}))
    clip |= {"raw_file": "data/k400/kpfiles/0.pkl"} if is_apart else keypoints
    (tmp_path / "k400.pkl").write_bytes(pickle.dumps({"split": {}, "annotations": [clip]}))
    recording = read_recording(tmp_path / "k400.pkl", ReadOptions(fps=10))
    assert (~np.isnan(recording.points[:, :, 0, 0])).sum(axis=1).tolist() == [0, 2, 1, 0]
    assert (recording.label, recording.layout.name) == ("4", "coco17")
    np.testing.assert_array_equal(recording.points[2, 0], -poses[2, :, :2])


def test_c3d_subjects_gaps_and_unnamed_markers(tmp_path):
    points = motion("kinect20")[:, :5]
    points[3, 1] = np.nan
    recording = read_recording(samples.c3d(tmp_path, ["Ann:a", "Ann:b", "*3", "Bo:b", "Bo:a"], points))
    assert recording.layout.joints == ("a", "b")
    np.testing.assert_allclose(recording.points, 1000 * points[:, [[0, 1], [4, 3]]], atol=1e-3)


@pytest.mark.parametrize(
    ("name", "module", "extra"), [("a.c3d", "c3d", "c3d"), ("take.eaf", "pympi", "elan")]
)
def test_a_missing_library_is_named(tmp_path, monkeypatch, name, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    path = save(tmp_path / name, "unread")
    with pytest.raises(StreamsigError, match=rf"streamsig\[{extra}\]"):
        read_recording(path if extra == "c3d" else samples.own_csv(tmp_path))


@pytest.mark.parametrize(
    ("name", "text", "seen", "way_out"),
    [
        (
            "a.csv",
            "when,speed,note\n1,2,a,b\n",
            "3 columns that starts with 'when, speed, note'",
            "Rename the columns",
        ),
        ("a.csv", "1,2,3,4,5\n", "5 columns", "Put a header above it"),
        ("a.json", '{"takes": [{"pose": 1}]}', "the keys 'takes', 'pose'", "Save it as a CSV"),
        ("a.bin", "\0\1", "not text", "Save it as a CSV"),
        ("a.h5", "\0\1", "HDF5", "Export it as CSV"),
    ],
)
def test_an_unknown_file_is_described(tmp_path, name, text, seen, way_out):
    with pytest.raises(StreamsigError, match=f"{seen}.*{way_out}") as refusal:
        read_recording(save(tmp_path / name, text))
    assert "msrc12" not in str(refusal.value)
