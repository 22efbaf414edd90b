"""Streams, people and clocks, on a clock that the tests wind on."""

from dataclasses import replace

import numpy as np
import pytest

from streamsig.capture.files import read_frames
from streamsig.capture.performer import Cue, perform
from streamsig.capture.sources import Arrival, Refusal
from streamsig.errors import StreamsigError
from streamsig.live import hub as hubs
from streamsig.live.hub import Hub
from streamsig.live.recognizers import RecognizerFactory
from streamsig.live.sinks.recorder import RecorderSink
from streamsig.pose.layouts import get_layout
from streamsig.pose.mapping import joint_map
from streamsig.recognition.recognizer import Recognizer
from tests.peers import assert_paired

FPS = 30


def acting(*script, seed=7, stream="cam0"):
    return [replace(frame, ids=None) for frame in perform(script, seed).frames(stream)]


ROUTINE = acting(1.0, "wave", 2.0, "punch", 2.0, "clap", 1.5)
WAVING = acting(1.0, Cue("wave", seconds=8))[: 5 * FPS]
"""It stops in the middle of the wave."""
LABELS = ["wave", "punch", "clap"]


def named(frames, stream):
    return [replace(frame, stream=stream) for frame in frames]


class Run:
    def __init__(self, model):
        self.now, self.all_updates = 0.0, []
        self.hub = Hub(RecognizerFactory(model), clock=lambda: self.now)

    def deliver(self, *deliveries):
        self.now += 1 / FPS
        self.all_updates += self.hub.receive(deliveries)

    def play(self, kind="feed", **senders):
        """A frame of each sender at a time; None is no frame."""
        for step in range(max(map(len, senders.values()))):
            due = {name: frames[step] for name, frames in senders.items() if step < len(frames)}
            self.deliver(*(Arrival(frame, name, kind, self.now) for name, frame in due.items() if frame))
        return self

    def wait(self, seconds):
        return self.play(nobody=[None] * round(seconds * FPS))

    @property
    def updates(self):
        return [update for update in self.all_updates if not update.stats]

    @property
    def stats(self):
        return [update.stats for update in self.all_updates if update.stats][-1]

    def ends(self, stream=None):
        """Closes the run, and checks that every start has its end."""
        self.all_updates += self.hub.close()
        ends = assert_paired(event for update in self.updates for event in update.events)
        return [end for end in ends if stream in (None, end["stream"])]


@pytest.fixture
def run(performer_model):
    return Run(performer_model)


def told(ends, *fields):
    return [end[fields[0]] if len(fields) == 1 else tuple(end[field] for field in fields) for end in ends]


def test_streams_with_their_own_clocks_layouts_and_units_are_recognized_together(run, performer_model):
    kinect25 = get_layout("kinect25")
    rows = [
        ROUTINE[0].layout.joints.index(j) if j in ROUTINE[0].layout.joints else 0 for j in kinect25.joints
    ]
    other = [
        replace(f, time=f.time + 1.8e9, layout=kinect25, points=1000 * f.points[:, rows]) for f in ROUTINE
    ]
    run.play(a=ROUTINE, b=[None] * 40 + named(other, "far"))
    alone = Recognizer(performer_model)
    usual = [event.message() for frame in ROUTINE for event in alone.push_frame(frame) if event.reason]
    assert told(run.ends("cam0"), "label", "start", "end") == told(usual, "label", "start", "end")
    assert told(run.ends("far"), "label") == LABELS
    assert len(set(told(run.ends(), "id"))) == 6


def test_people_keep_their_numbers_and_events_through_shuffles_a_crossing_and_an_occlusion(run):
    scripts = [(1.0, "wave", 3.5, "wave", 6.0), (2.0, "clap", 3.5, "clap", 6.0)]
    a, b = (acting(*script, seed=seed) for seed, script in enumerate(scripts, 7))
    frames, truth = [], []
    for step in range(12 * FPS):
        place = np.clip((step / FPS - 6) / 1.5, -1, 1)  # they pass each other at 6 s
        people = {0: a[step].points[0] + [place, 0, 0], 1: b[step].points[0] + [-place, 0, 0.4]}
        if abs(place) < 0.15 or step > 11 * FPS:
            del people[1]
        truth.append(order := sorted(people, reverse=step % 2 == 1))
        frames.append(replace(a[step], points=np.array([people[person] for person in order])))
    run.play(sensor=frames)
    assert [list(update.persons) for update in run.updates if update.frame] == truth
    assert sorted(told(run.ends(), "person", "label")) == [(0, "wave"), (0, "wave"), (1, "clap"), (1, "clap")]


