from dataclasses import replace

import numpy as np
import pytest

import streamsig
from streamsig import Recognizer, StreamsigError
from streamsig.capture.performer import Cue, perform
from streamsig.pose.layouts import LAYOUTS, get_layout
from streamsig.recognition.engine import Engine
from streamsig.recognition.recognizer import push_frames
from tests.streams import events, hidden, labels

GESTURES = ["wave", "clap", "punch"]
SCRIPT = [1.5, "wave", 1.5, "clap", 1.5, "punch", 1.5]
BELOW_THE_CHEST = ("pelvis", "spine", "hip", "knee", "ankle", "foot")
NOBODY = np.empty((0, 20, 3))


@pytest.fixture(params=["taught", "starter"])
def model(request, performer_model):
    return performer_model if request.param == "taught" else streamsig.load()


def pushed(model, times, frames, **fields):
    recognizer = Recognizer(model, layout="kinect20")
    rows = zip(times, frames, strict=True)
    per_frame = ({name: values[index] for name, values in fields.items()} for index in range(len(times)))
    found = [
        e
        for (time, points), more in zip(rows, per_frame, strict=True)
        for e in recognizer.push(points, time, **more)
    ]
    return found + recognizer.close()


def starts(found):
    return [event.label for event in found if event.type == "start"]


@pytest.mark.parametrize("seated", [False, True])
def test_ten_still_minutes_raise_no_event(model, seated):
    still = perform([600.0], 7, fps=15, seated=seated)
    jitter = np.random.default_rng(0).normal(0, 0.005, still.points.shape)
    assert events(model, replace(still, points=still.points + jitter)) == []


def test_three_waves_give_three_pairs_with_their_bounds(model):
    stream = perform([1.5, "wave", 1.2, "wave", 1.2, "wave", 1.5], 7)
    found = events(model, stream)
    assert [(event.type, event.label, event.id) for event in found] == [
        (kind, "wave", number) for number in range(3) for kind in ("start", "end")
    ]
    assert [event.seq for event in found] == list(range(6))
    for span, start, end in zip(stream.spans, found[::2], found[1::2], strict=True):
        assert span.start < start.time < span.end
        assert (end.start, end.end) == pytest.approx((span.start, span.end), abs=1)
        assert (end.reason, end.start) == ("finished", start.start)


def test_a_sustained_wave_is_one_event(model):
    assert labels(model, perform([1.0, Cue("wave", seconds=20), 1.0], 8)) == ["wave"]


def test_ten_punches_with_short_pauses_are_ten_events(model):
    assert labels(model, perform([1.0, *["punch", 0.4] * 10, 1.0], 9)) == ["punch"] * 10


@pytest.mark.parametrize("other", ["kick", "hands_up", "sit_down", "swipe_left"])
def test_an_untaught_gesture_raises_no_event(performer_model, other):
    assert labels(performer_model, perform([1.5, other, 2.0], 7)) == []


@pytest.mark.parametrize("fps", [10, 15, 30, 60, "irregular"])
def test_the_frame_rate_does_not_change_the_labels(model, fps):
    stream = perform(SCRIPT, 7, fps=60 if fps == "irregular" else fps)
    if fps == "irregular":
        stream = stream.select(np.random.default_rng(0).random(len(stream.times)) < 0.3)
    assert labels(model, stream) == GESTURES


@pytest.mark.parametrize(("unit", "place"), [(1000, (0, 0, 0)), (300, (320, -240, 0)), (1, (-2, 0.5, 4))])
def test_unit_and_place_do_not_change_the_events(model, unit, place):
    stream = perform(SCRIPT, 7)
    moved = events(model, replace(stream, points=stream.points * unit + place))
    assert [(e.label, e.time) for e in moved] == [(e.label, e.time) for e in events(model, stream)]


def test_a_person_who_vanishes_ends_their_event_and_returns_afresh(model):
    wave = perform([1.0, Cue("wave", seconds=5), 1.0], 7).points[:, 0]
    frames = [NOBODY] * 30 + [*wave[:130]] + [NOBODY] * 90 + [*wave]
    found = pushed(model, np.arange(len(frames)) / 30, frames)
    assert [(event.type, event.reason) for event in found] == [
        ("start", None),
        ("end", "left"),
        ("start", None),
        ("end", "finished"),
    ]
    assert found[1].end == pytest.approx(159 / 30)
    assert found[1].time < 159 / 30 + 1
    assert found[2].start > 250 / 30


