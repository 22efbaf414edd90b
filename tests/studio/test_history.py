import numpy as np
import pytest
from msgspec.structs import replace

from streamsig.errors import StreamsigError
from streamsig.pose.frame import Frame
from streamsig.pose.layouts import LAYOUTS
from streamsig.recognition.messages import Event
from streamsig.studio.history import EventHistory


class Stream:
    """Two people at 10 frames a second, of which the last minute is remembered."""

    def __init__(self):
        self.time, self.history = 0.0, EventHistory(self.recent)

    def recent(self, start, end):
        times = [
            t / 10 for t in range(round(10 * self.time) + 1) if max(start, self.time - 60) <= t / 10 <= end
        ]
        return [Frame(time, LAYOUTS["kinect20"], np.ones((2, 20, 3)), ids=(0, 1)) for time in times]

    def act(self, start, end, person=0):
        facts = {"id": round(10 * start), "stream": "s", "label": "wave", "confidence": 0.9}
        event = Event(type="start", person=person, time=start, start=start, **facts)
        self.history.add(event, start)
        self.history.add(replace(event, type="end", end=end), end)
        self.wait(end)

    def wait(self, until):
        while self.time < until:
            self.time += 0.5
            self.history.advance(self.time)

    def example(self, key):
        frames = self.history.example(self.history.entry(key))
        return frames[0].time, frames[-1].time, {frame.ids for frame in frames}


def test_an_example_holds_its_own_person_and_outlasts_the_sessions_memory():
    stream = Stream()
    stream.act(5, 6, person=1)
    stream.wait(200)
    assert stream.example(0) == (3.5, 7, {(1,)})


def test_an_example_stops_at_the_persons_other_gestures_unless_they_were_nothing():
    stream = Stream()
    for start, end, person in [(4, 4.5, 0), (4.6, 4.9, 1), (5, 6, 0), (6.5, 8, 0)]:
        stream.act(start, end, person)
    stream.wait(10)
    assert stream.example(2)[:2] == (4.5, 6.5)
    stream.history.entry(0).corrected = "none", (change := object())
    assert stream.example(2)[:2] == (3.5, 6.5)
    with pytest.raises(StreamsigError, match="already"):
        stream.history.entry(0)
    stream.history.forget(change)
    assert stream.example(0)[:2] == (2.5, 5)


def test_events_of_an_earlier_source_keep_their_poses_and_block_nothing():
    stream = Stream()
    stream.act(5, 6)
    stream.history.restart()
    stream.time = 0
    assert (stream.example(0)[:2], stream.history.recognized()) == ((3.5, 6), [])
