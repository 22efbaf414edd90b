"""Counts, range and progress of a taught model."""

from pathlib import Path

import numpy as np
import pytest
from scipy.signal import find_peaks

import streamsig
from streamsig.capture.performer import Cue, perform
from streamsig.pose.recording import Recording
from streamsig.training.config import Config
from streamsig.training.train import train
from tests.figures import KINECT, STANDING
from tests.streams import events

FPS = 30
REST = np.zeros(FPS)


def squats(*depths, seed=7):
    """Someone who squats this deep at each frame; 1 is a whole squat."""
    rng, depth = np.random.default_rng(seed), np.concatenate(depths)[:, None]
    points = np.repeat(STANDING[None], len(depth), axis=0) * rng.uniform(0.95, 1.05, 3)
    for index, joint in enumerate(KINECT.joints):
        part = joint.rpartition("_")[2]
        shift = {"knee": (0, -0.08, -0.2), "ankle": 0, "foot": 0, "elbow": (0, -0.2, -0.25)}.get(
            part, (0, -0.4, 0.1)
        )
        points[:, index] += depth * ((0, 0.05, -0.5) if part in ("wrist", "hand") else shift)
    points += rng.normal(0, 0.004, points.shape)
    return Recording("squats", KINECT, np.arange(len(depth)) / FPS, points[:, None], label="squat")


def squat(seconds=2.0, depth=1.0, at_the_bottom=()):
    down = depth * np.sin(np.linspace(0, np.pi / 2, round(seconds * FPS / 2))) ** 2
    return np.concatenate([down, at_the_bottom, down[::-1]])


@pytest.fixture(scope="module")
def model():
    return train(
        [squats(REST, squat(seconds), REST, seed=seed) for seed, seconds in enumerate([1.8, 2, 2.3])],
        Config(),
    )


def ends(model, *depths):
    return events(model, squats(REST, *depths, REST))[1::2]


def states(model, recording):
    recognizer = streamsig.Recognizer(model)
    for frame in recording.frames():
        recognizer.push_frame(frame)
        yield recognizer.state().people[0]


BOUNCE = 1 - 0.2 * np.sin(np.linspace(0, np.pi, 15)) ** 2
REPETITIONS = {
    "usual": squat(),
    "half a second": squat(0.5),
    "ten seconds": squat(10),
    "held": squat(at_the_bottom=np.ones(3 * FPS)),
    "bounced": squat(at_the_bottom=BOUNCE),
}


@pytest.mark.parametrize("kind", REPETITIONS)
def test_repetitions_are_counted_exactly(model, kind):
    assert [end.count for end in ends(model, *[REPETITIONS[kind]] * 6)] == [1, 2, 3, 4, 5, 6]


def test_a_repetition_that_is_given_up_halfway_is_not_counted(model):
    half = squat(1.4, depth=0.5)
    counts = [end.count for end in ends(model, squat(), half, squat(), half, half, squat())]
    assert (counts[-1], set(counts)) == (3, {1, 2, 3})


def test_the_range_is_the_share_of_what_was_taught(model):
    found = ends(model, *(squat(depth=depth) for depth in (1, 0.8, 1.15)))
    assert [end.range for end in found] == pytest.approx([1, 0.8, 1.15], abs=0.08)


def test_a_pause_ends_the_set(model):
    script = [squat(), squat(), np.zeros(10 * FPS), squat()]
    assert [end.count for end in ends(model, *script)] == [1, 2, 1]
    counts = [state.counts["squat"] for state in states(model, squats(REST, *script, REST))]
    assert [count for count, before in zip(counts[1:], counts, strict=False) if count != before] == [
        1,
        2,
        0,
        1,
    ]


def test_progress_rises_smoothly_and_stands_still_in_a_hold(model):
    progress = np.array(
        [s.progress["squat"] for s in states(model, squats(REST, REPETITIONS["held"], REST, REST))]
    )
    assert progress[:FPS].max() < 0.1
    assert progress[-1] < 0.1
    hold, rise = progress[round(2.3 * FPS) : 5 * FPS], progress[FPS : progress.argmax() + 1]
    assert hold == pytest.approx(0.5, abs=0.12)
    assert np.ptp(hold) < 0.12
    assert rise[-1] > 0.9
    assert -0.05 < np.diff(rise).min() <= np.diff(rise).max() < 0.2


@pytest.mark.parametrize("label", ["wave", "clap"])
@pytest.mark.parametrize("seed", [5, 6])
def test_the_cycles_of_one_long_event_are_counted_as_they_go(performer_model, label, seed):
    stream = perform([1.0, Cue(label, seconds=6), 1.5], seed)
    inwards = len(find_peaks(-stream.points[:, 0, stream.layout.index("right_wrist"), 0], prominence=0.12)[0])
    _, end = events(performer_model, stream)
    assert end.count in ((inwards,) if label == "clap" else (inwards, inwards + 1))  # a wave ends outwards
    assert set(range(3, inwards + 1)) <= {state.counts[label] for state in states(performer_model, stream)}


def test_an_older_model_counts_its_events():
    stream = perform([1.0, *["punch", 1.0] * 3], 7)
    older = streamsig.load(Path(__file__).parent / "golden/fused-2.ssm")
    assert [(end.count, end.range) for end in events(older, stream)[1::2]] == [
        (1, 1),
        (2, 1),
        (3, 1),
    ]
