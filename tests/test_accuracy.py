"""The cheaper accuracy floors, on real recordings. `python -m benchmarks.accuracy` measures them all."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

import streamsig
from benchmarks import hands, starter, taught_counts, webcam
from benchmarks.recordings import shrec2021, talking
from streamsig.capture.performer import Cue, perform
from streamsig.evaluation.metrics import event_scores
from streamsig.evaluation.protocols import get_protocol
from streamsig.evaluation.scoring import cross_validate
from streamsig.training.config import Config
from streamsig.training.datasets import load_dataset
from streamsig.training.train import train
from tests.commands import run
from tests.streams import labels


def evaluated(dataset, protocol):
    return cross_validate(dataset, get_protocol(dataset, protocol), Config().for_people(None, dataset.people))


def test_a_model_of_odd_people_finds_the_even_people_s_actions_early(data, tmp_path):
    for path in (data / "precog/CSV").glob("Seq*.csv"):
        folder = tmp_path / ("odd" if int(path.stem.split("_")[1]) % 2 else "even")
        folder.mkdir(exist_ok=True)
        shutil.copy(path, folder)
    assert run("train", tmp_path / "odd", "-o", tmp_path / "fight.ssm").status == 0
    (summary,) = run("evaluate", tmp_path / "even", "--model", tmp_path / "fight.ssm", "--json").messages
    assert summary["events"]["f1"] >= 0.87
    assert summary["events"]["median_delay"] <= 0.3 + 1e-6


@pytest.mark.parametrize(("name", "floor"), [("msr_action3d", 0.92), ("utkinect", 0.965)])
def test_clips_of_other_people_are_told_apart(data, name, floor):
    assert evaluated(load_dataset(data / name), "cross-subject").clip_scores().accuracy >= floor


def test_three_takes_teach_twelve_gestures(data):
    dataset = load_dataset(data / "msrc12")
    one_person = replace(dataset, recordings=tuple(r for r in dataset.recordings if r.subject == "1"))
    assert evaluated(one_person, "teaching").event_scores().f1 >= 0.88


def test_three_takes_teach_at_a_webcam_and_talking_raises_next_to_nothing(data):
    trained = [(train(fold.train, Config()), fold) for fold in webcam.folds()]
    assert {model.variants[0].body.dims for model, _ in trained} == {2}
    scores = event_scores([outcome for model, fold in trained for outcome in webcam.outcomes(model, fold)])
    assert scores.f1 >= 0.91
    assert scores.median_delay <= 0
    assert np.mean([webcam.events_a_minute(model, talking()) for model, _ in trained]) <= 0.08


def test_untaught_gestures_seldom_fire_whichever_half_is_taught(data):
    dataset = load_dataset(data / "msrc12")
    two_people = replace(dataset, recordings=tuple(r for r in dataset.recordings if r.subject in ("3", "5")))
    evaluation = evaluated(two_people, "untaught")
    assert evaluation.event_scores().f1 >= 0.93
    assert evaluation.untaught_share() <= 0.15


def test_three_takes_teach_hand_gestures_at_a_webcam(data):
    fold = next(
        fold for fold in hands.webcam_folds() if fold.name == "A3"
    )  # all its takes follow the prompts
    assert event_scores(webcam.outcomes(train(fold.train), fold)).f1 >= 0.9


def test_hand_gestures_are_found_among_other_movement_of_the_hand(data):
    streams = shrec2021()
    found, false = hands.shrec_rates(train(streams[0::3] + streams[1::3]), streams[2::3])
    assert found >= 0.88
    assert false <= 0.10


def test_one_take_of_an_exercise_counts_it_at_any_tempo(data):
    means = {
        kind: np.mean(values)
        for kind, values in taught_counts.measures(taught_counts.taught("5"), "5").items()
    }
    assert min(means[kind] for kind in (*taught_counts.SPEEDS, "with holds")) >= 0.8
    assert means["progress: mean error"] <= 0.12


def test_other_people_s_gestures_are_announced_at_their_instants(data):
    assert evaluated(load_dataset(data / "msrc12"), "streams").event_scores().f1 >= 0.72


def test_the_starter_is_quiet_on_idle_people_and_sees_a_swinging_hand(data):
    model = streamsig.load()
    assert not any(starter.events(model, starter.dump(name)) for name in starter.IDLE_DUMPS)
    swing = starter.dump("hqc408/HANDSWING.txt")
    for recording in (swing, starter.upper_body(swing)):
        assert {event.label for event in starter.events(model, recording)} == {"wave"}


def test_the_starter_recognizes_videos(data):
    pytest.importorskip("cv2", reason="OpenCV needs libGL", exc_type=ImportError)
    model = streamsig.load()
    for name, label, clip in starter.kth_clips():
        if label:
            assert starter.share(model, clip, label) > 0.5, name
        else:
            assert not {event.label for event in starter.events(model, clip)} & set(starter.KTH.values())
    assert starter.florence_right(model)[0] >= 16


@pytest.mark.parametrize("side", ["left", "right"])
def test_the_starter_knows_either_side(side):
    actions = ["wave", "punch", "kick"]
    for seed in range(4):
        stream = perform([cue for label in actions for cue in (1.5, Cue(label, side=side))] + [1.5], seed)
        assert labels(streamsig.load(), stream) == actions
