"""The messages of counting live with no model."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

import streamsig
from streamsig.counting.counter import LABEL
from streamsig.errors import StreamsigError
from tests.exercises import RAISE, exercise, repetitions, rest, side_by_side


def watch(frames):
    """All events, and the state of the first person after each frame."""
    counter, events, states = streamsig.RepetitionCounter(), [], {}
    for frame in frames:
        events += counter.push_frame(frame)
        states[frame.time] = next(iter(counter.state().people), None)
    return [*events, *counter.close()], states


def ends(events):
    """Checks that each start has its end."""
    assert [event.type for event in events] == ["start", "end"] * (len(events) // 2)
    assert [event.id for event in events[::2]] == [event.id for event in events[1::2]]
    assert [event.seq for event in events] == list(range(len(events)))
    assert all(event.start <= event.end <= event.time for event in events[1::2])
    return events[1::2]


def test_the_first_two_come_together_and_the_rest_as_they_complete():
    ended = ends(watch(exercise(repetitions(5)).frames())[0])
    assert [(event.label, event.count) for event in ended] == [(LABEL, number) for number in range(1, 6)]
    assert [event.time for event in ended] == pytest.approx([5, 5, 6.8, 8.8, 10.8], abs=0.35)
    assert [event.start for event in ended] == pytest.approx([1.2, 3.2, 5.2, 7.2, 9.2], abs=0.2)
    assert [event.range for event in ended] == pytest.approx([1] * 5, abs=0.05)


def test_progress_rises_through_a_repetition_and_stands_still_in_a_hold():
    _, states = watch(exercise(repetitions(3), repetitions(1, hold=3)).frames())
    progress = {
        time: state.progress[LABEL]
        for time, state in states.items()
        if time > 7.1 and state.counts[LABEL] == 3
    }
    assert all(-0.02 < later - earlier < 0.1 for earlier, later in pairwise(progress.values()))
    assert min(progress.values()) < 0.05 < 0.9 < max(progress.values())
    assert [share for time, share in progress.items() if 8.2 < time < 11] == pytest.approx(
        [0.5] * 83, abs=0.03
    )


def test_a_repetition_given_up_ends_with_an_unchanged_count():
    script = repetitions(3), repetitions(1, depth=0.55), repetitions(1)
    ended = ends(watch(exercise(*script).frames())[0])
    assert [event.count for event in ended] == [1, 2, 3, 3, 4]
    assert ended[3].range == pytest.approx(0.55, abs=0.1)


def test_the_count_stays_through_a_breather_and_clears_after_a_pause():
    _, states = watch(exercise(repetitions(3), rest(8)).frames())
    assert (states[10].counts, states[14].counts) == ({LABEL: 3}, {LABEL: 0})


@pytest.mark.parametrize(
    ("reason", "later"), [("stopped", []), ("left", np.arange(8, 11, 0.1)), ("silent", [30])]
)
def test_an_open_repetition_ends_with_its_reason(reason, later):
    frames = list(exercise(repetitions(4)).between(0, 7.99).frames())
    frames += [replace(frames[0], time=time, points=frames[0].points[:0], ids=()) for time in later]
    last = ends(watch(frames)[0])[-1]
    assert (last.reason, last.count) == (reason, 3)


def test_arrays_of_several_people_are_counted_apart():
    both = side_by_side(exercise(repetitions(4, seconds=3)), exercise(rest(2), repetitions(10, RAISE, 1)))
    counter = streamsig.RepetitionCounter("kinect20")
    for step, (time, points) in enumerate(zip(both.times, both.points, strict=True)):
        counter.push(points[:: (-1) ** step], time)
    assert [person.counts[LABEL] for person in counter.state().people] == [4, 10]


def test_bad_input_is_refused():
    with pytest.raises(StreamsigError, match="Name the joints"):
        streamsig.RepetitionCounter().push(np.ones((20, 3)), 0)
    with pytest.raises(StreamsigError, match="time"):
        streamsig.RepetitionCounter("kinect20").push(np.ones((20, 3)), np.nan)
