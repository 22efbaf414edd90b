import itertools
import sys
import threading
import time
from contextlib import closing

import numpy as np
import pytest

import streamsig
from streamsig.capture import camera
from streamsig.capture.camera import Camera, read_camera
from streamsig.capture.options import ReadOptions
from streamsig.capture.sources.lookup import find_source
from streamsig.errors import StreamsigError
from tests.commands import run
from tests.videos import PlayedCamera, cv2, greys, pictures_of, signer


@pytest.fixture
def no_camera(monkeypatch, tmp_path):
    absent = PlayedCamera([]).plug_in(monkeypatch)
    monkeypatch.setattr(absent, "isOpened", lambda: False)
    monkeypatch.setattr(camera, "DEVICES", tmp_path)


def test_a_slow_reader_gets_the_newest_picture(monkeypatch):
    device = PlayedCamera(greys(250), fps=25).plug_in(monkeypatch)
    with closing(Camera(0)) as reader:
        began, first, _ = reader.newest()
        while device.given < first[0, 0, 0] + 8:
            time.sleep(0.01)
        then, second, dropped = reader.newest()
    assert dropped == second[0, 0, 0] - first[0, 0, 0] - 1 >= 5
    assert then > began
    assert device.released.wait(10)


def test_a_fast_reader_waits_and_gets_no_picture_twice(monkeypatch):
    PlayedCamera(greys(250), fps=25).plug_in(monkeypatch)
    with closing(Camera(0)) as reader:
        numbers = [int(reader.newest()[1][0, 0, 0]) for _ in range(6)]
    assert numbers == sorted(set(numbers))


def test_a_failed_read_now_and_then_is_no_unplugging(monkeypatch):
    PlayedCamera(itertools.cycle([None, None, *greys(1)])).plug_in(monkeypatch)
    with closing(Camera(0)) as reader:
        assert len({reader.newest()[0] for _ in range(3)}) == 3


@pytest.mark.parametrize(("pictures", "message"), [(0, "gives no picture. Close other"), (3, "unplugged")])
def test_a_busy_or_unplugged_camera_says_what_to_do(monkeypatch, pictures, message):
    PlayedCamera(greys(pictures)).plug_in(monkeypatch)
    monkeypatch.setattr(camera, "SILENCE_SECONDS", 0.3)
    monkeypatch.setattr(camera, "WAKING_SECONDS", 10 if pictures else 0.1)
    with closing(Camera(0)) as reader, pytest.raises(StreamsigError, match=message):
        for _ in range(pictures + 1):
            reader.newest()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux shows cameras as files")
@pytest.mark.parametrize(
    ("device", "message"),
    [("tty", "Plug one in.*streamsig demo"), ("video2", "source: 2"), ("video0", "busy")],
)
def test_a_camera_that_does_not_open_says_why(no_camera, tmp_path, device, message):
    (tmp_path / device).touch()
    with pytest.raises(StreamsigError, match=message):
        Camera(0)


@pytest.fixture
def macos(monkeypatch):
    """A camera that opens at the third try. Gives the threads that tried."""
    device, tries = PlayedCamera([]).plug_in(monkeypatch), []
    monkeypatch.setattr(
        device, "isOpened", lambda: tries.append(threading.current_thread()) or len(tries) > 2
    )
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(camera, "RETRY_SECONDS", 0.01)
    return tries


def test_macos_is_asked_from_the_main_thread_until_the_user_allows_it(macos, caplog):
    assert find_source("webcam").name == "cam0"
    assert macos == [threading.main_thread()] * 3
    assert caplog.text.count("Privacy & Security") == 1


def test_macos_is_not_waited_for_without_end(macos, monkeypatch):
    monkeypatch.setattr(camera, "PERMISSION_SECONDS", 0.001)
    with pytest.raises(StreamsigError, match="privacy settings"):
        find_source("webcam")


def test_live_without_a_camera_exits_with_a_message(no_camera, performer_model_path):
    outcome = run("live", "--model", performer_model_path, "--no-publish", "--no-window")
    assert outcome.status == 2
    assert "camera 0" in outcome.err


def test_a_video_behind_the_camera_interface_gives_poses(data, monkeypatch):
    picture = signer(data, 1)[0]
    device = PlayedCamera(itertools.repeat(cv2.flip(picture, 1))).plug_in(monkeypatch)
    with closing(streamsig.open_source("webcam", mirror=True)) as source:
        frames = list(itertools.islice(source, 4))
    assert [(frame.stream, frame.points.shape) for frame in frames] == [("cam0", (1, 33, 3))] * 4
    assert (np.diff([frame.time for frame in frames]) > 0).all()
    np.testing.assert_array_equal(frames[0].image, picture)
    assert device.released.wait(10)


def test_an_empty_room_is_mentioned_once_and_drops_are_counted(data, monkeypatch, caplog):
    PlayedCamera(itertools.cycle(greys(2)), fps=200).plug_in(monkeypatch)
    monkeypatch.setattr(camera, "ALONE_SECONDS", 0)
    drops = []
    with closing(read_camera(0, ReadOptions(), drops.append)) as frames:
        for _ in itertools.islice(frames, 4):
            time.sleep(0.05)
    assert caplog.text.count("Nobody is in view of camera 0") == 1
    assert sum(drops) > 0


def test_a_still_picture_is_not_looked_at_and_keeps_its_person(data, monkeypatch):
    PlayedCamera(itertools.repeat(signer(data, 1)[0])).plug_in(monkeypatch)
    looked_at, detect = [], camera.Landmarker.detect
    monkeypatch.setattr(camera.Landmarker, "detect", lambda *a: looked_at.append(a[2]) or detect(*a))
    with closing(read_camera(0, ReadOptions())) as frames:
        later = [frame for frame in itertools.takewhile(lambda it: it.time < 1.8, frames) if frame.time > 0.5]
    assert max(looked_at) <= 0.5 or max(looked_at) >= 2
    assert {frame.points.shape for frame in later} == {(1, 33, 3)}


def test_a_camera_gives_hands(data, monkeypatch):
    picture = pictures_of(data / "hand_clips/swipe_up_down.mp4", 7, 8)[0]
    PlayedCamera(itertools.repeat(cv2.flip(picture, 1))).plug_in(monkeypatch)
    with closing(streamsig.open_source("webcam", mirror=True, track="hands")) as source:
        frame = next(source)
    assert frame.layout.name == "hands42"
    assert np.isfinite(frame.points[0, :, 0]).tolist() == [True] * 21 + [False] * 21
