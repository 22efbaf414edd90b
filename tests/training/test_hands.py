from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d

import streamsig
from streamsig import Recognizer, StreamsigError
from streamsig.capture.performer import Cue, perform, take
from streamsig.capture.sources.replay import Replay
from streamsig.pose.acting import hand_radius, one_hand
from streamsig.pose.layouts import LAYOUTS, get_layout, swap_sides
from streamsig.training.config import Config, load_config
from streamsig.training.parts import by_part
from streamsig.training.preparation import prepare
from streamsig.training.task import RunOptions
from tests.streams import events

GESTURES = ["thumbs_up", "victory", "grab", "swipe_left", "swipe_right", "swipe_down", "circle", "zoom"]


def takes(labels, track="hands"):
    return [take(label, seed, track=track) for label in labels for seed in range(3)]


def starts(model, stream):
    return [(event.label, event.part) for event in events(model, stream) if event.type == "start"]


def acted(*cues, seed=7):
    return perform([0.5, "enter", 1.0, *(step for cue in cues for step in (cue, 1.5))], seed, track="hands")


@pytest.fixture(scope="module")
def model():
    return streamsig.train(takes(GESTURES))


def test_shapes_finger_movements_paths_and_both_hands_give_one_event_each(model):
    assert starts(model, acted(*GESTURES)) == [
        (g, "hands" if g == "zoom" else "right_hand") for g in GESTURES
    ]
    assert model.track == "hands"


def test_the_left_hand_makes_the_same_shapes_and_swipes_the_same_way(model):
    labels = ["thumbs_up", "victory", "grab", "swipe_left", "swipe_right"]
    assert starts(model, acted(*labels).mirrored()) == [(swap_sides(g), "left_hand") for g in labels]


def test_a_circle_the_other_way_round_is_no_event_with_either_hand():
    model = streamsig.train([take("circle", seed, track="hands") for seed in range(6)])
    stream = acted(*["circle"] * 8)
    assert 7 <= len(starts(model, stream)) <= 8
    backwards = replace(stream.select(slice(None, None, -1)), times=stream.times)
    assert starts(model, stream.mirrored()) == starts(model, backwards) == []
    assert model.trained_on["live"]["circle"]["one_sided"]


def test_each_hand_has_its_own_event_at_the_same_moment(model):
    left = perform([0.5, Cue("victory", 3, side="left"), 1.5], 7, track="hands").between(0, 5)
    right = perform([0.5, Cue("thumbs_up", 3), 1.5], 8, track="hands").between(0, 5)
    both = replace(left, points=np.concatenate([left.points[:, :, :21], right.points[:, :, 21:]], axis=2))
    recognizer = Recognizer(model)
    for frame in replace(both, confidence=None).between(0, 3.5).frames():
        recognizer.push_frame(frame)
    doing = {entry.part: entry.label for entry in recognizer.state().people}
    assert doing == {"left_hand": "victory", "right_hand": "thumbs_up", "hands": "none"}


@pytest.mark.parametrize("seed", range(3))
def test_a_hand_that_comes_fidgets_and_goes_raises_nothing(model, seed):
    script = [0.5, *["enter", 1.0, "leave", 1.5] * 4, "enter", Cue("fidget", 20), "leave", 1.0]
    assert starts(model, perform(script, seed, track="hands")) == []


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("sign", ["thumbs_up", "victory"])
def test_the_event_of_a_sign_lasts_as_long_as_the_sign_is_held(model, sign, side):
    *_, start, end = events(model, perform([1.0, Cue(sign, 12, side), 1.0], 7, track="hands"))
    assert start.label == sign and end.end - end.start > 11


def test_repetitions_of_a_finger_movement_are_counted(model):
    found = events(model, perform([0.5, "enter", 1.0, *["grab", 0.3] * 4, 1.0], 7, track="hands"))
    assert [event.count for event in found if event.type == "end"] == [1, 2, 3, 4]


def test_a_set_goes_on_although_the_hand_leaves_the_picture_in_between(model):
    found = events(model, perform([0.5, *["victory", 0.8] * 3], 7, track="hands"))
    assert [event.count for event in found if event.type == "end"] == [1, 2, 3]


