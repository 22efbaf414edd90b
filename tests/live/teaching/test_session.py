import threading
from dataclasses import replace
from itertools import islice

import pytest

from streamsig.capture.performer import improvise
from streamsig.errors import StreamsigError
from streamsig.live.teaching import session
from streamsig.live.teaching.folder import TakeFolder
from streamsig.live.teaching.lesson import Lesson, plan_takes
from streamsig.live.teaching.session import run_lesson


@pytest.fixture
def lesson(tmp_path):
    return Lesson(plan_takes(["a"], 2, 1, rest=0), TakeFolder(tmp_path, ["a"]), countdown=0, review=3)


def test_an_unplugged_camera_ends_the_lesson_with_its_message(lesson):
    def frames():
        yield from islice(improvise(fps=10), 15)
        raise StreamsigError("unplugged")

    with pytest.raises(StreamsigError, match="unplugged"):
        run_lesson(lesson, frames(), None)
    assert [take.path is not None for take in lesson.takes] == [True, False]


def test_only_one_stream_of_a_feed_is_recorded(lesson, caplog):
    def frames():
        for frame in islice(improvise(fps=10), 60):
            yield from (frame, replace(frame, stream="other", time=frame.time + 1000))

    run_lesson(lesson, frames(), None)
    assert lesson.finished
    assert caplog.text.count("choose with --stream") == 1


def test_silence_after_the_last_take_is_not_waited_out(lesson, monkeypatch):
    monkeypatch.setattr(session, "SILENCE_SECONDS", 0.1)
    over = threading.Event()

    def frames():
        yield from islice(improvise(fps=10), 25)
        over.wait()

    assert run_lesson(lesson, frames(), None) is False
    over.set()
    assert all(take.path for take in lesson.takes)
