"""The starter models on the synthetic performer. tests/test_accuracy.py has them on real people."""

from dataclasses import replace

import numpy as np
import pytest

import streamsig
from benchmarks.starter import upper_body
from benchmarks.starter_data import hands, scenes
from streamsig import StreamsigError
from streamsig.capture.performer import Cue, perform
from streamsig.capture.writing import write_recording
from streamsig.recognition.model_file import HANDS_STARTER, STARTER
from tests.commands import run
from tests.streams import events, labels

ACTIONS = {"wave", "clap", "punch", "kick", "sit_down", "stand_up", "squat", "jumping_jack"}
GESTURES = [*hands.SHAPES, "swipe_left", "swipe_right"]


def script(names, side="right"):
    return [cue for name in names for cue in (2.0, Cue(name, side=side))] + [2.0]


def test_they_are_small_and_know_their_labels():
    assert max(STARTER.stat().st_size, HANDS_STARTER.stat().st_size) <= 3_500_000
    for track, known in [("body", ACTIONS), ("hands", {*GESTURES}), ("body+hands", {*ACTIONS, *GESTURES})]:
        model = streamsig.load(track=track)
        assert (model.track, set(model.labels)) == (track, known)
    assert streamsig.load().track == "body"
    with pytest.raises(StreamsigError, match="not 'feet'"):
        streamsig.load(track="feet")


@pytest.mark.parametrize("seated", [False, True])
def test_a_wave_or_a_clap_is_announced_within_nine_tenths_of_a_second(seated):
    model, delays = streamsig.load(), []
    for seed in range(100, 112):
        stream = perform(script(["clap", "wave"]), seed, seated=seated)
        starts = events(model, upper_body(stream) if seated else stream)[::2]
        assert [start.label for start in starts] == ["clap", "wave"]
        delays.append([start.time - span.start for start, span in zip(starts, stream.spans, strict=True)])
    assert np.median(delays, axis=0).max() <= 0.9


@pytest.mark.parametrize("label", ["wave", "clap"])
def test_what_is_kept_up_is_one_event(label):
    for seed in range(3):
        assert labels(streamsig.load(), perform([1.0, Cue(label, 15), 1.0], seed)) == [label]


@pytest.mark.parametrize("label", ["squat", "jumping_jack"])
@pytest.mark.parametrize("pause", [0, 1])
def test_exercises_are_counted(label, pause):
    for seed in range(3):
        sets = streamsig.count(perform([1.5, *[label, pause] * 6, 1.5], seed), streamsig.load())
        assert [(found.label, found.count) for found in sets] == [(label, 6)]


def test_actions_of_the_legs_need_them_in_view():
    stream = upper_body(perform(script(["kick", "squat", "sit_down", "stand_up"]), 0))
    assert not {"kick", "squat", "sit_down", "stand_up"} & {*labels(streamsig.load(), stream)}


@pytest.mark.parametrize("side", ["left", "right"])
def test_either_hand_makes_each_gesture(side):
    for seed in range(100, 103):
        starts = events(streamsig.load(track="hands"), perform(script(GESTURES, side), seed, track="hands"))[
            ::2
        ]
        assert [(start.label, start.part) for start in starts] == [
            (name, f"{side}_hand") for name in GESTURES
        ]


@pytest.mark.parametrize("side", ["left", "right"])
def test_a_hand_that_comes_rests_fidgets_and_goes_gives_no_event(side):
    enter, fidget, leave = (Cue(cue, side=side) for cue in ("enter", "fidget", "leave"))
    for seed in range(100, 104):
        stream = perform([enter, 3.0, fidget, leave, 1.0, enter, leave], seed, track="hands")
        assert labels(streamsig.load(track="hands"), stream) == []


def test_a_shape_that_is_held_is_one_event_however_still():
    stream = perform([Cue("victory", 10), 1.0], track="hands")
    frozen = replace(stream, points=stream.points[[60] * len(stream.times)])
    assert [labels(streamsig.load(track="hands"), each) for each in (stream, frozen)] == [["victory"]] * 2


@pytest.mark.parametrize(("track", "names"), [("hands", ["victory"]), ("body+hands", ["kick", "victory"])])
def test_track_chooses_the_starter(tmp_path, track, names):
    path = tmp_path / "take.csv"
    write_recording(path, perform(script(names), track=track).frames())
    detected = run("detect", path, "--track", track, "--json").messages
    assert [message["label"] for message in detected[::2]] == names
    live = streamsig.recognize(path, track=track, speed=np.inf)
    assert [event.label for event in live if event.type == "start"] == names


def test_hands_without_track_are_told_the_option(tmp_path):
    write_recording(path := tmp_path / "take.csv", perform(["victory"], track="hands").frames())
    assert "--track hands" in run("predict", path).err
    assert run("predict", path, "--track", "hands", "--json").messages[0]["label"] == "victory"


def test_the_scenes_that_they_learn_from_have_every_label(data):
    for source, known in [(scenes, ACTIONS), (hands, {*GESTURES})]:
        assert {span.label for seed in range(60) for span in source.scene(seed).spans} - {""} == known