def test_an_event_ends_when_only_joints_that_the_model_does_not_use_are_left(model):
    stream = perform([1.0, Cue("wave", seconds=8)], 7)
    points = stream.points.copy()
    points[130:, :, 2:] = np.nan
    _, end = events(model, replace(stream, points=points))
    assert (end.reason, end.end) == ("left", pytest.approx(129 / 30))


@pytest.mark.parametrize("lost_as", ["nan", "zero"])
def test_a_wrist_lost_for_five_frames_is_bridged(model, lost_as):
    stream = perform([3.0, "wave", 2.0], 7)
    points, confidence = stream.points[:, 0].copy(), np.ones((len(stream.times), 20))
    wrist = stream.layout.index("right_wrist")
    for frames in (slice(40, 45), slice(150, 155)):
        points[frames, wrist], confidence[frames, wrist] = (np.nan, 1) if lost_as == "nan" else (0, 0.01)
    found = pushed(model, stream.times, points, confidence=confidence)
    assert starts(found) == ["wave"]
    assert all(np.isfinite([event.confidence, event.start]).all() for event in found)


def test_a_seated_user_with_invented_legs_keeps_arm_gestures_and_raises_no_leg_action(model):
    stream = perform([*SCRIPT, "kick", 1.5, "sit_down", 1.5, "stand_up", 1.5], 7)
    out_of_view = np.isnan(hidden(stream, *BELOW_THE_CHEST).points[..., 0])
    invented = np.random.default_rng(0).normal(0, 0.3, stream.points.shape) * out_of_view[..., None]
    seen = replace(stream, points=stream.points + invented, confidence=np.where(out_of_view, 0.02, 1.0))
    assert labels(model, seen) == GESTURES


def test_two_people_keep_their_ids_and_events_through_a_shuffled_crossing(model):
    one = perform([1.0, "wave", 7.0, "wave", 6.0], 7).points[:, 0]
    other = perform([1.0, "clap", 7.0, "clap", 6.0], 8).points[:, 0]
    count = min(len(one), len(other))
    times = np.arange(count) / 30
    x = np.interp(times, [5.5, 9.5], [-1, 1])[:, None, None] * (1, 0, 0)
    both = np.stack([one[:count] - one[0, 0] + x, other[:count] - other[0, 0] - x + (0, 0, 0.5)], axis=1) + 1
    frames = [
        pair[:: 1 - 2 * (index % 2)] if index < count - 45 else pair[1:] for index, pair in enumerate(both)
    ]
    found = [(event.person, event.label) for event in pushed(model, times, frames) if event.type == "start"]
    assert sorted(found) == [(0, "wave"), (0, "wave"), (1, "clap"), (1, "clap")]


@pytest.mark.parametrize("fault", ["repeat", "back", "stray", "restart", "epoch"])
def test_recognition_survives_a_faulty_clock(model, fault):
    stream = perform([3.0, "wave", 2.0], 7)
    times = stream.times + (1.8e9 if fault == "epoch" else 100)
    if fault == "repeat":
        times[10:20] = times[10]
    elif fault == "stray":
        times[150] += 1e8
    elif fault != "epoch":
        times[15:] -= 0.4 if fault == "back" else times[15]
    assert starts(pushed(model, times, stream.points[:, 0])) == ["wave"]


@pytest.mark.parametrize("name", ["kinect25", "azure32", "mediapipe33", "coco17", "body25"])
@pytest.mark.parametrize("dims", [2, 3])
def test_the_starter_runs_on_every_body_layout(name, dims):
    stream, layout = (
        perform([*SCRIPT[:4], 1.5, "kick", 1.5, "sit_down", 1.5, "stand_up", 1.5], 7),
        LAYOUTS[name],
    )
    points = np.full((len(stream.times), 1, len(layout), dims), np.nan)
    for index, joint in enumerate(layout.joints):
        if (source := "head" if joint == "nose" else joint) in stream.layout.joints:
            points[:, :, index] = stream.points[:, :, stream.layout.index(source), :dims]
    found = labels(streamsig.load(), replace(stream, layout=layout, points=points))
    assert found == ["wave", "clap", "kick", "sit_down", "stand_up"]