def test_a_person_who_vanishes_mid_gesture_is_ended_and_forgotten(run):
    nobody = [replace(f, time=5 + step / FPS, points=f.points[:0]) for step, f in enumerate(WAVING)]
    run.play(sensor=WAVING + nobody)
    assert run.stats.streams["cam0"].people == 0
    assert told(run.ends(), "label", "reason") == [("wave", "left")]


CLOCK_FAULTS = {
    "repeats": lambda step, time: time - (step % 4 == 1) / FPS,
    "steps back": lambda step, time: time - 0.5 * (step > 3 * FPS),
    "one stray time, years ahead": lambda step, time: time + 1e8 * (step == 3 * FPS),
    "one stray time, a little ahead": lambda step, time: time + 20 * (step == 3 * FPS),
    "jumps by years": lambda step, time: time + 1e8 * (step > 3 * FPS),
    "restarts at 0": lambda step, time: time + 500 if step < 3 * FPS else time - 3,
    "epoch seconds": lambda step, time: time + 1.8e9,
    "freezes for a while": lambda step, time: 3.0 if 3 * FPS < step < 4.5 * FPS else time,
}


def with_fault(fault):
    return [replace(frame, time=CLOCK_FAULTS[fault](step, frame.time)) for step, frame in enumerate(ROUTINE)]


@pytest.mark.parametrize("fault", CLOCK_FAULTS)
def test_recognition_goes_on_after_a_fault_of_the_clock(run, fault):
    labels = told(run.play(sensor=with_fault(fault)).ends(), "label")
    assert labels in (LABELS, ["wave", *LABELS])


def test_a_clock_that_stands_still_for_good_ends_the_event(run):
    assert told(run.play(sensor=WAVING + WAVING[-1:] * 2 * FPS).ends(), "reason") == ["silent"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda frame: replace(frame, time=0.0), "time does not move"),
        (lambda frame: replace(frame, points=frame.points * (-1, -1, 1)), "--axes y-down"),
    ],
)
def test_a_feed_that_can_give_no_event_is_warned_of_within_seconds_and_counted(run, caplog, change, cause):
    frames = [change(frame) for frame in ROUTINE]
    run.play(sensor=frames[: 3 * FPS], sound=named(ROUTINE[: 3 * FPS], "other"))
    (warning,) = caplog.messages
    assert warning.startswith("cam0: ")
    assert cause in warning
    run.play(sensor=frames[3 * FPS :]).ends()
    assert len(frames) - 3 * FPS < run.stats.refused < len(frames)
    assert caplog.messages == [warning]


def test_a_silent_stream_ends_its_events_keeps_stating_and_is_then_forgotten(run):
    run.play(sensor=WAVING).wait(1.3)
    assert run.updates[-1].events or run.updates[-1].state.people == []
    run.all_updates, earlier = [], run.updates
    run.wait(5)
    assert 5 <= len(run.updates) <= 10
    assert all(update.state.people == [] for update in run.updates)
    run.wait(6)
    assert run.updates[-1].gone
    assert run.stats.streams == {}
    run.all_updates = earlier + run.all_updates
    assert told(run.play(restarted=ROUTINE).ends(), "reason") == ["silent", *["finished"] * 3]
    for messages in ([e for u in run.updates for e in u.events], [u.state for u in run.updates if u.state]):
        assert [message.seq for message in messages] == list(range(len(messages)))


def test_a_file_that_ends_stops_its_events_at_once(run):
    run.play("replay", file=WAVING).wait(2).all_updates += run.hub.close("file")
    assert [(event.reason, event.time) for event in run.updates[-1].events] == [("stopped", WAVING[-1].time)]


def test_two_senders_that_share_a_name_are_reported_and_the_first_is_not_disturbed(run, caplog):
    run.play(first=ROUTINE, second=[None] * 10 + WAVING)
    assert run.stats.refused == len(WAVING)
    assert told(run.ends(), "label") == LABELS
    assert caplog.text.count("Two senders share the stream name 'cam0'") == 1


def test_two_senders_behind_one_proxy_are_noticed_by_their_clocks(run, caplog):
    run.play(proxy=[replace(frame, time=frame.time + 100 * (step % 2)) for step, frame in enumerate(WAVING)])
    assert "Do two senders share that name?" in caplog.text


