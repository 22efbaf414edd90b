import hashlib
import logging
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from streamsig.capture.options import ReadOptions
from streamsig.capture.vision import model_files, model_wheel
from streamsig.capture.vision.model_files import HAND_MODEL, POSE_MODEL, find_models
from streamsig.errors import StreamsigError

MODEL = bytes(range(256)) * 1000


class Host(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        if self.path == "/silent":
            self.server.closing.wait(30)
        elif self.path == "/absent":
            self.send_error(404)
        else:
            self.send_response(200)
            self.send_header("Content-Length", str(len(MODEL)))
            self.end_headers()
            self.wfile.write({"/model": MODEL, "/altered": MODEL[::-1], "/cut": MODEL[:1000]}[self.path])

    def log_message(self, *_):
        pass


@pytest.fixture
def host(monkeypatch, tmp_path):
    """A local server in Google's place, and an empty cache."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Host)
    server.requests, server.closing = 0, threading.Event()
    server.serve = lambda path, file=POSE_MODEL: replace(
        file, url=f"http://127.0.0.1:{server.server_port}{path}", sha256=hashlib.sha256(MODEL).hexdigest()
    )
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setattr(model_files, "build_from_wheel", lambda networks: b"built")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("STREAMSIG_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("STREAMSIG_POSE_MODEL", raising=False)
    monkeypatch.delenv("STREAMSIG_NO_GOOGLE")
    yield server
    server.closing.set()
    server.shutdown()
    server.server_close()


def test_it_is_downloaded_once_with_progress(host, monkeypatch, caplog):
    monkeypatch.setattr("streamsig.progress.SECONDS_BETWEEN_LINES", -1)
    caplog.set_level(logging.INFO, "streamsig")
    assert host.serve("/model").find().read_bytes() == host.serve("/model").find().read_bytes() == MODEL
    assert host.requests == 1
    assert "Pose model: 75%" in caplog.text


def test_the_option_comes_before_the_variable_and_that_before_the_cache(host, monkeypatch, tmp_path):
    host.serve("/model").find()
    for name in "ab":
        (tmp_path / name).touch()
    monkeypatch.setenv("STREAMSIG_POSE_MODEL", str(tmp_path / "a"))
    assert host.serve("/model").find() == tmp_path / "a"
    assert host.serve("/model").find(tmp_path / "b") == tmp_path / "b"
    with pytest.raises(StreamsigError, match=r"c is not a file\. Correct --pose-model"):
        host.serve("/model").find(tmp_path / "c")


def test_one_setting_skips_googles_host(host, monkeypatch):
    monkeypatch.setenv("STREAMSIG_NO_GOOGLE", "1")
    assert host.serve("/model").find().read_bytes() == b"built"
    assert host.requests == 0


@pytest.mark.parametrize("path", ["/altered", "/cut", "/absent", "/silent"])
def test_a_bad_download_gives_way_to_the_wheel(host, monkeypatch, caplog, path):
    monkeypatch.setattr(model_files, "SILENCE_SECONDS", 0.3)
    assert host.serve(path).find().read_bytes() == b"built"
    assert "The download failed" in caplog.text


def test_offline_the_message_says_how_to_get_it_by_hand(host, monkeypatch, tmp_path):
    monkeypatch.setattr(model_files, "build_from_wheel", model_wheel.build_from_wheel)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    with pytest.raises(StreamsigError, match=r"(?s)pip could not get.*--pose-model FILE"):
        host.serve("/absent").find()
    assert not list((tmp_path / "cache").iterdir())


def test_a_wheel_that_is_not_googles_is_refused(monkeypatch, tmp_path):
    with zipfile.ZipFile(tmp_path / "mediapipe-0.10.21-py3-none-any.whl", "w") as wheel:
        wheel.writestr(
            "mediapipe-0.10.21.dist-info/METADATA",
            "Metadata-Version: 2.1\nName: mediapipe\nVersion: 0.10.21\n",
        )
        wheel.writestr("mediapipe-0.10.21.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    with pytest.raises(OSError, match="wrong checksum"):
        model_wheel.build_from_wheel(POSE_MODEL.networks)


def test_the_hand_model_has_its_own_option_and_variable(host, monkeypatch, tmp_path):
    assert host.serve("/model", HAND_MODEL).find().read_bytes() == MODEL
    monkeypatch.setenv("STREAMSIG_HAND_MODEL", str(tmp_path / "a"))
    with pytest.raises(StreamsigError, match="Correct STREAMSIG_HAND_MODEL"):
        HAND_MODEL.find()
    with pytest.raises(StreamsigError, match="Correct --hand-model"):
        HAND_MODEL.find(tmp_path / "b")


@pytest.mark.parametrize(
    ("track", "names"), [(None, ["pose"]), ("hands", ["hand"]), ("body+hands", ["hand", "pose"])]
)
def test_only_the_models_that_are_needed_are_fetched(host, monkeypatch, tmp_path, track, names):
    monkeypatch.setenv("STREAMSIG_NO_GOOGLE", "1")
    find_models(ReadOptions(track=track))
    assert sorted(path.name[:4] for path in (tmp_path / "cache").iterdir()) == names