def test_the_way_back_from_a_swipe_is_not_the_opposite_swipe():
    def swiping(label, *keys):
        """A still hand that moves to each (time, x in palms)."""
        still, times = take("open_palm", 0, track="hands"), np.arange(0, keys[-1][0], 1 / 30)
        hand = still.select(np.full(len(times), len(still.times) // 2))
        x = gaussian_filter1d(np.interp(times, *zip(*keys, strict=True)), 2) * 130
        return replace(
            hand, times=times, points=hand.points + x[:, None, None, None] * (1, 0, 0), label=label
        )

    taught = [
        swiping(label, (0.4, 0), (0.4 + seconds, way), (1.8, way))
        for label, way in (("next", 3), ("back", -3))
        for seconds in (0.3, 0.4, 0.5)
    ]
    stream = swiping(
        None, (2, 0), (2.4, 3), (3.2, 3), (3.6, 0), (7, 0), (7.4, -3), (8, -3), (8.4, 0), (11, 0)
    )
    model = streamsig.train(taught)
    assert [label for label, _ in starts(model, stream)] == ["next", "back"]

    # A first move the other way must not turn each later swipe into a return, and each return into a swipe.
    beats = [(at + after, x) for at in (4, 7, 10) for after, x in [(0, -3), (0.4, 0), (0.8, 0), (1.3, -3)]]
    stream = swiping(None, (2, 0), (2.4, -3), *beats, (13, -3))
    assert [label for label, _ in starts(model, stream)][1:] == ["next"] * 3


def test_one_hand_without_a_side_is_recognized_and_a_body_is_told_what_to_track(model, caplog):
    assert starts(model, one_hand(acted("victory"), "right_")) == [("victory", None)]
    assert "lacks the joints to recognize zoom" in caplog.text
    with pytest.raises(StreamsigError, match="--track hands"):
        Recognizer(model, layout="mediapipe33")


def test_a_session_that_serves_every_part_warns_of_nothing(model, caplog):
    with streamsig.Session([Replay("hands", acted("zoom").frames(), speed=np.inf)], model) as session:
        assert session.wait(30)
    assert not [record for record in caplog.records if record.levelname == "WARNING"]


def test_a_shape_is_known_with_either_hand_although_the_hand_came_from_the_side():
    def from_the_side(seed):
        held = take(Cue("thumbs_up", 2), seed, track="hands")
        return replace(
            held,
            points=held.points - np.interp(held.times, [0.3, 0.8], [130, 0])[:, None, None, None] * (1, 0, 0),
        )

    task = prepare(by_part([*map(from_the_side, range(3))], Config())["hand"], Config(), RunOptions(), "hand")
    assert task.mirror_labels.tolist() == [0]


def test_a_clip_is_labelled_by_the_part_that_acts(model):
    clips = [take(label, 7, track="hands") for label in GESTURES]
    assert [model.labels[row.argmax()] for row in model.probabilities(clips)] == GESTURES


def test_one_model_mixes_body_and_hand_labels(tmp_path):
    parts = {"hands_up": "body", "squat": "body", "thumbs_up": "hand", "victory": "hand"}
    streamsig.train(takes(parts, "body+hands")).save(tmp_path / "mixed.ssm")
    model = streamsig.load(tmp_path / "mixed.ssm")
    assert (model.trained_on["parts"], model.track) == (parts, "body+hands")
    stream = perform([1.5, *(step for label in parts for step in (label, 2.0))], 7, track="body+hands")
    assert starts(model, stream) == [
        (g, "right_hand" if part == "hand" else None) for g, part in parts.items()
    ]


def test_a_setting_names_the_part_and_must_be_possible():
    def parts(track, part):
        return [*by_part(takes(["wave"], track), load_config({"labels": {"wave": {"part": part}}}))]

    assert (parts("body+hands", "body"), parts("body+hands", "hand")) == (["body"], ["hand"])
    with pytest.raises(StreamsigError, match="none of its examples shows"):
        parts("hands", "body")


def test_one_shape_may_mean_something_else_with_each_hand():
    sides = {"yes": "right", "no": "left"}
    taught = [
        replace(take(Cue("victory", side=side), seed, track="hands"), label=label)
        for label, side in sides.items()
        for seed in range(3)
    ]
    stream = perform([0.5, "victory", 1.5, Cue("victory", side="left"), 1.5], 7, track="hands")
    assert starts(streamsig.train(taught), stream) == [("yes", "right_hand"), ("no", "left_hand")]


@pytest.mark.parametrize("track", ["hands", "body+hands"])
def test_a_model_of_all_joints_asks_for_the_fingers_that_it_uses(track):
    config = {"body": {"joints": "all"}, "rehearsal": {"effort": 0.1}}
    model = streamsig.train([take("victory", track=track)], config)
    assert (model.trained_on["parts"], model.track) == ({"victory": "body"}, track)


def test_a_clip_without_a_hand_favours_no_label(model):
    clip = take("victory", 7, track="hands")
    blank, seen = model.probabilities([replace(clip, points=clip.points * np.nan), clip])
    assert (blank == 1 / len(GESTURES)).all() and seen.max() > 0.5


def test_spans_that_name_a_side_teach_a_hand_that_has_none():
    stream = acted("victory", "grab")
    stream = replace(stream, spans=tuple(replace(span, part="right_hand") for span in stream.spans))
    [example] = by_part([one_hand(stream, "right_")], load_config())["hand"]
    assert [span.label for span in example.spans] == ["victory", "grab"]


def test_two_hands_that_lack_a_joint_are_as_large_and_are_trimmed_alike():
    whole = replace(perform([0.3, "zoom", 0.3], 7, track="hands"), spans=None, label="zoom")
    fewer = whole.with_joints(get_layout([j for j in LAYOUTS["hands42"].joints if "cmc" not in j]), 3)
    assert hand_radius(fewer) == pytest.approx(hand_radius(whole), rel=0.05)
    [a], [b] = (by_part([clip], load_config())["hands"] for clip in (whole, fewer))
    assert a.duration < whole.duration - 0.6 and b.duration == pytest.approx(a.duration, abs=0.04)


def test_a_hand_that_is_only_glimpsed_does_not_stop_training():
    stream = perform(["enter", "victory", 1.0, "victory", "leave", 2.0], track="hands")
    points = stream.points.copy()
    points[-4:] = points[60]
    assert streamsig.train(replace(stream, points=points), {"rehearsal": {"effort": 0.1}}).labels == (
        "victory",
    )
