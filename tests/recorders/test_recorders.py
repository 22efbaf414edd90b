"""The recorders as real processes, on loopback."""

import subprocess
import sys
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import zmq
from zmq.auth import load_certificate

import streamsig
from streamsig.capture.network.keys import generate
from streamsig.capture.performer import take
from streamsig.capture.writing import write_recording
from tests.peers import Listener, free_endpoint
from tests.videos import signer, write_video

RECORDERS = Path(__file__).parents[2] / "recorders"


@contextmanager
def recorder(name, *arguments):
    with subprocess.Popen([sys.executable, RECORDERS / f"{name}.py", *map(str, arguments)]) as process:
        try:
            yield process
        finally:
            process.kill()


def received(endpoint, count, **settings):
    with closing(streamsig.open_source(endpoint, **settings)) as frames:
        return list(islice(frames, count))


def test_a_dump_is_sent_in_a_loop_on_a_rising_clock(tmp_path):
    clip, endpoint = take("punch", fps=5), free_endpoint()
    write_recording(tmp_path / "jab.csv", clip.frames())
    with recorder("kinect_dump", tmp_path / "jab.csv", "--endpoint", endpoint, "--loop", "--speed", 10):
        frames = received(endpoint, 2 * len(clip.times))
    assert {(frame.stream, frame.layout.name) for frame in frames} == {("jab", "kinect20")}
    assert (np.diff([frame.time for frame in frames]) > 0).all()
    assert all(np.abs(clip.points - frame.points).max(axis=(1, 2, 3)).min() < 1e-4 for frame in frames)


def test_the_webcam_recorder_sends_poses_and_no_picture(data, tmp_path):
    video, endpoint = write_video(tmp_path / "signer.mp4", signer(data, 10), fps=5), free_endpoint()
    with (
        closing(Listener(endpoint)) as listener,
        recorder("webcam", video, "--endpoint", endpoint, "--stream", "desk"),
    ):
        message = listener.next(layout="mediapipe33")
    assert listener.heard[0][0] == "pose/desk/"
    assert set(message) == {"v", "time", "layout", "people"}
    assert np.shape(message["people"][0]["points"]) == (33, 3)


def test_the_webcam_recorder_sends_hands(data):
    endpoint = free_endpoint()
    with (
        closing(Listener(endpoint)) as listener,
        recorder("webcam", data / "hand_clips/dndv1.mp4", "--endpoint", endpoint, "--track", "hands"),
    ):
        [person] = listener.next(layout="hands42")["people"]
    assert [point is not None for point in person["points"]] == [True] * 21 + [False] * 21


def test_the_template_imports_only_pyzmq_and_its_figure_waves(monkeypatch):
    source, names = (RECORDERS / "standalone.py").read_text(), {"__name__": "template"}
    with monkeypatch.context() as hidden:
        for module in ("streamsig", "numpy"):
            hidden.setitem(sys.modules, module, None)
        exec(source, names)
    clock = iter(np.arange(400) / 30)
    names["time"] = SimpleNamespace(sleep=lambda seconds: None, monotonic=lambda: next(clock))
    recognizer = streamsig.Recognizer(streamsig.load(), layout=names["JOINTS"])
    events = [
        e for time, people in islice(names["read_sensor"](), 390) for e in recognizer.push(people, time)
    ]
    assert [event.label for event in events if event.type == "start"] == ["wave", "wave"]


def test_the_template_admits_only_allowed_keys(tmp_path):
    (sensor, sensor_secret), (friend, friend_secret), (_, stranger_secret) = (
        generate(tmp_path / name) for name in ("sensor", "friend", "stranger")
    )
    endpoint = free_endpoint()
    with zmq.Context() as context, context.socket(zmq.SUB) as stranger:
        stranger.curve_publickey, stranger.curve_secretkey = load_certificate(stranger_secret)
        stranger.curve_serverkey, stranger.linger = load_certificate(sensor)[0], 0
        stranger.subscribe(b"")
        stranger.connect(endpoint)
        with recorder("standalone", "--endpoint", endpoint, "--key", sensor_secret, "--allow", friend):
            assert received(endpoint, 15, key=friend_secret, server_key=sensor)[0].stream == "sensor"
            assert not stranger.poll(0)


def test_the_template_joins_a_bound_receiver_with_keys(tmp_path):
    (sensor, sensor_secret), (hub, hub_secret) = (generate(tmp_path / name) for name in ("sensor", "hub"))
    endpoint = free_endpoint()
    with recorder(
        "standalone", "--endpoint", endpoint, "--connect", "--key", sensor_secret, "--server-key", hub
    ):
        assert received(endpoint, 1, bind=True, key=hub_secret, allow=sensor)[0].points.shape == (1, 13, 3)


@pytest.mark.parametrize("command", [["standalone"], ["kinect_dump", "unread.csv"]])
def test_binding_beyond_loopback_needs_keys(command, capfd):
    with recorder(*command, "--endpoint", "tcp://no-such-interface:5555") as process:
        assert process.wait(120) == 2
    assert "--insecure" in capfd.readouterr().err
