"""Values without names are read as the one skeleton that they can be, or an option is asked for."""

import logging

import numpy as np
import pytest

from streamsig.capture.files import read_recording
from streamsig.capture.options import ReadOptions
from streamsig.errors import StreamsigError
from streamsig.pose.layouts import LAYOUTS
from tests.capture import samples
from tests.capture.samples import FRAMES, csv_rows, fractions, lines, motion, pixels, save, with_value

SCORES = np.random.default_rng(0).uniform(0.4, 1, (FRAMES, 17, 1))
LANDMARKS = with_value(fractions(), 0.9)
CONVERTED = fractions() * [-1, -3 / 4, 1]


@pytest.fixture
def array(tmp_path):
    def read(values, **options):
        np.save(tmp_path / "a.npy", values)
        return read_recording(tmp_path / "a.npy", ReadOptions(fps=25, **options))

    return read


@pytest.fixture
def table(tmp_path):
    return lambda rows, **options: read_recording(
        save(tmp_path / "a.csv", lines(rows)), ReadOptions(fps=25, **options)
    )


@pytest.mark.parametrize("dims", [2, 3])
@pytest.mark.parametrize(
    "layout", ["coco17", "h36m17", "kinect20", "kinect25", "body25", "body25b", "azure32"]
)
def test_proportions_show_the_order_of_joints(array, caplog, layout, dims):
    caplog.set_level(logging.INFO, "streamsig")
    assert array(motion(layout)[..., :dims]).layout.name == layout
    assert f"as {layout}" in caplog.text


def test_a_layout_that_the_bones_belie_is_refused(array):
    with pytest.raises(StreamsigError, match="Give --layout h36m17"):
        array(motion("h36m17"), layout="coco17")


def test_an_unknown_order_is_asked_for_and_not_accepted_silently(array, caplog):
    order = np.random.default_rng(0).permutation(17)
    with pytest.raises(StreamsigError, match="--layout NAME,NAME"):
        array(motion("coco17")[:, order])
    names = [LAYOUTS["coco17"].joints[joint] for joint in order]
    assert list(array(motion("coco17")[:, order], layout=",".join(names)).layout.joints) == names
    assert not caplog.records
    array(motion("coco17")[:, order], layout="coco17", axes="x,y,z")
    assert "the bones are not a body's" in caplog.text


def test_numbered_joints_in_one_row(array):
    assert array(motion("kinect20")[:, :5].reshape(FRAMES, 15), layout="numbered").points.shape[2:] == (5, 3)
    with pytest.raises(StreamsigError, match="do not show how many joints"):
        array(motion("kinect20").reshape(FRAMES, 60), layout="numbered")


@pytest.mark.parametrize("scale", [1, 640])
def test_a_confidence_is_not_depth(array, scale):
    recording = array(np.dstack([pixels("coco17") / 640 * scale, SCORES]))
    np.testing.assert_allclose(recording.points[:, 0], pixels("coco17") / -640 * scale, rtol=1e-6)
    np.testing.assert_allclose(recording.confidence[:, 0], SCORES[..., 0], rtol=1e-6)


def test_depth_from_0_to_1_is_not_a_confidence(array):
    turned = motion("kinect20")[..., [2, 1, 0]] * [-0.4, 0.4, 0.4] + [1.7, 0.5, 0.5]
    assert (array(turned).dims, array(motion("kinect20") - [0, 0, 2.5]).dims) == (3, 3)


def test_movenet_has_y_before_x(array):
    values, right = np.dstack([pixels("coco17")[..., ::-1] / 640, SCORES]), pixels("coco17") / -640
    np.testing.assert_allclose(array(values[:, None, None]).points[:, 0], right, rtol=1e-6)
    with pytest.raises(StreamsigError, match="--axes -y,-x if"):
        array(values)
    np.testing.assert_allclose(array(values, axes="-y,-x").points[:, 0], right, rtol=1e-6)


def names(pattern, axes, numbers):
    return [pattern.format(axis=axis, number=number) for number in numbers for axis in axes]


FLAT, FACE = LANDMARKS.reshape(FRAMES, -1).tolist(), [0.5, 0.2, -0.1, 0] * 468
TABLES = {
    "x1": [["class", *names("{axis}{number}", "xyzv", range(1, 34))], *(["wave", *row] for row in FLAT)],
    "x1 with a face": [
        ["class", *names("{axis}{number}", "xyzv", range(1, 502))],
        *(["wave", *row, *FACE] for row in FLAT),
    ],
    "axis by axis": [
        [f"{axis}_{number}" for axis in ("X", "Y", "Z", "Vis") for number in range(33)] + ["Label"],
        *([*pose.T.ravel(), "wave"] for pose in LANDMARKS),
    ],
    "L0_x": [
        ["time", "label", *names("L{number}_{axis}", [*"xyz", "visibility"], range(33))],
        *([i / 25, "wave", *row] for i, row in enumerate(FLAT)),
    ],
    "nose_v": [
        ["label", *names("{number}_{axis}", "xyzv", LAYOUTS["mediapipe33"].joints)],
        *(["wave", *row] for row in FLAT),
    ],
    "class first": [["wave", *row] for row in FLAT],
    "class last": [[*row, "wave"] for row in FLAT],
    "index and class": [[index, "wave", *row] for index, row in enumerate(FLAT)],
    "a row a landmark": [
        ["frame", "label", "landmark", "x", "y", "z", "visibility"],
        *(
            [frame, "wave", name, *point]
            for frame, pose in enumerate(LANDMARKS)
            for name, point in zip(LAYOUTS["mediapipe33"].joints, pose, strict=True)
        ),
    ],
}


