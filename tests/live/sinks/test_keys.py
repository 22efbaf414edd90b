"""Real key presses, into a window on a virtual display."""

import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import pytest
from msgspec.structs import replace as changed

from streamsig.capture.performer import perform
from streamsig.capture.writing import write_recording
from streamsig.errors import StreamsigError
from streamsig.live.sinks.keys import KeySink
from streamsig.live.updates import Update
from streamsig.recognition.messages import Event
from tests.commands import STREAMSIG, run
from tests.displays import virtual_display
from tests.peers import until

ROUTINE = list(perform([1.0, "wave", 1.5, "clap", 1.5, "punch", 1.5], 7).frames())
START = Event(type="start", id=0, stream="cam0", person=0, time=1, label="wave", confidence=0.9, start=0.5)


@pytest.fixture
def pressed(monkeypatch):
    """Gives a function that waits for a key, and lists all that the window with the focus has had."""
    with virtual_display() as environment:
        from Xlib import XK, X
        from Xlib.display import Display

        monkeypatch.setenv("DISPLAY", environment["DISPLAY"])
        names, keys = {getattr(XK, name): name[3:] for name in dir(XK) if name.startswith("XK_")}, []
        with closing(Display()) as display:
            mask = X.KeyPressMask | X.KeyReleaseMask
            window = display.screen().root.create_window(0, 0, 99, 99, 0, X.CopyFromParent, event_mask=mask)
            window.map()
            window.set_input_focus(X.RevertToParent, X.CurrentTime)
            display.sync()

            def so_far():
                while display.pending_events():
                    if (event := display.next_event()).type == X.KeyPress:
                        held = "ctrl+" * bool(event.state & X.ControlMask)
                        keys.append(held + names[display.keycode_to_keysym(event.detail, 0)])
                return keys

            yield lambda last: until(lambda: last in so_far()) and keys
            assert not any(display.query_keymap())  # none is left held


def live(model, tmp_path, *arguments):
    write_recording(tmp_path / "take.csv", ROUTINE)
    return [
        "live",
        tmp_path / "take.csv",
        "--model",
        model,
        "--speed",
        "inf",
        "--no-publish",
        "--no-window",
        *arguments,
    ]


def test_each_action_presses_its_key_once_and_others_press_nothing(pressed, performer_model_path, tmp_path):
    outcome = run(*live(performer_model_path, tmp_path, "--press", "wave=right", "--press", "punch=ctrl+b"))
    assert (outcome.status, outcome.out.count("start")) == (0, 3), outcome.err
    assert pressed("ctrl+b") == ["Right", "Control_L", "ctrl+b"]


def test_nothing_is_pressed_for_what_is_done_during_a_take(pressed):
    with closing(KeySink({"wave": "left", "clap": "space"})) as sink:
        sink.send(Update("cam0", replace(ROUTINE[0], time=1), events=[START], recording=True))
        sink.send(Update("cam0", events=[changed(START, start=0.9, time=1.2)]))  # announced after the take
        sink.send(Update("cam0", events=[changed(START, label="clap", start=1.1, time=1.3)]))
    assert pressed("space") == ["space"]


def test_an_unknown_key_is_refused(pressed):
    with pytest.raises(StreamsigError, match="Did you mean 'page_down'"):
        KeySink({"wave": "ctrl+pagedown"})
    KeySink({"wave": "ctrl++", "clap": "+", "punch": "F5"}).close()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--press", "wave"], "LABEL=KEY"),
        (["--press", "waves=right"], "Did you mean 'wave'"),
        (["--press", "wave=a", "--press", "wave=b"], "two keys"),
        (["--allow-origin", "https://example.com"], "no effect without --websocket"),
    ],
)
def test_a_mistake_gets_a_way_out(performer_model_path, tmp_path, monkeypatch, arguments, words):
    monkeypatch.delenv("DISPLAY", raising=False)
    outcome = run(*live(performer_model_path, tmp_path, *arguments))
    assert (outcome.status, words in outcome.err) == (2, True)


@pytest.mark.skipif(sys.platform != "linux", reason="others always have a desktop")
def test_without_a_desktop_it_says_so(performer_model_path, tmp_path, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    command = [*STREAMSIG, *live(performer_model_path, tmp_path, "--press", "wave=right")]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, "check DISPLAY" in done.stderr) == (2, True)
