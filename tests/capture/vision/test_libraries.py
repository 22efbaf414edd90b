import os
import subprocess
import sys

import pytest

from streamsig.capture.performer import perform
from streamsig.capture.vision.libraries import mediapipe, opencv
from streamsig.capture.writing import write_recording
from streamsig.errors import StreamsigError
from tests.commands import STREAMSIG


def test_without_libgl_recordings_work_and_cameras_say_what_to_install(tmp_path, performer_model_path):
    (tmp_path / "cv2.py").write_text("raise ImportError('libGL.so.1: cannot open shared object file')")
    write_recording(tmp_path / "wave.csv", perform([1.0, "wave", 1.0]).frames())

    def live(*source):
        command = [*STREAMSIG, "live", *source, "--model", performer_model_path, "--no-publish"]
        environment = os.environ | {"PYTHONPATH": str(tmp_path), "DISPLAY": "unused"}
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    recording, camera = live(tmp_path / "wave.csv", "--speed", "inf"), live("webcam")
    assert (recording.returncode, camera.returncode) == (0, 2), recording.stderr + camera.stderr
    assert "start  wave" in recording.stdout
    assert "apt install libgl1" in camera.stderr
    assert "Traceback" not in camera.stderr


def test_windows_is_told_to_open_cameras_without_hardware_transforms(monkeypatch):
    monkeypatch.delenv(name := "OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS", raising=False)
    pytest.importorskip("cv2", exc_type=ImportError)
    opencv()
    assert os.environ[name] == "0"


def test_without_mediapipe_the_message_names_the_alternatives(monkeypatch):
    monkeypatch.setitem(sys.modules, "mediapipe", None)
    with pytest.raises(StreamsigError, match=r"pip install mediapipe==.*standalone\.py"):
        mediapipe()
