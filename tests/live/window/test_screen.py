import sys

import pytest

from streamsig.live.window import open_window

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")


def test_without_a_display_there_is_no_window(monkeypatch, caplog):
    monkeypatch.delenv("DISPLAY", raising=False)
    assert open_window(["wave"]) is None
    assert not caplog.text


def test_a_display_that_cannot_be_reached_does_not_abort_the_process(monkeypatch, caplog):
    monkeypatch.setenv("DISPLAY", "malformed")
    assert open_window(["wave"]) is None
    assert "Check DISPLAY" in caplog.text