@pytest.mark.parametrize("shape", TABLES)
def test_every_table_of_landmarks_gives_the_same_take(table, shape):
    recording = table(TABLES[shape])
    assert (recording.layout.name, recording.label) == ("mediapipe33", "wave")
    np.testing.assert_allclose(recording.times, np.arange(FRAMES) / 25)
    np.testing.assert_allclose(recording.points[:, 0], CONVERTED, atol=1e-6)
    np.testing.assert_allclose(recording.confidence, 0.9)


def test_a_class_number_and_a_hand_that_counts_from_its_wrist(table):
    shape = (samples.hand() - samples.hand()[:, :1])[..., :2]
    recording = table([3, *pose.ravel()] for pose in -shape)
    assert (recording.layout.name, recording.label) == ("hand21", "3")
    np.testing.assert_allclose(recording.points[:, 0], shape, atol=1e-6)


def test_a_hands_visibility_of_zero_means_nothing(array):
    recording = array(with_value(samples.hand() * [-2, -2, 2] + [0.5, 0.7, 0], 0).reshape(FRAMES, 84))
    assert recording.confidence is None and not np.isnan(recording.points).any()


@pytest.mark.parametrize("face", [0, 468 * 3])
@pytest.mark.parametrize("right_first", [False, True])
def test_holistic_hands_join_the_body(array, face, right_first):
    wrist = LAYOUTS["mediapipe33"].index("right_wrist")
    right = (samples.hand() - samples.hand()[:, :1]) * -0.2 + fractions()[:, [wrist]] * [1, 1, 0]
    hands = [np.zeros((FRAMES, 63)), right.reshape(FRAMES, 63)][:: -1 if right_first else 1]
    recording = array(np.hstack([FLAT, np.full((FRAMES, face), 0.5), *hands]))
    points, index = recording.points[:, 0], recording.layout.index
    np.testing.assert_allclose(points[:, :33], CONVERTED, atol=1e-6)
    reach = points[:, index("right_pinky_tip")] - points[:, wrist]
    np.testing.assert_allclose(reach, [[0.008, 0.175 * 0.15, 0.0035]] * FRAMES, atol=1e-6)
    assert np.isnan(points[:, index("left_pinky_tip")]).all()


def renamed(points, joints):
    return [["time", *names("{number}_{axis}", "xyz", joints)], *csv_rows(points=points)[1:]]


def test_numbered_names_stay_where_they_are_no_body_or_are_wanted(table):
    joints = [f"p{number}" for number in range(20)]
    assert table(renamed(motion("kinect20"), joints)).layout.name == "kinect20"
    assert list(table(renamed(motion("kinect20"), joints), layout="numbered").layout.joints) == joints
    assert (
        list(table(renamed(np.random.default_rng(0).normal(size=(FRAMES, 20, 3)), joints)).layout.joints)
        == joints
    )
    assert (
        table(renamed(motion("kinect20"), [f"joint{number}" for number in range(20)])).layout.name == "custom"
    )


def test_layout_takes_effect_or_is_refused(table, tmp_path):
    assert (
        table(renamed(motion("kinect20"), "abcdefghijklmnopqrst"), layout="kinect20").layout.name
        == "kinect20"
    )
    assert table(csv_rows(), layout="kinect20").layout.name == "kinect20"
    with pytest.raises(StreamsigError, match="names its joints itself"):
        table(csv_rows("coco17"), layout="h36m17")
    for path in (samples.precog(tmp_path), save(tmp_path / "a.mp4", "not opened")):
        with pytest.raises(StreamsigError, match=r"--layout.*Leave it out"):
            read_recording(path, ReadOptions(layout="coco17"))


def test_a_hand_without_a_class_keeps_the_zeros_of_its_wrist(table):
    shape = (samples.hand() - samples.hand()[:, :1])[..., :2]
    np.testing.assert_allclose(table(pose.ravel() for pose in -shape).points[:, 0], shape, atol=1e-6)


def test_untidy_tables_of_points(table, caplog):
    assert len(table([*TABLES["x1"], ["Total", *np.sum(FLAT, axis=0)]]).times) == FRAMES
    assert "leaving out the row 'Total'" in caplog.text
    assert len(table([["wave", "n/a", *FLAT[0][1:]], *TABLES["class first"][1:]]).times) == FRAMES
    with pytest.raises(StreamsigError, match="line 1: 'oops' in column 2"):
        table([["wave", "oops", *FLAT[0][1:]], *TABLES["class first"][1:]])
    header, *rows = TABLES["a row a landmark"]
    with pytest.raises(StreamsigError, match="line 4: 'oops' in column 4"):
        table([header, *rows[:2], [*rows[2][:3], "oops", *rows[2][4:]], *rows[3:]])
    with pytest.raises(StreamsigError, match="line 35: the joint 'nose' is in its frame twice"):
        table([header, *rows[:33], *rows])
