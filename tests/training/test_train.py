from dataclasses import replace

import numpy as np
import pytest
from msgspec.structs import replace as with_fields

import streamsig
from streamsig import StreamsigError
from streamsig.capture.performer import Cue, perform, take
from streamsig.pose.layouts import get_layout
from streamsig.pose.recording import Recording
from streamsig.training.advice import advice
from streamsig.training.config import Config
from streamsig.training.preparation import prepare
from streamsig.training.task import RunOptions
from streamsig.training.train import train, train_clips
from tests.streams import events, hidden, labels, takes

QUICK = Config().changed(rehearsal={"effort": 0.5})


def faster(recording, factor):
    return replace(recording, times=recording.times / factor)


def test_one_take_of_each_label_trains_and_says_how_to_improve():
    model = train(takes(["wave", "kick"], 1), QUICK)
    assert labels(model, perform([1.0, "kick", 1.5, "wave", 1.0], 0)) == ["kick", "wave"]
    assert "fewer than 3 takes of kick, wave" in " ".join(advice(model))


def test_a_single_label_trains_and_stays_silent_otherwise():
    model = train(takes(["clap"]), QUICK)
    assert labels(model, perform([1.0, "wave", 1.5, "clap", 1.5, "kick", 5.0], 7)) == ["clap"]
    assert "only one label" in " ".join(advice(model))


def test_advice_claims_100_percent_only_without_a_mistake(performer_model):
    def claim(accuracy):
        facts = performer_model.trained_on | {"held_out_accuracy": accuracy}
        return advice(with_fields(performer_model, trained_on=facts))[-1]

    assert [claim(accuracy).split()[-4] for accuracy in (0.29, 0.9975, 1.0)] == ["29%", "99%", "100%"]


def test_quick_repetitions_without_a_pause_are_an_event_each():
    model = train(takes(["wave", "kick", "punch"]), Config())
    assert labels(model, faster(perform([1.0, *["punch"] * 8, 1.5], 7), 1.25)) == ["punch"] * 8
    assert labels(model, perform([1.0, Cue("wave", seconds=20), 1.0], 7)) == ["wave"]


def test_sitting_down_and_standing_up_at_once_are_both_announced():
    script = ["sit_down", "stand_up"] * 3
    assert labels(train(takes(script[:2]), QUICK), perform([1.0, *script, 1.5], 7)) == script


def test_stillness_around_a_take_is_not_part_of_the_action():
    padded = [
        replace(perform([2.0, label, 2.0], seed), label=label, spans=None)
        for label in ("punch", "kick")
        for seed in range(3)
    ]
    stream = perform([5.0, "punch", 5.0], 7)
    _, end = events(train(padded, QUICK), stream)
    assert (end.start, end.end) == pytest.approx((stream.spans[0].start, stream.spans[0].end), abs=0.5)


def test_quick_gestures_are_recognized():
    model = train([faster(clip, 2.5) for clip in takes(["punch", "swipe_left", "swipe_right"])], QUICK)
    script = ["swipe_left", "punch", "swipe_right", "punch"]
    assert (
        labels(model, faster(perform([cue for label in script for cue in (2.5, label)] + [2.5], 7), 2.5))
        == script
    )


@pytest.mark.parametrize("seconds", [(1, 4), (2, 3.8)])
def test_a_held_pose_is_a_label_for_as_long_as_it_is_held(seconds):
    poses = [replace(take(Cue("hands_up", 4), seed).between(*seconds), subject=None) for seed in range(3)]
    stream = perform([3.0, Cue("hands_up", 10), 3.0], 7)
    _, end = events(train(poses + takes(["clap"]), QUICK), stream)
    assert end.label == "hands_up"
    assert end.end - end.start == pytest.approx(10.5, abs=1.2)


def test_joints_out_of_view_are_left_out():
    upper = [
        hidden(clip, "pelvis", "spine", "hip", "knee", "ankle", "foot") for clip in takes(["wave", "clap"])
    ]
    model = train(upper, QUICK)
    assert not any("hip" in joint or "knee" in joint for joint in model.variants[0].body.joints)
    assert labels(model, perform([1.0, "clap", 1.5, "wave", 1.0], 7)) == ["clap", "wave"]


def test_a_hand_that_rests_out_of_view_is_taken_to_be_down():
    def above_the_desk(recording):
        desk = recording.points[:, :, recording.layout.index("neck"), None, 1:2] - 0.45
        return replace(
            recording, points=np.where(recording.points[..., 1:2] > desk, recording.points, np.nan)
        )

    padded = [
        replace(perform([1.0, label, 1.0], seed), label=label, spans=None)
        for label in ("wave", "hands_up")
        for seed in range(3)
    ]
    model = train([above_the_desk(clip) for clip in padded], QUICK)
    stream = above_the_desk(perform([4.0, "wave", 4.0, "hands_up", 4.0], 7))
    assert labels(model, stream) == ["wave", "hands_up"]


