import threading
import time

import numpy as np
import pytest

from streamsig.capture.options import ReadOptions
from streamsig.capture.vision import pieces
from streamsig.capture.vision.landmarker import Landmarker
from streamsig.capture.vision.landmarks import VISIBILITY
from streamsig.capture.vision.model_files import find_models
from streamsig.capture.vision.video_file import VideoFile
from tests.videos import encode_video, greys, pictures_of, write_video


class Meter:
    """Stands in for a landmarker. Its one joint is a picture's brightness, and its z says which one it is."""

    def __init__(self, made, shift):
        self.number, self.pictures, self.is_closed, self._shift = len(made), 0, False, shift
        made.append(self)

    def detect(self, image, time):
        self.pictures += 1
        x = image.mean() + self._shift(self)
        return np.array([[[x, 0, self.number], [x, 100, self.number]]])

    def close(self):
        self.is_closed = True


@pytest.fixture
def found(monkeypatch):
    monkeypatch.setattr(pieces, "MIN_PICTURES", 20)

    def find(path, cores, new_landmarker):
        monkeypatch.setattr(pieces.joblib, "cpu_count", lambda: cores)
        video = VideoFile(path, ReadOptions())
        return video.timed(pieces.find_in_pieces(video, new_landmarker, "test"))

    return find


def measured(found, path, cores, shift=lambda meter: 0):
    made = []
    rows = [
        (time, *landmarks[0, 0, ::2]) for time, landmarks in found(path, cores, lambda: Meter(made, shift))
    ]
    assert all(meter.is_closed for meter in made)
    return np.array(rows)


@pytest.mark.parametrize("name", ["clip.mp4", "clip.mkv", "clip.avi", "clip.mts"])
def test_pieces_give_each_picture_once_with_its_time(found, tmp_path, name):
    path = (write_video if name.endswith("avi") else encode_video)(tmp_path / name, greys(200))
    one, four = measured(found, path, 1), measured(found, path, 4)
    np.testing.assert_array_equal(four[:, :2], one[:, :2])
    assert len(one) == 200
    assert len(set(four[:, 2])) == 4 or name.endswith("mts")  # that cannot be sought exactly


def test_a_file_whose_stamps_start_anew_loses_nothing(found, tmp_path):
    halves = [encode_video(tmp_path / f"{n}.mts", greys(240)[n::2]).read_bytes() for n in range(2)]
    (path := tmp_path / "joined.mts").write_bytes(b"".join(halves))
    np.testing.assert_array_equal(measured(found, path, 3)[:, :2], measured(found, path, 1)[:, :2])


def test_a_tracker_takes_over_only_once_it_has_settled(found, tmp_path):
    path, first = encode_video(tmp_path / "clip.mp4", greys(200)), threading.get_ident()

    def late_by(pictures):
        return lambda meter: 50 * (threading.get_ident() != first and meter.pictures <= pictures)

    settling, astray = (measured(found, path, 2, late_by(pictures)) for pictures in (20, 200))
    for rows in (settling, astray):
        np.testing.assert_array_equal(rows[:, :2], measured(found, path, 1)[:, :2])
    assert np.flatnonzero(np.diff(settling[:, 2])).tolist() == [100 + 20 + pieces.AGREEING - 1]
    assert len(set(astray[:, 2])) == 1


def test_closing_stops_every_thread(found, tmp_path):
    made, path = [], encode_video(tmp_path / "clip.mp4", greys(200))
    sightings = found(path, 2, lambda: Meter(made, lambda meter: time.sleep(0.02) or 0))
    next(sightings)
    sightings.close()
    assert all(meter.is_closed and meter.pictures < 90 for meter in made)


@pytest.mark.parametrize("track", ["body", "hands"])
def test_real_landmarks_are_those_of_one_core(found, data, tmp_path, track):
    """Of the joints that are seen: those that MediaPipe invents move by tens of pixels with any noise."""
    path = write_video(tmp_path / "clip.mkv", pictures_of(data / "hand_clips/dndv1.mp4"))
    models = find_models(ReadOptions(track=track))
    one, two = (
        np.array([landmarks[0] for _, landmarks in found(path, cores, lambda: Landmarker(models))])[-10:]
        for cores in (1, 2)
    )
    is_seen = one[..., VISIBILITY] > 0.5
    assert is_seen.mean() > 0.4
    assert 0 < np.abs(one - two)[is_seen, :2].mean() < 3  # pixels
