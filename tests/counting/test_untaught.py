"""Counting with no model. Offline and live counting must both get these right."""

from dataclasses import replace

import numpy as np
import pytest

import streamsig
from benchmarks.counting import errors, exercise_videos, live, offline
from benchmarks.recordings import talking, uiprmd
from streamsig.capture.performer import Cue, perform
from streamsig.pose.layouts import LAYOUTS, get_layout
from tests.exercises import LIFT, RAISE, SQUAT, exercise, repetitions, rest, side_by_side

pytestmark = pytest.mark.filterwarnings("error")
CASES = {
    "plain": ([repetitions(7)], [7]),
    "two": ([repetitions(2)], [2]),
    "once is no repetition": ([rest(3), repetitions(1), rest(3)], []),
    "half a second": ([repetitions(12, seconds=0.5)], [12]),
    "ten seconds": ([repetitions(4, seconds=10)], [4]),
    "tiring": ([repetitions(1, seconds=1 + n / 3, depth=1 - n / 40) for n in range(9)], [9]),
    "holds": ([repetitions(5, hold=3)], [5]),
    "long holds": ([repetitions(4, hold=8)], [4]),
    "one hold": ([repetitions(2), repetitions(1, hold=3), repetitions(2)], [5]),
    "first and last held": ([repetitions(1, hold=3), repetitions(3), repetitions(1, hold=3)], [5]),
    "bounces": ([repetitions(6, bounce=0.25)], [6]),
    "one bounce": ([repetitions(2), repetitions(1, bounce=0.25), repetitions(2)], [5]),
    "given up": ([repetitions(3), repetitions(1, depth=0.5), repetitions(3)], [6]),
    "given up last": ([repetitions(4), repetitions(1, depth=0.5)], [4]),
    "breathers": ([repetitions(1), rest(2)] * 4, [4]),
    "pause": ([repetitions(4), rest(8), repetitions(6)], [4, 6]),
}


@pytest.fixture(params=[offline, live])
def counter(request):
    return request.param


@pytest.mark.parametrize("posture", [SQUAT, RAISE], ids=["squat", "raise"])
@pytest.mark.parametrize("case", CASES)
def test_the_count_is_exact(counter, case, posture):
    parts, expected = CASES[case]
    parts = [[(seconds, posture, share) for seconds, _, share in part] for part in parts]
    assert counter(exercise(*parts)) == expected


def test_a_clip_of_one_large_movement_is_a_set_of_one():
    assert offline(exercise(repetitions(1, seconds=3))) == [1]


def test_a_change_of_exercise_begins_a_new_set(counter):
    assert counter(exercise(repetitions(4), repetitions(6, RAISE), repetitions(5, LIFT))) == [4, 6, 5]


def test_a_long_set_stays_one(counter):
    assert counter(exercise(repetitions(100, seconds=1.5))) == [100]


def test_standing_and_single_actions_are_not_counted(counter):
    assert counter(exercise(rest(90))) == []
    assert counter(exercise(rest(5), jitter=0)) == []
    assert counter(perform([1.0, "kick", 2.0, "sit_down", 3.0, "stand_up", 6.0, "punch", 6.0])) == []


def test_claps_are_counted(counter):
    assert counter(perform([1.0, Cue("clap", seconds=6), 1.0]))[0] >= 10


@pytest.mark.parametrize("fps", [10, 60])
def test_rate_unit_place_and_clock_do_not_matter(counter, fps):
    recording = exercise(repetitions(5), fps=fps)
    assert counter(
        replace(recording, points=recording.points * 1000 + 500, times=recording.times + 1.8e9)
    ) == [5]


def test_flat_and_partial_bodies_and_unknown_skeletons_are_counted(counter):
    recording = exercise(repetitions(5, RAISE))
    waist_up = recording.points.copy()
    waist_up[:, :, 12:] = np.nan
    markers = get_layout([f"marker{number}" for number in range(20)])
    assert counter(replace(recording, points=recording.points[..., :2])) == [5]
    assert counter(replace(recording, points=waist_up)) == [5]
    assert counter(replace(recording, layout=markers)) == [5]


def test_lost_joints_lost_frames_and_swapped_sides_change_nothing(counter):
    recording = exercise(repetitions(6, LIFT))
    points = recording.points
    points[70:75, :, 17:] = np.nan
    points[150:160] = np.nan
    points[200:230] = points[200:230][:, :, list(recording.layout.mirrored)]
    assert counter(recording) == [6]


def test_a_phantom_without_a_trunk_is_not_counted(counter):
    recording = exercise(repetitions(5, RAISE, 0.6))
    points = recording.points
    points[:, :, 12:16] += points[:, :, [4]] - points[:, :, [12]]
    points[:, :, 16:20] += points[:, :, [8]] - points[:, :, [16]]
    assert counter(recording) == []


def test_leaving_ends_the_set(counter):
    recording = exercise(repetitions(3), rest(3.5), repetitions(4))
    recording.points[(recording.times > 7.3) & (recording.times < 10.2)] = np.nan
    assert counter(recording) == [3, 4]


@pytest.mark.parametrize("frames", [1, 2, 30])
@pytest.mark.parametrize("layout", [*LAYOUTS, ("dot",)])
def test_a_few_frames_of_any_layout_give_nothing(counter, layout, frames):
    layout = get_layout(layout)
    points = np.broadcast_to(
        np.random.default_rng(0).normal(size=(len(layout), 3)), (frames, 1, len(layout), 3)
    )
    assert counter(replace(exercise(), layout=layout, times=np.arange(frames) / 30, points=points)) == []


def test_bounds_tempo_and_range_are_those_performed():
    (found,) = streamsig.count(exercise(repetitions(3), repetitions(1, depth=0.75), repetitions(1)))
    assert [it.start for it in found.repetitions] == pytest.approx([1.2, 3.2, 5.2, 7.2, 9.2], abs=0.2)
    assert [it.end for it in found.repetitions] == pytest.approx([2.8, 4.8, 6.8, 8.8, 10.8], abs=0.2)
    assert [it.range for it in found.repetitions] == pytest.approx([1, 1, 1, 0.75, 1], abs=0.1)
    assert (found.label, found.tempo) == (None, pytest.approx(2, abs=0.1))


def test_each_person_has_their_own_sets():
    both = side_by_side(exercise(repetitions(4, seconds=3)), exercise(rest(2), repetitions(10, RAISE, 1)))
    assert [(found.person, found.count) for found in streamsig.count(both)] == [(0, 4), (1, 10)]


def test_real_exercise_videos(data):
    error, within_one = errors(offline, [*exercise_videos()[0], *exercise_videos()[1]]).mean(axis=0)
    assert error <= 0.20
    assert within_one >= 0.72


def test_real_talk_has_no_set_of_three(data):
    assert sum(number >= 3 for clip in talking() for number in offline(clip)) <= 1


def test_real_rehabilitation_exercises(data, counter):
    recordings = [it for it in uiprmd() if it.subject == "5" and it.tags["form"] == "correct"]
    assert np.mean([abs(sum(counter(it)) - 10) <= 1 for it in recordings]) >= 0.9
