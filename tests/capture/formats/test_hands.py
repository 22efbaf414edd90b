"""Hands as other programs store and send them give the same poses."""

import json
import logging
import random

import numpy as np
import pytest

from streamsig.capture.files import read_recording
from streamsig.capture.network.pose_message import decode
from streamsig.capture.options import ReadOptions
from streamsig.capture.performer import take
from streamsig.capture.writing import write_recording
from streamsig.errors import StreamsigError
from streamsig.pose.layouts import LAYOUTS, get_layout
from streamsig.pose.mapping import missing_joints
from tests.capture.mutation import MUTATIONS, mutated
from tests.capture.samples import lines, pixels, save, with_value

HAND = LAYOUTS["hand21"]
BOTH = take("zoom", 2, track="hands").points[15:55, 0].astype(float) / 1280
"""(frames, 42, 3) in our axes and in widths of the picture. The left hand comes in from below."""
IN_PICTURE = np.nan_to_num(BOTH * (-1, -16 / 9, 1))
"""As MediaPipe gives them, with zeros for a hand that it does not see."""
SHORT_NAMES = [joint.replace("_finger", "") for joint in HAND.joints]


def read(path, **options):
    return read_recording(path, ReadOptions(**options))


def header(pattern, sides=("left", "right")):
    return [pattern.format(side=side, n=n, axis=axis) for side in sides for n in range(21) for axis in "xyz"]


HEADERS = {
    "none": None,
    "counted": list(range(126)),
    "x0": [f"{axis}{number}" for number in range(42) for axis in "xyz"],
    "left_0_x": header("{side}_{n}_{axis}"),
    "lh_x0": header("{side}_{axis}{n}", ("lh", "rh")),
    "hand1_x0": header("{side}_{axis}{n}", ("hand1", "hand2")),
}


@pytest.mark.parametrize("right_first", [False, True])
@pytest.mark.parametrize("form", [*HEADERS, (126,), (42, 3), (2, 21, 3)], ids=str)
def test_two_hands_in_any_table_or_array(tmp_path, caplog, form, right_first):
    values = np.roll(IN_PICTURE, 21 * right_first, axis=1)
    if form in HEADERS:
        path = save(tmp_path / "a.csv", lines([*filter(None, [HEADERS[form]]), *values.reshape(-1, 126)]))
    else:
        np.save(path := tmp_path / "a.npy", values.reshape(-1, *form))
    recording = read(path, fps=30, aspect=16 / 9)
    assert recording.layout.name == "hands42"
    np.testing.assert_allclose(recording.points[:, 0], BOTH, atol=1e-6)
    assert not [record for record in caplog.records if record.levelno >= logging.WARNING]


@pytest.mark.parametrize("right_first", [False, True])
def test_two_hands_in_2d_are_not_one_with_a_confidence(tmp_path, right_first):
    np.save(tmp_path / "a.npy", np.roll(IN_PICTURE, 21 * right_first, axis=1)[..., :2].reshape(-1, 84))
    recording = read(tmp_path / "a.npy", fps=30, aspect=16 / 9)
    np.testing.assert_allclose(recording.points[:, 0], BOTH[..., :2], atol=1e-6)


def test_two_hands_that_count_from_their_wrists_keep_them(tmp_path):
    hands = BOTH.reshape(-1, 2, 21, 3)
    shapes = (hands - hands[:, :, :1]).reshape(BOTH.shape)
    np.save(tmp_path / "a.npy", np.nan_to_num(shapes * (-1, -1, 1)).reshape(-1, 126))
    np.testing.assert_allclose(read(tmp_path / "a.npy", fps=30).points[:, 0], shapes, atol=1e-6)


def test_a_mirrored_picture_with_true_sides(tmp_path):
    mirrored = np.nan_to_num((BOTH + np.array([1, 0, 0])) * (1, -16 / 9, 1))
    np.save(tmp_path / "a.npy", mirrored)
    recording = read(tmp_path / "a.npy", fps=30, aspect=16 / 9, mirror=True)
    np.testing.assert_allclose(recording.points[:, 0], np.add(BOTH, (1, 0, 0)), atol=1e-6)


def test_our_own_file_of_hands_is_read_as_it_is(tmp_path, caplog):
    clip = take("victory", track="hands")
    write_recording(tmp_path / "a.csv", clip.frames())
    np.testing.assert_array_equal(read(tmp_path / "a.csv").points, clip.points)
    assert not caplog.records


def test_a_depth_sensors_names_are_known_and_left_handed_axes_are_noticed(tmp_path, caplog):
    millimetres = BOTH[:, [21, *range(23, 42)]] * 700 + (600, 500, 20)
    names = [f"right_{name}_{axis}" for name in SHORT_NAMES if name != "thumb_cmc" for axis in "xyz"]
    rows = ([number / 50, *(pose * (1, 1, -1)).ravel()] for number, pose in enumerate(millimetres))
    path = save(tmp_path / "a.csv", lines([["time", *names], *rows]))
    assert read(path).layout.hands == ("right_",)
    assert "--axes x,y,-z" in caplog.text
    caplog.clear()
    recording = read(path, axes="x,y,-z")
    np.testing.assert_allclose(recording.points[:, 0], millimetres, rtol=1e-5)
    assert not caplog.records
    assert not missing_joints(recording.layout, [f"right_{joint}" for joint in HAND.joints])


