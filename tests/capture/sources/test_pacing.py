import itertools
import math

import pytest

from streamsig.capture.sources import pacing
from streamsig.capture.sources.pacing import Pacer


class Watch:
    """Time that passes only when someone waits or works."""

    now = 100.0

    def monotonic(self):
        return self.now

    def wait(self, seconds):
        self.now += seconds


@pytest.fixture
def play(monkeypatch):
    def play(times, work=lambda time: 0, **settings):
        """The frames let through, each with the moment at which it was."""
        pacer, shown = Pacer(watch := Watch(), **settings), {}
        monkeypatch.setattr(pacing, "time", watch)
        for time in times:
            if pacer.wanted(time):
                shown[time] = watch.now - 100
                watch.wait(work(time))
        assert pacer.dropped == len(times) - len(shown)
        return shown

    return play


TIMES = [number / 30 for number in range(900)]


def test_frames_come_at_their_own_pace_times_the_speed(play):
    assert list(play(TIMES, speed=2).values()) == pytest.approx([time / 2 for time in TIMES])
    assert set(play(TIMES, speed=math.inf).values()) == {0}


def test_a_clock_that_jumps_or_restarts_is_not_waited_for(play):
    shown = play([5.0, 5.1, 1e9, 5.2, 0.0, 0.1, 0.2, 50.0])
    assert list(shown.values()) == pytest.approx([0, 0.1, 0.1, 0.2, 0.2, 0.2, 0.3, 3.3])


def test_after_a_pause_it_is_in_the_present_at_once(play):
    shown = play(TIMES, work=lambda time: 10.01 if time == 1 else 0)
    assert len(shown) == 600
    assert all(moment == pytest.approx(time) for time, moment in shown.items())


def test_a_slow_reader_gets_fewer_frames_and_no_long_holes(play):
    times = list(play(TIMES, work=lambda _: 0.05))
    assert times[-1] > 29.8
    assert sorted(b - a for a, b in itertools.pairwise(times))[-2] < 0.2


def test_a_pacer_that_may_not_skip_carries_on_from_where_it_is(play):
    shown = play(TIMES, work=lambda time: 10 if time == 1 else 0, skip=False)
    assert len(shown) == 900
    assert shown[20] - shown[10] == pytest.approx(10)
