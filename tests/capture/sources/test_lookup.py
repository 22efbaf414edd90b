"""What all sources have in common, and `PoseSender` at the other end of a feed."""

import threading
import time

import numpy as np
import pytest

import streamsig
from streamsig.capture.network.keys import generate
from streamsig.capture.performer import take
from streamsig.capture.sources.lookup import find_source
from streamsig.capture.writing import write_recording
from streamsig.errors import StreamsigError
from tests.peers import ANY_PORT

FRAMES = list(take("wave").frames("take"))[:30]


@pytest.fixture
def sending():
    """Keeps a `PoseSender` sending until the test ends, and gives its endpoint."""
    done, threads = threading.Event(), []

    def start(send, *arguments, **settings):
        sender = streamsig.PoseSender(*arguments, **settings)

        def repeat():
            with sender:
                while not done.wait(0.01):
                    send(sender)

        threads.append(threading.Thread(target=repeat))
        threads[-1].start()
        return sender.endpoint

    yield start
    done.set()
    for thread in threads:
        thread.join()


@pytest.fixture
def recording(tmp_path):
    write_recording(tmp_path / "take.csv", FRAMES)
    return tmp_path / "take.csv"


@pytest.mark.parametrize("kind", ["recording", "feed", "feed of points", "feed with keys"])
def test_every_source_gives_frames_and_closes(kind, recording, sending, tmp_path):
    source, settings, frame = recording, {}, FRAMES[0]
    if kind == "feed":
        source = sending(lambda sender: sender.send(frame), ANY_PORT)
    elif kind == "feed of points":
        source = sending(lambda sender: sender.send(frame.points[0], 0), ANY_PORT, "take", layout="kinect20")
    elif kind == "feed with keys":
        sensor, hub = generate(tmp_path / "sensor"), generate(tmp_path / "hub")
        source = sending(lambda sender: sender.send(frame), ANY_PORT, key=sensor[1], allow=hub[0])
        settings = {"key": hub[1], "server_key": sensor[0]}
    first = next(frames := streamsig.open_source(source, **settings))
    assert (first.stream, first.time, first.layout) == ("take", 0, frame.layout)
    np.testing.assert_array_equal(first.points, frame.points)
    frames.close()
    assert not list(frames)


def test_a_file_comes_at_its_own_pace_and_whole_however_slow_its_reader(recording):
    frames = streamsig.open_source(recording)
    next(frames)
    time.sleep(0.7)
    began = time.monotonic()
    assert len(list(frames)) == 29
    assert time.monotonic() - began > 0.9


@pytest.mark.parametrize(("source", "name"), [("webcam", "cam0"), (2, "cam2"), ("1", "cam1")])
def test_cameras_are_named_by_their_number(source, name, monkeypatch):
    monkeypatch.setattr("streamsig.capture.sources.camera.await_permission", lambda number: None)
    assert find_source(source).name == name


def test_a_sender_refuses_what_would_not_arrive_or_not_be_encrypted(tmp_path):
    public, secret = generate(tmp_path / "a")
    with pytest.raises(StreamsigError, match="unencrypted"):
        streamsig.PoseSender(ANY_PORT, key=secret, server_key=public)
    with pytest.raises(StreamsigError, match="without '/'"):
        streamsig.PoseSender(ANY_PORT, "a/b")
    with streamsig.PoseSender(ANY_PORT) as sender, pytest.raises(StreamsigError, match="layout"):
        sender.send(FRAMES[0].points, 0)