def test_a_kinect_model_takes_seventeen_joints(performer_model):
    stream = perform(SCRIPT, 7)
    shared = [joint for joint in LAYOUTS["coco17"].joints if joint in stream.layout.joints]
    points = stream.with_joints(get_layout([*shared, "head"]), 3).points
    assert (
        labels(performer_model, replace(stream, layout=get_layout([*shared, "nose"]), points=points))
        == GESTURES
    )


def test_input_that_a_model_cannot_use_is_explained(performer_model):
    with pytest.raises(StreamsigError, match=r"kinect20.*hand21.*left_shoulder"):
        Recognizer(performer_model, layout="hand21")
    recognizer = Recognizer(performer_model, layout="kinect20")
    for points, time, cause in [
        (np.ones((17, 3)), 0, r"\(20, 2 or 3\)"),
        (np.ones((20, 2)), 0, "z axis"),
        (np.ones((20, 3)), np.nan, "time"),
        ("text", 0, "numbers"),
    ]:
        with pytest.raises(StreamsigError, match=cause):
            recognizer.push(points, time)


def test_close_ends_what_is_open_and_state_shows_it(model):
    recognizer = Recognizer(model)
    frames = perform([1.0, Cue("wave", seconds=6)], 7).between(0, 5).frames()
    (start,) = [event for frame in frames for event in recognizer.push_frame(frame)]
    (person,) = recognizer.state().people
    assert (person.label, person.id) == ("wave", start.id)
    assert sum(person.scores.values()) == pytest.approx(1, abs=0.01)
    assert [(event.id, event.reason) for event in recognizer.close()] == [(start.id, "stopped")]
    assert recognizer.close() == []


def test_sensitivity_trades_misses_against_false_events(performer_model):
    rng = np.random.default_rng(0)
    stream = perform([cue for _ in range(4) for cue in SCRIPT], 7)
    # Ever smaller gestures, down to ones that are hardly there.
    size = np.linspace(1, 0.3, len(stream.times))[:, None, None, None]
    points = (
        stream.points[:1]
        + size * (stream.points - stream.points[:1])
        + rng.normal(0, 0.003, stream.points.shape)
    )
    low, usual, high = (
        len(labels(performer_model, replace(stream, points=points), sensitivity=s)) for s in (0, 0.5, 1)
    )
    assert low <= usual <= high
    assert low < high


def test_streams_scored_together_give_the_events_of_each_alone(performer_model):
    streams = [perform(SCRIPT, seed).between(0, 10) for seed in range(3)]
    engine = Engine(performer_model)
    recognizers = [Recognizer(performer_model, engine=engine) for _ in streams]
    together = [[] for _ in streams]
    for frames in zip(*(stream.frames() for stream in streams), strict=True):
        for found, new in zip(
            together, push_frames(list(zip(recognizers, frames, strict=True))), strict=True
        ):
            found += new
    for found, recognizer, stream in zip(together, recognizers, streams, strict=True):
        assert [(e.label, e.time) for e in found + recognizer.close()] == [
            (e.label, e.time) for e in events(performer_model, stream)
        ]


def test_detect_gives_the_events_of_pushing_each_frame(model):
    stream = perform([*SCRIPT, *SCRIPT, "wave"], 7)
    points = stream.points.copy()
    announced = events(model, stream)[0].time
    points[(stream.times > announced) & (stream.times < announced + 1)] = np.nan
    frames, pushing = list(replace(stream, points=points).frames()), Recognizer(model)
    one_by_one = [event for frame in frames for event in pushing.push_frame(frame)] + pushing.close()
    assert {"left", "finished"} <= {event.reason for event in one_by_one}
    assert list(Recognizer(model).detect(frames)) == one_by_one


def test_a_sensitivity_changes_one_label_alone_and_at_once(model):
    frames = list(perform(SCRIPT, 7).frames())

    def scores(clap):
        recognizer, found = Recognizer(model), []
        recognizer.push_frame(frames[0])
        recognizer.set_sensitivity(clap, "clap")
        for frame in frames[1:]:
            found += recognizer.push_frame(frame)
            yield recognizer.state().people[0].scores["clap"]
        assert {"wave", "punch"} <= set(starts(found))

    assert sum(scores(0)) < sum(scores(0.5))
    with pytest.raises(StreamsigError, match="no label 'clop'"):
        Recognizer(model).set_sensitivity(0.5, "clop")
