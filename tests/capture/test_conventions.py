"""Whatever a person does, a file with y down is read the right way up, or the option is asked for."""

import re

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from streamsig.capture.files import read_recording, read_recordings
from streamsig.capture.options import ReadOptions
from streamsig.errors import StreamsigError
from streamsig.pose.layouts import LAYOUTS
from streamsig.training.datasets import load_dataset
from tests.capture.samples import FRAMES, csv_rows, fractions, hand, lines, motion, pixels, save, with_value

BODY = LAYOUTS["mediapipe33"]
STANDING = motion("mediapipe33") - [0, -0.05, 3]


def turned(*degrees):
    """Seen from the side, then pitched: the person stands, planks, lies or stands on their head."""
    return STANDING @ Rotation.from_euler("yz", degrees, degrees=True).as_matrix().T


def folded():
    """Downward dog."""
    is_leg = np.arange(33) >= BODY.index("left_hip")
    return np.where(is_leg[:, None], turned(80, 40), turned(80, 140))


def headstand():
    """The forearms lie beside the head."""
    points = STANDING.copy()
    arms = slice(BODY.index("left_elbow"), BODY.index("left_hip"))
    points[:, arms, 1] = 2 * points[:, [BODY.index("left_shoulder")], 1] - points[:1, arms, 1]
    return points * [-1, -1, 1]


POSTURES = {
    "standing": STANDING,
    "plank to the left": turned(80, 72),
    "plank to the right": turned(-80, -72),
    "on the back": turned(80, -90),
    "on the side": turned(0, 90),
    "downward dog": folded(),
    "headstand": headstand(),
}
CAPTURES = {
    "fractions": lambda points: points * [-0.3, -0.3, 0.3] + [0.5, 0.5, 0],
    "pixels and scores": lambda points: with_value(points[..., :2] * -200 + 300, 0.9),
    "world landmarks": lambda points: points * [-1, -1, 1],
}


def write(folder, form, values):
    if form == "npy":
        np.save(folder / "a.npy", values)
        return folder / "a.npy"
    axes = [*"xy", "confidence"] if values[..., 2].min() == 0.9 else "xyz"
    header = ["time", *(f"{joint}_{axis}" for joint in BODY.joints for axis in axes)]
    return save(folder / "a.csv", lines([header, *csv_rows("mediapipe33", values)[1:]]))


# Upside down, a headstand is a person who stands. Only a picture's coordinates in a foreign file betray it.
CASES = [
    (posture, capture, form)
    for posture in POSTURES
    for capture in CAPTURES
    for form in ("npy", "csv")
    if posture != "headstand" or (form == "npy" and capture != "world landmarks")
]


# Upside down, these are postures too, and our CSV is bound to have y up: it gets a warning, not an error.
AMBIGUOUS = [
    (posture, "world landmarks", "csv") for posture in ("on the back", "on the side", "downward dog")
]


@pytest.mark.parametrize(("posture", "capture", "form"), CASES)
def test_y_down_is_undone_or_asked_about(tmp_path, caplog, posture, capture, form):
    path, question = write(tmp_path, form, CAPTURES[capture](POSTURES[posture])), None
    try:
        recording = read_recording(path, ReadOptions(fps=25))
    except StreamsigError as error:
        question = str(error)
    if (posture, capture, form) in AMBIGUOUS:
        question = caplog.text
    if question is not None:
        recording = read_recording(path, ReadOptions(fps=25, axes=re.search(r"--axes (\S+)", question)[1]))
    for axis in (0, 1):
        assert np.corrcoef(recording.points[0, 0, :, axis], POSTURES[posture][0, :, axis])[0, 1] > 0.999


@pytest.mark.parametrize("posture", ["standing", "plank to the right", "downward dog"])
def test_a_pictures_landmarks_need_no_question(tmp_path, posture):
    recording = read_recording(
        write(tmp_path, "npy", CAPTURES["fractions"](POSTURES[posture])), ReadOptions(fps=25)
    )
    assert (recording.points[..., 1] < 0).all()


@pytest.mark.parametrize("posture", sorted(set(POSTURES) - {"headstand"}))
def test_our_own_recordings_are_taken_as_they_are(tmp_path, posture):
    header, *rows = csv_rows("mediapipe33", POSTURES[posture])
    path = save(tmp_path / "a.csv", lines([[*header, "person"], *([*row, 0] for row in rows)]))
    np.testing.assert_allclose(read_recording(path).points[:, 0], POSTURES[posture], atol=1e-6)


@pytest.mark.parametrize("posture", sorted(set(POSTURES) - {"headstand"}))
@pytest.mark.parametrize("form", ["csv", "csv without times", "csv with visibility", "npz"])
def test_our_formats_need_no_option_whoever_wrote_them(tmp_path, posture, form):
    points, path = POSTURES[posture], tmp_path / f"a.{form[:3]}"
    if form == "npz":
        np.savez(path, points=points, layout="mediapipe33")
    elif form == "csv with visibility":
        header, *rows = csv_rows("mediapipe33", points)
        save(path, lines([[*header, "nose_visibility"], *([*row, 1] for row in rows)]))
    else:
        save(path, lines(row[form != "csv" :] for row in csv_rows("mediapipe33", points)))
    np.testing.assert_allclose(read_recording(path, ReadOptions(fps=25)).points[:, 0], points, atol=1e-6)


