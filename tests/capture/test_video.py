from dataclasses import replace

import numpy as np
import pytest

import streamsig
from streamsig.capture import video
from streamsig.capture.options import ReadOptions
from streamsig.capture.video import play_video, read_video
from streamsig.capture.vision.landmarks import BODY
from streamsig.capture.vision.model_files import POSE_MODEL
from tests.commands import run
from tests.videos import greys, pictures_of, signer, write_video


@pytest.fixture
def options(data, monkeypatch, tmp_path):
    """With an empty cache."""
    options = ReadOptions(pose_model=POSE_MODEL.find())
    monkeypatch.setenv("STREAMSIG_CACHE", str(tmp_path / "cache"))
    return options


@pytest.fixture
def clip(data, tmp_path):
    return write_video(tmp_path / "clip.mkv", signer(data, 4))


def points_of(frames):
    return np.array([frame.points for frame in frames])


def test_landmarks_are_found_once(clip, options, monkeypatch):
    first = points_of(read_video(clip, options))
    monkeypatch.setattr(video, "Landmarker", None)
    renamed = clip.rename(clip.with_name("other.mkv"))
    played = list(play_video(renamed, options, lambda time: time > 0))
    assert first.shape == (4, 1, 33, 3)
    np.testing.assert_array_equal(points_of(read_video(renamed, options)), first)
    np.testing.assert_array_equal(points_of(played), first[1:])
    assert {(frame.stream, frame.image.shape) for frame in played} == {("other", (480, 640, 3))}


def test_a_changed_video_is_looked_at_afresh_by_a_new_landmarker(clip, options, caplog):
    list(read_video(clip, options))
    assert [len(frame.points) for frame in read_video(write_video(clip, greys(3)), options)] == [0, 0, 0]
    assert "Nobody was found in" in caplog.text


def test_a_video_that_was_left_half_read_is_not_cached(clip, options, tmp_path):
    frames = read_video(clip, options)
    next(frames)
    frames.close()
    assert not list((tmp_path / "cache/landmarks").iterdir())


def test_a_cache_that_cannot_be_written_costs_no_frame(clip, options, tmp_path, caplog):
    (tmp_path / "cache").write_text("a file in the way")
    assert len(list(read_video(clip, options))) == 4
    assert "not cached" in caplog.text


def test_a_mirrored_picture_swaps_sides_unless_it_is_declared(data, clip, options, tmp_path):
    mirrored = write_video(tmp_path / "mirrored.mkv", [picture[:, ::-1] for picture in signer(data, 4)])
    plain, undeclared = (points_of(read_video(path, options)) for path in (clip, mirrored))
    right, left = BODY.index("right_wrist"), BODY.index("left_wrist")
    assert (plain[:, 0, right, 1] > plain[:, 0, left, 1]).all()
    assert (undeclared[:, 0, right, 1] < undeclared[:, 0, left, 1]).all()
    np.testing.assert_array_equal(points_of(read_video(mirrored, replace(options, mirror=True))), plain)


def test_a_played_video_has_the_labels_of_its_label_file(clip, options):
    clip.with_suffix(".labels.csv").write_text("start,end,label\n0.05,1,thanks\n")
    frames = streamsig.open_source(clip, pose_model=options.pose_model, speed=float("inf"))
    assert [frame.labels for frame in frames] == [("none",), ("none",), ("thanks",), ("thanks",)]


def test_a_saved_video_shows_a_video_file_as_it_was_filmed(data, options, tmp_path):
    from streamsig.live.window.dashboard import PEOPLE  # needs OpenCV

    pictures = signer(data, 3)
    for picture in pictures:
        picture[:, :60] = (255, 0, 255)
    clip, saved = write_video(tmp_path / "clip.mkv", pictures), tmp_path / "saved.avi"
    quiet = ["--no-window", "--no-publish", "--speed", "inf", "--pose-model", options.pose_model]
    assert run("live", clip, "--save-video", saved, *quiet).status == 0
    people = pictures_of(saved)[-1][PEOPLE.top : PEOPLE.bottom, PEOPLE.left : PEOPLE.right]
    columns = np.nonzero(np.abs(people.astype(int) - (255, 0, 255)).sum(axis=2) < 30)[1]
    assert columns.max() < PEOPLE.width / 2


def test_late_pictures_are_skipped_before_their_pose_is_looked_for(clip, options, monkeypatch):
    looked_at, detect = [], video.Landmarker.detect
    monkeypatch.setattr(video.Landmarker, "detect", lambda *a: looked_at.append(a[2]) or detect(*a))
    assert [frame.time for frame in play_video(clip, options, lambda time: time > 0.05)] == looked_at
    assert len(looked_at) == 2
    assert (
        len(list(play_video(clip, options, lambda time: True))) == len(list(read_video(clip, options))) == 4
    )
    assert len(looked_at) == 6  # only the whole run was cached
