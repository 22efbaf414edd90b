"""Real MediaPipe on real pictures."""

import os
from contextlib import closing

import numpy as np
import pytest

from streamsig.capture.vision.bodies import BodyFinder
from streamsig.capture.vision.landmarks import BODY, WORLD, to_frame
from streamsig.capture.vision.model_files import POSE_MODEL
from streamsig.capture.vision.smoothing import Smoother
from streamsig.errors import StreamsigError
from streamsig.pose.tracker import Tracker
from streamsig.pose.trust import trusted
from tests.videos import cv2, signer

ARMS = [
    BODY.index(f"{side}_{joint}") for side in ("left", "right") for joint in ("shoulder", "elbow", "wrist")
]


def detect(picture, people=1):
    with closing(BodyFinder(POSE_MODEL.find(), people)) as landmarker:
        return landmarker.detect(picture, 0)


def shape_of(landmarks):
    arms = to_frame(0, landmarks, "test").points[0, ARMS, :2]
    return (arms - arms.mean(axis=0)) / np.sqrt(arms.var(axis=0).sum())


@pytest.fixture(scope="module")
def picture(data):
    return signer(data, 1)[0]


@pytest.fixture(scope="module")
def landmarks(picture):
    return detect(picture)


def test_mediapipe_is_given_rgb(picture, landmarks):
    import mediapipe as mp

    def own_result(image):
        with mp.tasks.vision.PoseLandmarker.create_from_model_path(str(POSE_MODEL.find())) as task:
            person = task.detect(mp.Image(mp.ImageFormat.SRGB, image.copy())).pose_landmarks[0]
        return np.array([(point.x * 640, point.y * 480) for point in person])

    assert np.abs(own_result(picture[..., ::-1]) - landmarks[0, :, :2]).max() < 0.01
    assert np.abs(own_result(picture) - landmarks[0, :, :2]).max() > 1


def test_a_strided_picture_is_read_as_its_copy(picture, landmarks):
    strided = np.repeat(picture, 2, axis=1)[:, ::2]
    assert not strided.flags.c_contiguous
    np.testing.assert_array_equal(detect(strided), landmarks)


def test_times_that_repeat_or_step_back_do_no_harm(picture):
    with closing(BodyFinder(POSE_MODEL.find())) as landmarker:
        assert [len(landmarker.detect(picture, time)) for time in (0, 0, 0.0004, 5, 1, -3)] == [1] * 6


def test_the_pose_is_in_our_axes(landmarks):
    at = dict(zip(BODY.joints, to_frame(0, landmarks, "test").points[0], strict=True))
    assert at["right_shoulder"][0] > at["left_shoulder"][0]
    assert at["nose"][1] > at["right_wrist"][1] > at["right_hip"][1]
    assert at["right_wrist"][1] > at["left_wrist"][1]
    assert at["right_wrist"][2] < at["right_shoulder"][2]


def test_landscape_portrait_near_and_far_give_one_shape(picture, landmarks):
    portrait = picture[:, 170:470]
    far = cv2.copyMakeBorder(picture, 300, 0, 700, 300, cv2.BORDER_CONSTANT)
    for other in (portrait, far):
        assert np.abs(shape_of(detect(other)) - shape_of(landmarks)).max() < 0.25


def test_whole_body_motion_is_kept(picture, landmarks):
    shifted = detect(cv2.warpAffine(picture, np.array([[1.0, 0, 100], [0, 1, 0]]), (640, 480)))
    before, after = (to_frame(0, found, "test").points[0, ARMS] for found in (landmarks, shifted))
    shoulders = np.linalg.norm(before[0] - before[3])
    pixels = np.linalg.norm(np.subtract(*landmarks[0, [ARMS[0], ARMS[3]], :2]))
    assert (after - before)[:, 0].mean() / shoulders == pytest.approx(-100 / pixels, rel=0.25)


def test_invented_joints_are_not_trusted(landmarks):
    frame = to_frame(0, landmarks, "test")
    missing = np.isnan(trusted(frame.points, frame.confidence, BODY)[0, :, 0])
    assert np.isfinite(frame.points).all()
    assert missing[BODY.index("left_ankle") :].all()
    assert not missing[ARMS].any()


def test_several_people_are_told_apart_by_place_and_not_by_order(picture):
    person = picture[:, 160:480]
    frame = to_frame(0, detect(np.hstack([person, person[:, ::-1]]), people=2), "test")
    assert frame.ids is None
    assert sorted(frame.pixels[:, 0, 0] // 320) == [0, 1]
    tracker, points = Tracker(), trusted(frame.points, frame.confidence, BODY)
    assert [tracker.update(0, points), tracker.update(0.03, points[::-1].copy())] == [[0, 1], [1, 0]]


def test_looking_for_two_people_is_as_smooth_as_looking_for_one(data):
    def arms(people):
        with closing(BodyFinder(POSE_MODEL.find(), people)) as landmarker:
            found = [landmarker.detect(it, number / 30) for number, it in enumerate(signer(data, 25))]
        return np.array(found)[:, 0, ARMS, WORLD]

    one, two = (np.median(np.abs(np.diff(arms(people), 2, axis=0))) for people in (1, 2))
    assert two == pytest.approx(one, rel=0.4)


def test_smoothing_follows_each_person_through_changes_of_order_and_an_absence(landmarks):
    other, smoother = landmarks + np.float32([900, 0, 0, 0.1, 0, 0, 0]), Smoother()
    for step, people in enumerate([(landmarks, other), (other, landmarks), (other,), (landmarks[:0],)]):
        np.testing.assert_array_equal(smoother(np.concatenate(people), step / 30), np.concatenate(people))


def test_mediapipes_chatter_stays_off_the_terminal(picture, capfd):
    detect(picture)
    assert capfd.readouterr().err == ""


def test_on_windows_standard_error_is_left_alone(picture, monkeypatch):
    monkeypatch.setattr("streamsig.capture.vision.task.sys", type("Windows", (), {"platform": "win32"}))
    monkeypatch.delattr(os, "dup2")
    try:
        assert len(detect(picture)) == 1
    finally:
        monkeypatch.undo()  # pytest's own capture needs it


@pytest.mark.parametrize("content", [b"", b"not a model"])
def test_a_file_that_is_no_pose_model_is_refused(tmp_path, content):
    (tmp_path / "pose.task").write_bytes(content)
    with pytest.raises(StreamsigError, match=r"cannot load the pose model .*pose\.task"):
        BodyFinder(tmp_path / "pose.task")