def test_a_skeleton_of_unknown_names_trains_in_2d():
    def renamed(recording):
        names = [
            joint[: joint.find("_") + 1] + f"marker{index % 4 + index // 12 * 4}"
            for index, joint in enumerate(recording.layout.joints)
        ]
        return replace(recording, layout=get_layout(names), points=recording.points[..., :2])

    model = train([renamed(clip) for clip in takes(["wave", "clap"])], QUICK)
    assert labels(model, renamed(perform([1.0, "clap", 1.5, "wave", 3.0], 7))) == ["clap", "wave"]


def test_labelled_streams_train_an_early_read_out():
    rng = np.random.default_rng(0)
    scripts = [
        [cue for label in rng.permutation(["punch", "kick"] * 3) for cue in (1.0, str(label))]
        for _ in range(4)
    ]
    model = train([perform([*script, 1.0], seed) for seed, script in enumerate(scripts)], QUICK)
    stream = perform([2.0, "kick", 1.0, "punch", 2.0], 7)
    found = events(model, stream)[::2]
    assert [event.label for event in found] == ["kick", "punch"]
    assert all(event.time - span.start < 0.5 for event, span in zip(found, stream.spans, strict=True))


def test_two_people_are_one_body_live():
    def together(first, second, **fields):
        count = min(len(first.times), len(second.times))
        people = [
            one.points[:count, 0] - one.points[0, 0, 0] + (x, 0, 3)
            for one, x in ((first, -0.6), (second, 0.6))
        ]
        return Recording("pair", first.layout, first.times[:count], np.stack(people, axis=1), **fields)

    pairs = [
        together(take("wave", seed), take(answer, seed + 5), label=label)
        for label, answer in [("greet", "wave"), ("applaud", "clap")]
        for seed in range(3)
    ]
    model = train(pairs, QUICK.changed(body={"people": 2}))
    start, _ = events(model, together(perform([2.0, "wave", 4.0], 7), perform([2.0, "clap", 4.0], 8)))
    assert (start.label, start.person, start.partner) == ("applaud", 0, 1)
    sides_changed = together(perform([2.0, "clap", 4.0], 8), perform([2.0, "wave", 4.0], 7))
    sides_changed.points[..., 2] = 6 - sides_changed.points[..., 2]
    sides_changed.points[..., 0] = sides_changed.points[:1, :, :1, 0] * 2 - sides_changed.points[..., 0]
    assert labels(model, sides_changed) == ["applaud"]


def test_an_interaction_needs_two_people():
    with pytest.raises(StreamsigError, match="No recording shows two people"):
        train(takes(["wave"]), QUICK.changed(body={"people": 2}))


def test_mirror_images_swap_labels_that_name_a_side():
    clips = takes(["swipe_left", "swipe_right", "clap", "wave", "punch"], 1)
    clips[-1] = replace(clips[-1], label="left_jab")
    task = prepare(clips, Config().changed(body={"mirror_pairs": [["clap", "wave"]]}), RunOptions())
    twins = {
        label: task.labels[twin] if twin >= 0 else None
        for label, twin in zip(task.labels, task.mirror_labels, strict=True)
    }
    assert twins == {
        "clap": "wave",
        "wave": "clap",
        "left_jab": None,
        "swipe_left": "swipe_right",
        "swipe_right": "swipe_left",
    }


def test_gestures_that_differ_only_by_side_stay_apart():
    def jab(side, seed):
        return replace(take(Cue("punch", side=side), seed), label={"left": "back", "right": "next"}[side])

    model = train_clips([jab(side, seed) for side in ("left", "right") for seed in range(4)], Config())
    assert model.probabilities([jab("left", 9), jab("right", 9)]).argmax(axis=1).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("recordings", "cause"),
    [([], "nothing"), ([take("none")], "labels"), ([replace(take("wave"), label=None)], "no label")],
)
def test_what_cannot_be_learned_from_is_explained(recordings, cause):
    with pytest.raises(StreamsigError, match=cause):
        train(recordings, Config())


def test_progress_rises_to_one_and_the_model_saves_itself(tmp_path):
    told = []
    model = streamsig.train(takes(["wave"], 1), QUICK, progress=lambda what, share: told.append(share))
    assert (told == sorted(told), told[-1]) == (True, 1)
    model.save(tmp_path / "wave.ssm")
    assert streamsig.load(tmp_path / "wave.ssm").labels == ("wave",)


def test_progress_cancels_by_raising():
    def cancel(what, share):
        if share > 0.5:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        streamsig.train(takes(["wave"], 1), QUICK, progress=cancel)
