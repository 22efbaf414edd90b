import subprocess
import sys

import numpy as np
import pytest

from streamsig.live.window import screen
from tests.displays import press, virtual_display
from tests.videos import cv2

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
KEY_PRINTER = """
import numpy as np
from streamsig.live.window.screen import Screen

screen, picture, key = Screen(), np.zeros((99, 99, 3), np.uint8), ""
for _ in range(20):
    screen.show(picture)
print("shown", flush=True)
while key != "q":
    print(key := screen.show(picture), end="")
"""


def test_without_a_display_there_is_no_window(monkeypatch, caplog):
    monkeypatch.delenv("DISPLAY", raising=False)
    assert screen.open_screen() is None
    assert not caplog.text


def test_a_display_that_cannot_be_reached_does_not_abort_the_process(monkeypatch, caplog):
    monkeypatch.setenv("DISPLAY", "malformed")
    assert screen.open_screen() is None
    assert "Check DISPLAY" in caplog.text


def test_arrows_and_other_special_keys_are_no_letters():
    with virtual_display() as environment:
        command = [sys.executable, "-c", KEY_PRINTER]
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as window:
            try:
                assert window.stdout.readline() == "shown\n"
                for key in ("Left", "Up", "Right", "Down", "Home", "End", "F2", "n", "Escape"):
                    press(key, environment)
                assert window.communicate(timeout=30)[0] == "nq"
            finally:
                window.kill()


@pytest.mark.parametrize(("platform", "key"), [("darwin", ""), ("linux", "q")])
def test_a_window_that_turns_invisible_was_closed_except_on_macos(monkeypatch, platform, key):
    visible = iter([1, 0])
    for name in ("namedWindow", "resizeWindow", "imshow", "waitKeyEx"):
        monkeypatch.setattr(cv2, name, lambda *_: -1)
    monkeypatch.setattr(cv2, "getWindowProperty", lambda *_: next(visible))
    monkeypatch.setattr(sys, "platform", platform)
    window = screen.Screen()
    assert [window.show(np.zeros((9, 9, 3), np.uint8)) for _ in range(2)] == ["", key]
