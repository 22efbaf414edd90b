"""What every source does. A new module under `capture/sources/` needs a case in `source`."""

import itertools
import pkgutil
import threading
import time
from contextlib import closing

import numpy as np
import psutil
import pytest

from streamsig.capture import sources
from streamsig.capture.performer import perform
from streamsig.capture.sources.lookup import find_source
from streamsig.capture.writing import write_recording
from tests.peers import Publisher, pose, until
from tests.videos import PlayedCamera, greys, write_video

KINDS = ("camera", "feed", "performer", "replay", "video")


@pytest.fixture(params=KINDS)
def name(request, tmp_path, monkeypatch):
    """That of a source with more frames than any test reads."""
    if request.param in ("camera", "video"):
        request.getfixturevalue("data")  # MediaPipe's model is fetched only where real data is tested
    match request.param:
        case "camera":
            PlayedCamera(itertools.cycle(greys(2))).plug_in(monkeypatch)
            yield "webcam"
        case "video":
            yield write_video(tmp_path / "clip.mkv", greys(2) * 300)
        case "replay":
            write_recording(tmp_path / "take.csv", perform([20.0]).frames())
            yield tmp_path / "take.csv"
        case "performer":
            yield "demo"
        case "feed":
            done, peer = threading.Event(), Publisher()

            def send():
                while not done.wait(0.02):
                    peer.send("pose/cam0/", pose(time.monotonic()))

            (thread := threading.Thread(target=send)).start()
            yield peer.endpoint
            done.set()
            thread.join()
            peer.close()


def held():
    process = psutil.Process()
    sockets = {(it.laddr, it.raddr) for it in process.net_connections() if it.status == "ESTABLISHED"}
    threads = {thread for thread in threading.enumerate() if not thread.name.startswith("ThreadPool")}
    return {*threads, *sockets, *(it.path for it in process.open_files() if it.path.endswith(".mkv"))}


def test_every_source_is_checked():
    assert {module.name for module in pkgutil.iter_modules(sources.__path__)} == {*KINDS, "lookup", "pacing"}


@pytest.mark.parametrize("ending", ["stop", "close"])
def test_a_source_gives_its_frames_in_order_and_holds_nothing_before_or_after(name, ending):
    before, stop, began = held(), threading.Event(), time.monotonic()
    source = find_source(name)
    assert held() <= before
    with closing(source.read(stop)) as batches:
        first = [arrival for [arrival] in itertools.islice(batches, 4)]
        if ending == "stop":
            stop.set()
            assert not list(batches)
    assert (np.diff([arrival.frame.time for arrival in first]) > 0).all()
    assert all(began <= arrival.time <= time.monotonic() for arrival in first)
    (stream, origin, kind), *others = {(it.frame.stream, it.origin, it.kind) for it in first}
    assert not others
    assert kind == "feed" or (stream, origin) == (source.name, source)
    until(lambda: held() <= before, 5)


def test_a_silent_feed_ends_when_told_to_stop(closed):
    threading.Timer(0.1, (stop := threading.Event()).set).start()
    assert not list(find_source(closed(Publisher()).endpoint).read(stop))
