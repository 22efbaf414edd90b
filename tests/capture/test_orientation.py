import re

import numpy as np
import pytest

from streamsig.capture.files import read_recording
from streamsig.capture.options import ReadOptions
from streamsig.errors import StreamsigError
from tests.capture.samples import csv_rows, lines, motion, save


@pytest.fixture
def read(tmp_path):
    def read(points, layout="kinect20", axes=None):
        return read_recording(
            save(tmp_path / "a.csv", lines(csv_rows(layout, points))), ReadOptions(axes=axes)
        )

    return read


@pytest.mark.parametrize(
    ("layout", "signs", "word"),
    [
        ("kinect20", [-1, -1, 1], "upside down"),
        ("coco17", [-1, -1], "upside down"),
        ("kinect20", [-1, 1, 1], "mirrored"),
        ("mediapipe33", [-1, 1, 1], "mirrored"),
    ],
)
def test_wrong_axes_are_refused_with_the_option_that_mends_them(read, caplog, layout, signs, word):
    right = motion(layout)[..., : len(signs)] - 2
    with pytest.raises(StreamsigError, match=word) as refusal:
        read(right * signs, layout)
    mended = read(right * signs, layout, re.search(r"--axes ([-xyz,]+[xyz])", str(refusal.value))[1])
    np.testing.assert_allclose(mended.points[:, 0], right, atol=1e-6)
    assert not caplog.records
    read(right * signs, layout, "x,y,z")
    assert word in caplog.text


def test_z_up_and_a_reversed_z_are_noticed(read, caplog):
    z_up = motion("kinect20")[..., [0, 2, 1]] * [1, -1, 1]
    read(z_up)
    assert "z-up" in caplog.text
    np.testing.assert_allclose(read(z_up, axes="z-up").points[:, 0], motion("kinect20"))
    read(motion("kinect20") * [1, 1, -1])
    assert "--axes x,y,-z" in caplog.text


@pytest.mark.parametrize("layout", ["kinect20", "mediapipe33"])
def test_people_may_turn_away_lie_down_and_stand_on_their_hands(read, caplog, layout):
    upright = motion(layout)
    handstand = np.concatenate([np.tile(upright * [-1, -1, 1], (30, 1, 1)), np.tile(upright, (6, 1, 1))])
    for points in (upright * [-1, 1, -1], upright[..., [1, 0, 2]] * [1, -1, 1], handstand):
        assert len(read(points, layout).times) == len(points)
    assert not caplog.records


def test_a_back_in_2d_is_only_remarked_on(read, caplog):
    assert read(motion("coco17")[..., :2] * [-1, 1], "coco17").dims == 2
    assert "faces away" in caplog.text


@pytest.mark.parametrize("axes", ["x,x,z", "up", "x", "x,z,y"])
def test_axes_that_cannot_be_are_refused(read, axes):
    with pytest.raises(StreamsigError, match="--axes"):
        read(motion("coco17")[..., :2], "coco17", axes)
