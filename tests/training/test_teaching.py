"""What goes wrong with taught gestures in the field, on the synthetic performer."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from streamsig.capture.files import read_recording
from streamsig.capture.performer import Cue, perform, take
from streamsig.capture.writing import write_recording
from streamsig.pose.layouts import get_layout
from streamsig.recognition.model_file import load
from streamsig.training.config import Config
from streamsig.training.preparation import prepare
from streamsig.training.task import RunOptions
from streamsig.training.train import train
from tests.commands import run
from tests.streams import events, labels, takes


def spaced(*cues, seed=7):
    return perform([line for cue in cues for line in (2.0, cue)] + [2.0], seed)


def phrase(label, script, seed):
    return replace(perform(script, seed), label=label, spans=None, subject=None)


def folder_of(path, recordings):
    for index, recording in enumerate(recordings):
        (path / recording.label).mkdir(parents=True, exist_ok=True)
        write_recording(path / recording.label / f"{index}.csv", recording.frames())
    return path


def circle(seed, turn=1):
    """The right hand rises, draws a circle before the chest, and sinks."""
    rng, still = np.random.default_rng(seed), perform([6.0], seed)
    share = np.interp(still.times, np.array([1, 1.5, 3, 3.5]) * rng.uniform(0.9, 1.1), [0, 1, 2, 3])
    angle, raised = 2 * np.pi * (share - 1).clip(0, 1), np.minimum(share, 3 - share).clip(0, 1)
    path = rng.uniform(0.17, 0.21) * np.column_stack([turn * np.sin(angle), 1 - np.cos(angle), 0 * angle])
    path += raised[:, None] * (0, 0.3, -0.3)
    for joint, part in [("right_elbow", 0.4), ("right_wrist", 1), ("right_hand", 1.1)]:
        still.points[:, 0, still.layout.index(joint)] += part * path
    return replace(still, label="circle", spans=None, subject=None)


def with_guessed_depth(recording, seed):
    """Depth as a network guesses it from one picture: far too deep, and drifting."""
    points = recording.points.copy()
    drift = np.sin(recording.times[:, None] * np.random.default_rng(seed).uniform(1, 4, points.shape[2]))
    points[..., 2] = 3 * (points[..., 2] - points[:, :, :1, 2]) + 0.15 * drift[:, None]
    return replace(recording, points=points)


@pytest.mark.parametrize("seated", [False, True])
def test_other_people_who_keep_still_raise_nothing_after_takes_that_end_in_standing(seated):
    model = train([phrase("kick", ["kick", 1.5], seed) for seed in range(3)] + takes(["stand_up"]), Config())
    assert not any(labels(model, perform([60.0], seed, fps=15, seated=seated)) for seed in range(10, 14))


def test_guessed_depth_is_left_out_and_measured_depth_is_kept():
    taught = takes(["swipe_left", "wave", "punch"])
    assert prepare(taught, Config(), RunOptions()).body.dims == 3
    model = train([with_guessed_depth(clip, seed) for seed, clip in enumerate(taught)], Config())
    assert model.variants[0].body.dims == 2
    script = ["wave", "punch", "swipe_left"]
    assert labels(model, with_guessed_depth(spaced(*script), 20)) == script


@pytest.mark.parametrize("longer", [["punch", "kick"], ["punch", "punch"]], ids=str)
def test_a_gesture_and_one_that_begins_with_it_are_each_found(longer):
    model = train(takes(["punch"]) + [phrase("longer", longer, seed) for seed in range(3)], Config())
    for seed in (7, 8, 9):
        stream = perform([2.0, "punch", 3.0, *longer, 3.0, "punch", 2.0], seed)
        starts = events(model, stream)[::2]
        assert [event.label for event in starts] == ["punch", "longer", "punch"]
        assert starts[0].time < stream.spans[0].end + 0.6


def test_a_circle_the_other_way_round_is_not_the_circle():
    model = train([circle(seed) for seed in range(3)], Config())
    assert [labels(model, circle(seed)) for seed in (7, 8)] == [["circle"]] * 2
    assert [labels(model, circle(seed, turn=-1)) for seed in (7, 8)] == [[]] * 2


def test_a_gesture_that_nothing_resembles_is_announced_before_most_of_it_is_over():
    model, stream = train(takes(["kick", "wave"]), Config()), spaced(*["kick"] * 5)
    starts = events(model, stream)[::2]
    shares = [
        (e.time - span.start) / (span.end - span.start) for e, span in zip(starts, stream.spans, strict=True)
    ]
    assert np.median(shares) < 0.58


def test_a_label_is_one_sided_until_it_is_marked_as_good_with_either_hand(tmp_path):
    folder, model = (
        folder_of(tmp_path / "set", takes(["punch", "clap", "swipe_left"])),
        tmp_path / "model.ssm",
    )
    other_hand = spaced(
        Cue("punch", side="left"), Cue("swipe_left", side="left"), Cue("swipe_right", side="left")
    )
    assert "one side only: punch, swipe_left." in run("train", folder, "-o", model).out
    assert labels(load(model), other_hand) == []

    (folder / "labels.toml").write_text("punch.either_hand = true\n[swipe_left]\neither_hand = true\n")
    said = run("train", folder, "-o", model).out
    assert "one side" not in said
    assert "punch (3)" in said
    assert load(model).config["labels"]["punch"]["either_hand"]
    assert labels(load(model), other_hand) == ["punch", "swipe_left"]
    assert labels(load(model), spaced("punch", "swipe_left")) == ["punch", "swipe_left"]


def test_a_label_s_own_sensitivity_moves_that_label_alone():
    stream = spaced(*["punch", "kick"] * 6)
    size = np.linspace(0.9, 0.3, len(stream.times))[:, None, None, None]
    fading = replace(stream, points=stream.points[:1] + size * (stream.points - stream.points[:1]))
    shy, keen = (
        labels(
            train(takes(["punch", "kick"]), Config().changed(labels={"punch": {"sensitivity": value}})),
            fading,
        )
        for value in (0, 1)
    )
    assert shy.count("punch") < keen.count("punch")
    assert shy.count("kick") == keen.count("kick")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[pnch]\neither_hand = true", "'punch'"),
        ("[punch]\neither_hnd = true", "either_hand"),
        ("[punch", "TOML"),
    ],
)
def test_a_mistake_in_the_settings_of_labels_is_named(tmp_path, text, cause):
    (folder_of(tmp_path, takes(["punch"], 1)) / "labels.toml").write_text(text)
    refusal = run("train", tmp_path, "-o", tmp_path / "model.ssm")
    assert (refusal.status, "labels.toml" in refusal.err, cause in refusal.err) == (2, True, True)


def test_one_corrected_recording_leaves_the_other_labels_as_they_were():
    taught, stream = (
        takes(["wave", "punch", "kick"]),
        spaced("wave", "punch", "hands_up", "swipe_left", "kick"),
    )
    before = events(train(taught, Config()), stream)[::2]
    after = events(train([*taught, spaced("kick", "kick", seed=4)], Config()), stream)[::2]
    assert [e.label for e in before] == [e.label for e in after] == ["wave", "punch", "kick"]
    assert [e.time for e in after] == pytest.approx([e.time for e in before], abs=0.3)


def test_spans_that_touch_are_found_one_by_one_and_written_without_overlap(tmp_path):
    stream = perform([2.0, *["punch"] * 7, 2.0, *["kick"] * 7, 2.0], 0)
    (tmp_path / "set").mkdir()
    write_recording(video := tmp_path / "set" / "video.csv", stream.frames())
    rows = "".join(f"{span.start},{span.end + 1 / 30},{span.label}\n" for span in stream.spans)
    video.with_name("video.labels.csv").write_text(f"start,end,label\n{rows}")
    assert run("train", video.parent, "-o", model := tmp_path / "model.ssm").status == 0
    assert run("detect", video, "--model", model, "--write-labels", "csv", "--force").status == 0
    found = read_recording(video).spans
    assert [span.label for span in found] == [span.label for span in stream.spans]
    assert all(first.end <= second.start for first, second in pairwise(found))
    for span, truth in zip(found, stream.spans, strict=True):
        assert (span.start, span.end) == pytest.approx((truth.start, truth.end), abs=0.3)


def test_train_and_evaluate_say_what_will_happen_live(tmp_path):
    twins = [replace(take("punch", seed), label="jab", subject=None) for seed in range(3, 6)]
    folder = folder_of(tmp_path / "set", takes(["punch", "kick"]) + twins)
    (trained,) = run("train", folder, "-o", tmp_path / "model.ssm", "--json").messages
    (scored,) = run("evaluate", folder, "--config", "default", "--folds", 2, "--json").messages
    for live in (trained["live"], scored["live"]):
        assert live["kick"]["found"] > 0.8
        assert not live["kick"]["confused_with"]
        assert live["punch"]["found"] + live["jab"]["found"] < 1.5
        assert all(0 <= label["false_per_hour"] < 30 for label in live.values())
    assert "Record more takes of jab, punch" in run("train", folder, "-o", tmp_path / "model.ssm").out


def test_one_take_without_legs_or_depth_strips_nothing(caplog):
    taught = takes(["wave", "kick"])
    upper = get_layout(taught[0].layout.joints[:12])
    whole = prepare(taught, Config(), RunOptions()).body
    for poorer in (taught[0].with_joints(upper, 3), replace(taught[0], points=taught[0].points[..., :2])):
        body = prepare([poorer, *taught[1:]], Config(), RunOptions()).body
        assert (body.joints, body.dims) == (whole.joints, 3)
    assert "without a z axis, such as 'wave_0'" in caplog.text


def test_a_label_that_has_no_depth_makes_the_model_flat_and_says_so(caplog):
    flat = [replace(clip, points=clip.points[..., :2]) for clip in takes(["clap"], 1)]
    assert prepare(takes(["wave"]) + flat, Config(), RunOptions()).body.dims == 2
    assert "no z axis, such as 'clap_0'" in caplog.text


def test_squats_are_counted_whatever_the_arms_do():
    model = train([take("squat", seed) for seed in (20, 21, 22)], seed=2)  # the arms move most in these
    for person in range(50, 54):
        assert events(model, perform([1.0, *["squat", 0.3] * 6, 1.0], person))[-1].count == 6
