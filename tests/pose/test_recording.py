import numpy as np
import pytest

from streamsig.errors import StreamsigError
from streamsig.pose.frame import Frame
from streamsig.pose.recording import Recording, Span
from streamsig.pose.trust import trusted
from tests.figures import KINECT, STANDING, recording, swinging


def test_labels_become_spans_of_their_person():
    points = np.array([STANDING, STANDING + 2])
    labels = [("none", ""), ("wave", ""), ("wave", "bow"), ("", "bow")]
    frames = [Frame(index / 10, KINECT, points, labels=pair) for index, pair in enumerate(labels)]
    assert Recording.from_frames(frames, "two").spans == (Span(0.1, 0.2, "wave", 0), Span(0.2, 0.3, "bow", 1))


def test_a_clock_that_restarts_is_mended():
    frames = [Frame(time, KINECT, STANDING[None]) for time in (9, 9.1, 9.1, 0, 0.1, 0.2)]
    times = Recording.from_frames(frames, "restart").times
    assert len(times) == 4
    assert (np.diff(times) > 0).all()


def test_an_empty_recording_is_refused():
    with pytest.raises(StreamsigError, match="empty: nobody"):
        Recording.from_frames([Frame(0, KINECT, np.zeros((1, 20, 3)))], "empty")


def test_the_one_who_moves_comes_first():
    times = np.arange(60) / 30
    chair = np.repeat(STANDING[None] + 1, 60, axis=0)
    assert Recording("both", KINECT, times, np.stack([chair, swinging(times)], axis=1)).movers() == [1, 0]


def test_a_mirror_image_moves_the_other_arm():
    times = np.arange(30) / 30
    movement = recording(times, swinging(times)).mirrored().points[:, 0].std(axis=0).sum(axis=1)
    assert movement[KINECT.index("left_wrist")] > 0.05 > movement[KINECT.index("right_wrist")]


def test_lost_joints_become_nan_but_a_centred_pelvis_stays():
    points, confidence = STANDING - STANDING[0], np.ones(20)
    points[5], points[6, 1], points[7, 0], confidence[8] = 0, np.nan, np.inf, 0.01
    assert np.flatnonzero(np.isnan(trusted(points, confidence, KINECT)).all(axis=1)).tolist() == [5, 6, 7, 8]
