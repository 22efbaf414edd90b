import errno
import os
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from streamsig.capture.files import read_recording
from streamsig.capture.options import ReadOptions
from streamsig.capture.performer import Performer, improvise
from streamsig.errors import StreamsigError
from streamsig.live.teaching.folder import TakeFolder
from streamsig.live.teaching.sequence import TakeSequence, plan_takes


class User:
    """Performs for a sequence of two takes of `a`, one second each, after a countdown of one."""

    def __init__(self, folder, review=0):
        self.sequence = TakeSequence(
            plan_takes(["a"], 2, 1.0, rest=0), TakeFolder(folder, ["a"]), 1.0, review
        )
        self.frames, self._folder = improvise(fps=10), folder

    def perform(self, seconds, change=lambda frame: frame):
        for frame in islice(self.frames, round(10 * seconds)):
            self.sequence.push(change(frame))

    def saved(self):
        return {path.name: path.read_bytes() for path in self._folder.rglob("*") if path.is_file()}


def absent(frame):
    return replace(frame, points=frame.points[:0])


def hiding(*words):
    def change(frame):
        sure = [not any(word in joint for word in words) for joint in frame.layout.joints]
        return replace(frame, confidence=np.array([sure], float))

    return change


def test_each_take_is_saved_as_it_ends_and_holds_what_followed_the_countdown(tmp_path):
    user = User(tmp_path)
    user.perform(2.0)
    assert not user.saved()
    user.perform(0.1)
    take = read_recording(tmp_path / "a/take_001.csv", ReadOptions())
    expected = [frame.points for frame in islice(improvise(fps=10), 10, 21)]
    np.testing.assert_allclose(take.points, expected, atol=1e-6)
    assert (take.times[0], take.times[-1], take.spans) == (0, 1, None)
    user.perform(2.0)
    assert user.sequence.finished
    assert len(user.saved()) == 2


def test_a_redo_replaces_the_last_take_only_once_the_new_one_is_whole(tmp_path):
    user = User(tmp_path, review=1)
    user.perform(4.5)
    before = user.saved()
    assert not user.sequence.finished
    user.sequence.redo()
    user.perform(1.5)
    assert user.saved() == before
    user.perform(2.0)
    assert {name: content == before[name] for name, content in user.saved().items()} == {
        "take_001.csv": True,
        "take_002.csv": False,
    }
    assert user.sequence.finished


def test_a_redo_during_a_take_starts_that_take_again(tmp_path):
    user = User(tmp_path)
    user.perform(3.5)
    user.sequence.redo()
    assert (user.sequence.index, user.sequence.recording) == (1, False)


def test_the_countdown_waits_for_someone(tmp_path, caplog):
    user = User(tmp_path)
    user.perform(10, absent)
    assert not user.sequence.recording
    assert caplog.text.count("Nobody is in view") == 1


@pytest.mark.parametrize(
    ("change", "warning"),
    [(absent, "You were out of view"), (lambda frame: replace(frame, time=frame.time + 1e9), "clock jumped")],
)
def test_a_spoilt_take_is_repeated(tmp_path, caplog, change, warning):
    user = User(tmp_path)
    user.perform(1.3)
    user.perform(1.0, change)
    assert not user.saved()
    assert warning in caplog.text
    user.perform(4.5)
    assert len(user.saved()) == 2


def test_hidden_hands_are_warned_of_each_time_and_hidden_legs_once(tmp_path, caplog):
    user = User(tmp_path)
    user.perform(4.1, hiding("wrist", "hand", "ankle", "foot"))
    assert (caplog.text.count("in that take: hands."), caplog.text.count("legs are out of view")) == (2, 1)
    assert len(user.saved()) == 2


def test_a_full_disk_leaves_finished_takes_and_nothing_else(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    user = User(tmp_path)
    user.perform(2.5)
    before = user.saved()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(StreamsigError, match=r"take_002\.csv: No space left"):
        user.perform(2)
    assert user.saved() == before != {}


def test_hands_get_advice_of_their_own_and_may_leave_the_picture_for_half_a_take(tmp_path, caplog):
    user = User(tmp_path)
    user.frames = islice(Performer(fps=10, track="hands"), 10, None)
    user.perform(3, absent)
    assert "No hand is in view" in caplog.text
    assert "Hold your hand up" in user.sequence.advice
    user.perform(1.5)
    user.perform(0.5, absent)
    assert len(user.saved()) == 1


def test_fingers_that_are_too_far_to_be_found_are_warned_of(tmp_path, caplog):
    user = User(tmp_path)
    user.frames = iter(Performer(fps=10, track="body+hands"))
    user.perform(2.1, hiding("finger"))
    assert "in that take: fingers. If that matters, come closer" in caplog.text
