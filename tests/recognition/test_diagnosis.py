"""Input that can never give an event is named for what it is, and sound input is left in peace."""

from dataclasses import replace

import msgspec
import numpy as np
import pytest

import streamsig
from streamsig.capture.performer import perform
from streamsig.capture.writing import write_recording
from streamsig.pose.frame import MAX_PEOPLE, Frame
from streamsig.pose.observer import Observer
from streamsig.recognition.diagnosis import Diagnosis
from tests.commands import run
from tests.figures import KINECT, STANDING
from tests.streams import hidden

FPS = 30
ROUTINE = perform([1.0, "wave", 1.0], 7)
FRAMES = list(ROUTINE.frames())[: 3 * FPS]
Y_DOWN = (-1, -1, 1)


@pytest.fixture(scope="module")
def model():
    return streamsig.load()


def faults(model, frames):
    recognizer = streamsig.Recognizer(model, frames[0].layout)
    for frame in frames:
        recognizer.push(frame.points, frame.time)
    return set(recognizer.diagnosis.faults)


def moved(frames, change):
    return [replace(frame, points=change(frame.points)) for frame in frames]


@pytest.mark.parametrize(
    ("clock", "fault", "words"),
    [
        (lambda time: 0, "stalled", "does not move"),
        (lambda time: -time, "stalled", "does not move"),
        (lambda time: np.float32(1.8e9 + time), "stalled", "does not move"),
        (int, "stalled", "with fractions"),
        (lambda time: 1000 * time, "sparse", "Is time in seconds"),
        (lambda time: 1e9 * time, "sparse", "Is time in seconds"),
        (lambda time: round(FPS * time), "sparse", "Is time in seconds"),
    ],
)
def test_a_useless_clock_is_named_once_within_three_seconds(model, caplog, clock, fault, words):
    assert faults(model, [replace(frame, time=clock(frame.time)) for frame in FRAMES]) == {fault}
    (warning,) = caplog.messages
    assert words in warning


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        (lambda points: points * Y_DOWN, "upside_down"),
        (lambda points: (points * Y_DOWN)[..., :2] * 300 + 500, "upside_down"),
        (lambda points: points[..., [0, 2, 1]] * (1, -1, 1), "z_up"),
    ],
)
def test_other_axes_are_named_once_within_three_seconds(model, caplog, change, fault):
    assert faults(model, moved(FRAMES, change)) == {fault}
    (warning,) = caplog.messages
    assert "--axes" in warning


def test_head_and_shoulders_are_enough_to_tell_which_way_is_up(model):
    seated = list(hidden(ROUTINE, "pelvis", "spine", "hip", "knee", "ankle", "foot").frames())
    assert faults(model, seated) == set()
    assert faults(model, moved(seated, lambda points: points * Y_DOWN)) == {"upside_down"}


def test_depth_that_tilts_people_towards_the_camera_is_no_fault_and_hides_none(model):
    tilted = moved(FRAMES, lambda points: points - points[..., 1:2] * (0, 0, 3))
    assert faults(model, tilted) == set()
    assert faults(model, moved(tilted, lambda points: points * Y_DOWN)) == {"upside_down"}


def test_a_handstand_after_standing_and_a_repeated_time_are_no_fault(model, caplog):
    handstand = [replace(frame, time=frame.time + 3, points=frame.points * Y_DOWN) for frame in FRAMES]
    assert faults(model, [frame for frame in FRAMES + handstand for _ in range(2)]) == set()
    assert not caplog.text


def test_a_sender_that_restarts_with_y_down_is_noticed(model):
    assert faults(model, FRAMES + moved(FRAMES, lambda points: points * Y_DOWN)) == {"upside_down"}


def test_a_model_that_was_taught_upside_down_expects_it(model):
    body, observer = model.variants[0].body, Observer()
    diagnosis = Diagnosis(msgspec.structs.replace(body, rest=-body.rest))
    for frame in moved(FRAMES, lambda points: points * Y_DOWN):
        diagnosis.check("stream", frame, observer.observe(frame))
    assert not diagnosis.faults


def test_people_beyond_the_limit_do_not_vanish_without_a_word(tmp_path):
    crowd = STANDING + np.arange(MAX_PEOPLE + 1)[:, None, None] * (1, 0, 0)
    write_recording(path := tmp_path / "crowd.csv", [Frame(0.0, KINECT, crowd, ids=tuple(range(len(crowd))))])
    assert f"more than {MAX_PEOPLE} people" in run("detect", path).err