def test_a_feed_may_spell_fingers_its_own_way():
    def layout(joints):
        message = {"v": 1, "time": 0, "joints": joints, "people": [{"points": [[1, 2, 3]] * len(joints)}]}
        return decode("leap", json.dumps(message).encode(), ReadOptions()).layout

    assert layout(SHORT_NAMES) == HAND
    assert layout(["Head", "WristLeft"]).joints == ("Head", "WristLeft")


def leap_frames():
    for number, pose in enumerate((700 * BOTH).round(2)):
        hands = {side: hand for side, hand in (("right", pose[21:]), ("left", pose[:21])) if hand[0, 0] < 0}
        places = [f"{joint}Position" for joint in ("mcp", "pip", "dip", "btip")]
        yield {
            "timestamp": 10**9 + 20_000 * number,
            "hands": [{"id": len(side), "type": side, "wrist": it[0].tolist()} for side, it in hands.items()],
            "pointables": [
                {"handId": len(side), "type": finger, **dict(zip(places, joints, strict=True))}
                for side, hand in hands.items()
                for finger, joints in enumerate(hand[1:].reshape(5, 4, 3).tolist())
            ],
        }


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("form", ["list", "lines"])
def test_leap_frames(tmp_path, caplog, form):
    items = [{"serviceVersion": "2.3.1", "version": 6}, *leap_frames()]
    path = save(
        tmp_path / "a.json", json.dumps(items) if form == "list" else "\n".join(map(json.dumps, items))
    )
    recording = read(path)
    np.testing.assert_allclose(recording.points[:, 0], 700 * BOTH, atol=0.01)
    np.testing.assert_allclose(np.diff(recording.times), 0.02)
    assert not caplog.records
    original, rng = path.read_bytes(), random.Random(0)
    for _ in range(MUTATIONS):
        path.write_bytes(mutated(original, rng))
        try:
            read(path, format="leap")
        except StreamsigError as error:
            assert str(path) in str(error)


def body_and_right_hand(layout):
    """In pixels, with a confidence. The hand's own wrist is a little off the body's."""
    body = pixels(layout)
    hand = (BOTH[:1, 21:, :2] - BOTH[0, 21, :2]) * -100 + body[:, [LAYOUTS[layout].index("right_wrist")]] + 3
    return with_value(body, 0.9), with_value(hand, 0.6)


def check_right_hand(recording, body, hand):
    right = recording.with_joints(get_layout([f"right_{joint}" for joint in HAND.joints]), 2)
    np.testing.assert_allclose(right.points[:, 0], 3 - hand[..., :2], atol=1e-3)
    np.testing.assert_allclose(recording.points[:, 0, : body.shape[1]], -body[..., :2], atol=1e-3)
    np.testing.assert_allclose(recording.confidence[:, 0, -20:], 0.6)
    assert np.isnan(recording.points[:, 0, recording.layout.index("left_pinky_tip")]).all()


def test_openposes_hands(tmp_path):
    body, hand = body_and_right_hand("body25")
    for number in range(len(body)):
        person = {
            "pose_keypoints_2d": body[number].ravel().tolist(),
            "hand_left_keypoints_2d": [0] * 63,
            "hand_right_keypoints_2d": hand[number].ravel().tolist(),
        }
        save(tmp_path / f"a_{number:03}_keypoints.json", json.dumps({"people": [person]}))
    check_right_hand(read(tmp_path, fps=25), body, hand)


@pytest.mark.parametrize(("layout", "points"), [("body25", 67), ("coco17", 133), ("coco17", 136)])
def test_whole_body_arrays(tmp_path, layout, points):
    body, hand = body_and_right_hand(layout)
    np.save(
        tmp_path / "a.npy", np.hstack([body, np.zeros((len(body), points - body.shape[1] - 21, 3)), hand])
    )
    check_right_hand(read(tmp_path / "a.npy", fps=25), body, hand)


def test_holistic_arrays_may_be_named_by_their_layout(data):
    folder = data / "user_files/holistic-1662/MP_Data/hello/0"
    found, named = read(folder, fps=30), read(folder, fps=30, layout="mediapipe73")
    np.testing.assert_array_equal(named.points, found.points)
    assert read(folder, fps=30, layout="mediapipe33").layout.name == "mediapipe33"


@pytest.mark.parametrize(
    ("name", "axes", "side"),
    [
        ("webcam_hands/A1", (16 / 9, -1, 16 / 9), "right"),
        ("webcam_hands/B1", (16 / 9, -1, 16 / 9), "left"),
        ("shrec2021/seq001", (1, 1, -1), "right"),
    ],
)
def test_real_hands_look_like_their_side(data, tmp_path, caplog, name, axes, side):
    xyz = np.load(data / f"{name}.npz")["xyz"][:1000]
    joints = [joint for joint in HAND.joints if xyz.shape[1] == 21 or joint != "thumb_cmc"]
    points = np.where(xyz == -32768, np.nan, xyz * axes)
    for named in ("left", "right"):
        caplog.clear()
        np.savez(
            tmp_path / "a.npz", points=points, joints=[f"{named}_{it}" for it in joints], fps=25, axes="x,y,z"
        )
        read(tmp_path / "a.npz")
        assert ("looks like a right one" in caplog.text) == (named != side)