@pytest.mark.parametrize("posture", POSTURES)
def test_a_pictures_coordinates_are_not_converted_twice(tmp_path, posture):
    np.save(tmp_path / "a.npy", points := POSTURES[posture][..., :2] * 200 - 300)
    recording = read_recording(tmp_path / "a.npy", ReadOptions(fps=25, layout="mediapipe33"))
    np.testing.assert_allclose(recording.points[:, 0], points, rtol=1e-6)


@pytest.mark.parametrize("turn", [(1, 1, 1), (-1, -1, 1)])
def test_a_hand_in_our_npz_may_point_anywhere(tmp_path, turn):
    np.savez(tmp_path / "a.npz", points=(points := hand() * turn), layout="hand21", fps=25)
    np.testing.assert_allclose(read_recording(tmp_path / "a.npz").points[:, 0], points, atol=1e-6)


def test_fractions_with_y_up_stay_as_they_are(tmp_path):
    np.save(tmp_path / "a.npy", points := [1, 1, 0] + fractions() * [-1, -1, 1])
    np.testing.assert_allclose(
        read_recording(tmp_path / "a.npy", ReadOptions(fps=25)).points[:, 0], points, atol=1e-6
    )


@pytest.mark.parametrize(("given", "aspect"), [(None, 4 / 3), (2, 2)])
def test_a_face_may_be_above_the_picture(tmp_path, given, aspect):
    np.save(tmp_path / "a.npy", points := fractions() * [1, 2, 1] - [0, 0.6, 0])
    recording = read_recording(tmp_path / "a.npy", ReadOptions(fps=25, aspect=given))
    np.testing.assert_allclose(recording.points[:, 0], points / [-1, -aspect, 1], atol=1e-6)


def test_pixels_with_y_up_stay_as_they_are(tmp_path):
    np.save(tmp_path / "a.npy", points := 640 - pixels("coco17"))
    for path in (tmp_path / "a.npy", save(tmp_path / "a.csv", lines(csv_rows("coco17", points)))):
        np.testing.assert_allclose(read_recording(path, ReadOptions(fps=25)).points[:, 0], points, rtol=1e-6)


@pytest.mark.parametrize("form", ["npy", "csv"])
def test_a_z_of_zeros_is_no_depth(tmp_path, form):
    assert read_recording(write(tmp_path, form, STANDING * [1, 1, 0]), ReadOptions(fps=25)).dims == 2


@pytest.mark.parametrize("form", ["npy", "csv"])
def test_aspect_takes_effect_or_is_refused(tmp_path, form):
    options = ReadOptions(fps=25, axes="image", aspect=2)
    recording = read_recording(write(tmp_path, form, fractions()), options)
    np.testing.assert_allclose(recording.points[:, 0], fractions() * [-1, -0.5, 1], atol=1e-6)
    for capture in ("pixels and scores", "world landmarks"):
        with pytest.raises(StreamsigError, match="--aspect is for fractions"):
            read_recording(write(tmp_path, form, CAPTURES[capture](STANDING)), options)


def stills(count):
    """One pose in many pictures, each taken from another place."""
    rng = np.random.default_rng(0)
    return [
        (pose * rng.uniform(300, 900) + [*rng.uniform(0, 300, 2), 0]).ravel() for pose in fractions()[:count]
    ]


def test_unrelated_stills_are_held_poses_named_by_their_class_or_file(tmp_path):
    rows = [[f"{index}.jpg", *["tree"] * (index == 5), *pose] for index, pose in enumerate(stills(6))]
    dataset = load_dataset(save(tmp_path / "plank.csv", lines(rows)))
    assert [take.label for take in dataset.recordings] == ["plank"] * 5 + ["tree"]
    for take, pose in zip(dataset.recordings, stills(6), strict=True):
        assert take.duration == 1
        np.testing.assert_allclose(
            take.points[[0, -1], 0], [pose.reshape(33, 3) * [-1, -1, 1]] * 2, rtol=1e-6
        )


def test_stills_in_a_folder_take_its_name(tmp_path):
    for label, poses in (("plank", stills(10)[:5]), ("tree", stills(10)[5:])):
        save(tmp_path / label / "poses.csv", lines(poses))
    assert [take.label for take in load_dataset(tmp_path).recordings] == ["plank"] * 5 + ["tree"] * 5


def test_shuffled_rows_are_stills_and_a_fast_walk_is_not(tmp_path):
    path = save(
        tmp_path / "a.csv", lines(["ab"[index % 2], *pose.ravel()] for index, pose in enumerate(fractions()))
    )
    assert [take.label for take in read_recordings(path)] == ["a", "b"] * (FRAMES // 2)
    np.save(tmp_path / "a.npy", STANDING + np.arange(FRAMES)[:, None, None] * [0.4, 0, 0])
    assert len(read_recording(tmp_path / "a.npy", ReadOptions(fps=10)).times) == FRAMES


def test_a_quick_repetition_is_not_stills(tmp_path):
    np.save(tmp_path / "a.npy", STANDING + np.tile([0, 0.3, 0.6], FRAMES // 3)[:, None, None] * [1, 0, 0])
    assert len(read_recording(tmp_path / "a.npy", ReadOptions(fps=10)).times) == FRAMES