def test_a_sender_that_restarts_at_once_is_no_clash(run, caplog):
    ends = run.play(before=WAVING, after=[None] * len(WAVING) + ROUTINE).ends()
    assert told(ends, "label", "reason") == [("wave", "silent"), *[(label, "finished") for label in LABELS]]
    assert not caplog.text


def test_a_17_joint_feed_is_matched_by_name_or_the_refusal_names_what_is_missing(run, caplog):
    coco, hand = get_layout("coco17"), get_layout("hand21")
    body = joint_map(ROUTINE[0].layout, ("head",) * 5 + coco.joints[5:])
    hands = [replace(f, layout=hand, points=np.ones((1, 21, 3)), stream="hand") for f in WAVING]
    run.play(a=[replace(f, layout=coco, points=body(f.points)) for f in ROUTINE], b=hands)
    assert (run.stats.refused, list(run.stats.streams)) == (len(hands), ["cam0"])
    assert told(run.ends(), "label") == LABELS
    (line,) = caplog.messages
    assert all(word in line for word in ("'hand'", "kinect20", "hand21", "left_elbow"))
    with pytest.raises(StreamsigError, match=r"hand: .*left_elbow"):
        run.play("replay", file=hands)


def test_streams_past_the_limit_are_refused_until_one_falls_silent(run, monkeypatch, caplog):
    monkeypatch.setattr(hubs, "MAX_STREAMS", 2)
    run.play(a=ROUTINE, b=named(ROUTINE[:FPS], "b"), c=named(ROUTINE[: 4 * FPS], "c"))
    assert "One process takes 2 streams" in caplog.text
    assert FPS < run.stats.refused < 3 * FPS
    assert told(run.ends("cam0"), "label") == LABELS


def test_refusals_are_all_counted_and_few_are_logged(run, caplog):
    for step in range(12 * FPS):
        run.deliver(*(Refusal(f"bad \x1b[2J {step} {number}", dropped=1) for number in range(10)))
    run.ends()
    assert (run.stats.refused, run.stats.dropped, len(caplog.messages)) == (3600, 3600, 10)
    assert "\x1b" not in "".join(caplog.messages)


def test_stats_give_rate_lag_and_drops(run):
    for step, frame in enumerate(ROUTINE[: 3 * FPS]):
        run.deliver(Arrival(frame, "a", "feed", run.now - (0.2 if step % 10 == 0 else 0), dropped=step == 5))
    stream = run.stats.streams["cam0"]
    assert (stream.fps, stream.dropped, stream.people, run.stats.dropped) == (30, 1, 1, 1)
    assert (stream.lag.p50, stream.lag.p99) == pytest.approx((1 / FPS, 0.2 + 1 / FPS), abs=1e-4)


@pytest.mark.parametrize("fault", ["repeats", "steps back", "one stray time, years ahead"])
def test_a_recording_replays_to_the_same_events_whatever_happened(run, performer_model, tmp_path, fault):
    random, nobody = np.random.default_rng(0), replace(WAVING[0], time=-0.1, points=np.empty((0, 20, 3)))
    crowd = [
        replace(
            a,
            points=np.concatenate([a.points, b.points + 2, b.points * np.nan])[random.permutation(3)],
            confidence=random.uniform(0.28, 1, (3, 20)),
        )
        for a, b in zip(WAVING, ROUTINE, strict=False)
    ]
    run.play(sensor=[nobody, *with_fault(fault)]).play(sensor=crowd).wait(2)
    run.play(sensor=WAVING).wait(12).play(restarted=WAVING)
    assert {"finished", "silent", "stopped"} <= set(told(run.ends(), "reason"))
    recorder = RecorderSink(tmp_path)
    for update in run.updates:
        recorder.send(update)
    recorder.close()
    assert [path.name for path in tmp_path.iterdir()] == ["cam0.csv"]
    again = Recognizer(performer_model, stream="cam0")
    replayed = [event for frame in read_frames(tmp_path / "cam0.csv") for event in again.push_frame(frame)]
    assert [*replayed, *again.close()] == [event for update in run.updates for event in update.events]


def test_all_streams_are_scored_in_one_call(performer_model):
    hub, batches = Hub(RecognizerFactory(performer_model)), []
    engine = hub.recognizers.engine
    score = engine.score
    engine.score = lambda actors: batches.append(len(actors)) or score(actors)
    list(hub.receive(Arrival(replace(ROUTINE[0], stream=name), name, "feed", 0) for name in "abc"))
    assert batches == [3]
