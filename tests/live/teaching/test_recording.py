import math
import threading
from dataclasses import replace
from itertools import islice

import pytest

from streamsig.capture.performer import improvise
from streamsig.capture.sources.replay import Replay
from streamsig.errors import StreamsigError
from streamsig.live.teaching import recording
from streamsig.live.teaching.folder import TakeFolder
from streamsig.live.teaching.recording import record_takes
from streamsig.live.teaching.sequence import TakeSequence, plan_takes


@pytest.fixture
def sequence(tmp_path):
    return TakeSequence(plan_takes(["a"], 2, 1, rest=0), TakeFolder(tmp_path, ["a"]), countdown=0, review=3)


def test_an_unplugged_camera_ends_the_sequence_with_its_message(sequence):
    def frames():
        yield from islice(improvise(fps=10), 15)
        raise StreamsigError("unplugged")

    with pytest.raises(StreamsigError, match="unplugged"):
        record_takes(sequence, Replay("a", frames(), math.inf), None)
    assert [take.path is not None for take in sequence.takes] == [True, False]


def test_only_one_stream_of_a_feed_is_recorded(sequence, caplog):
    def frames():
        for frame in islice(improvise(fps=10), 60):
            yield from (frame, replace(frame, stream="other", time=frame.time + 1000))

    record_takes(sequence, Replay("a", frames(), math.inf), None)
    assert sequence.finished
    assert caplog.text.count("choose with --stream") == 1


def test_silence_after_the_last_take_is_not_waited_out(sequence, monkeypatch):
    monkeypatch.setattr(recording, "SILENCE_SECONDS", 0.1)
    over = threading.Event()

    def frames():
        yield from islice(improvise(fps=10), 25)
        over.wait()

    assert record_takes(sequence, Replay("a", frames(), math.inf), None) is False
    over.set()
    assert all(take.path for take in sequence.takes)
