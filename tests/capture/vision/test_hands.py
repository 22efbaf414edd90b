"""Real MediaPipe on real hands."""

from contextlib import closing

import numpy as np
import pytest

from streamsig.capture.options import ReadOptions
from streamsig.capture.vision.landmarker import Landmarker
from streamsig.capture.vision.landmarks import to_frame
from streamsig.capture.vision.model_files import find_models
from streamsig.errors import StreamsigError
from tests.videos import cv2, pictures_of


def frames_of(pictures, track="hands", people=1):
    with closing(Landmarker(find_models(ReadOptions(track=track)), people)) as landmarker:
        return [to_frame(n / 15, landmarker.detect(it, n / 15), "test") for n, it in enumerate(pictures)]


def at(frame, joint, person=0):
    return frame.points[person, frame.layout.index(joint)]


def sides(frame):
    tips = [at(frame, f"{side}_pinky_tip") for side in ("left", "right")] if len(frame.points) else []
    return "".join(side for side, tip in zip("LR", tips, strict=False) if np.isfinite(tip).all())


@pytest.fixture(scope="module")
def raised(data):
    """A person whose open left hand is up, and faces the camera."""
    return pictures_of(data / "hand_clips/swipe_up_down.mp4", 7, 8)[0]


@pytest.fixture(scope="module")
def both(data):
    """Two hands with their index fingers up, beside a face."""
    return pictures_of(data / "hand_clips/zoom.mp4", 14, 20)


def test_a_hand_is_in_our_axes_and_a_mirror_swaps_its_side(raised, capfd):
    left, right = frames_of([raised] * 2)[-1], frames_of([raised[:, ::-1].copy()] * 2)[-1]
    assert (left.layout.name, sides(left), sides(right)) == ("hands42", "L", "R")
    assert at(left, "left_middle_finger_tip")[1] > at(left, "left_wrist")[1] + 40
    assert at(left, "left_thumb_tip")[0] > at(left, "left_pinky_tip")[0]
    assert at(right, "right_thumb_tip")[0] < at(right, "right_pinky_tip")[0]
    assert capfd.readouterr().err == ""


def test_two_hands_are_found_with_no_face_and_their_fingers_close_towards_the_camera(both):
    faceless = [cv2.rectangle(picture.copy(), (270, 60), (390, 320), 0, -1) for picture in both]
    frame = frames_of(faceless)[-1]
    assert sides(frame) == "LR"
    assert at(frame, "right_wrist")[0] > at(frame, "left_wrist")[0] + 200
    assert at(frame, "left_middle_finger_pip")[2] < at(frame, "left_middle_finger_mcp")[2]


def test_a_path_and_a_shape_have_one_unit(raised):
    moved = [np.roll(raised, -15 * step, axis=1) for step in range(8)]
    first, *_, last = frames_of(moved)
    assert np.abs(last.points[0, :21, :2] - first.points[0, :21, :2] - (105, 0)).max() < 8
    np.testing.assert_allclose(last.points[0, :, :2], -last.pixels[0])


def test_a_hand_keeps_its_side_through_swipes_across_the_body(data):
    found = [sides(frame) for frame in frames_of(pictures_of(data / "hand_clips/swipe_left_right.mp4"))]
    assert "R" not in found
    assert found.count("L") > 0.9 * len(found)


def test_a_hand_that_leaves_is_missing_and_the_other_may_follow_it(raised):
    empty, mirrored = np.zeros_like(raised), raised[:, ::-1].copy()
    frames = frames_of([raised] * 3 + [empty] * 8 + [mirrored] * 2)
    assert [sides(frame) for frame in frames] == ["L"] * 3 + [""] * 8 + ["R"] * 2
    assert frames[5].points.shape == (0, 42, 3)


def test_a_distant_person_has_hands_on_their_wrists(raised):
    far = cv2.copyMakeBorder(
        cv2.resize(raised, None, fx=0.7, fy=0.7), 400, 113, 500, 468, cv2.BORDER_REPLICATE
    )
    assert sides(frames_of([far])[0]) == ""
    frame = frames_of([far] * 3, "body+hands")[-1]
    assert (frame.layout.name, sides(frame)) == ("mediapipe73", "L")
    palm = np.linalg.norm(at(frame, "left_middle_finger_mcp") - at(frame, "left_wrist"))
    shoulders = np.linalg.norm(at(frame, "left_shoulder") - at(frame, "right_shoulder"))
    assert 0.2 < palm / shoulders < 0.4
    np.testing.assert_array_equal(frame.points[:, :33], frames_of([far] * 3, "body")[-1].points)


def test_each_hand_goes_to_its_owner(raised):
    person = raised[:, 40:380]
    frame = frames_of([np.hstack([person, person[:, ::-1]])] * 5, "body+hands", people=2)[-1]
    first, second = np.argsort(frame.pixels[:, 0, 0])
    for person, side, other in [(first, "left", "right"), (second, "right", "left")]:
        tip, wrist = (
            frame.pixels[person, frame.layout.index(f"{side}_{it}")] for it in ("pinky_tip", "wrist")
        )
        assert np.linalg.norm(tip - wrist) < 70
        assert np.isnan(at(frame, f"{other}_pinky_tip", person)).all()


def test_with_nobody_there_a_body_has_no_hands(raised):
    frames = frames_of([raised, raised, np.zeros_like(raised), np.zeros_like(raised)], "body+hands")
    assert frames[-1].points.shape == (0, 73, 3)


def test_options_that_cannot_be_met_are_refused(data, tmp_path):
    with pytest.raises(StreamsigError, match=r"give --track body\+hands"):
        ReadOptions(track="hands", people=2)
    with pytest.raises(StreamsigError, match="not 'feet'"):
        ReadOptions(track="feet")
    (tmp_path / "hand.task").write_text("not a model")
    with pytest.raises(StreamsigError, match=r"cannot load the hand model .*--hand-model"):
        Landmarker(find_models(ReadOptions(track="hands", hand_model=tmp_path / "hand.task")))
