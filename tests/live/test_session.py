import logging
import math
import os
import queue
import signal
import sys
import threading
import time
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import replace
from itertools import islice

import numpy as np
import psutil
import pytest

from streamsig import Recognizer, Session, StreamsigError
from streamsig.capture.performer import Cue, perform, take
from streamsig.capture.sources import Arrival
from streamsig.capture.sources.replay import Replay
from streamsig.capture.writing import write_recording
from streamsig.pose.layouts import get_layout
from tests.peers import assert_paired, until

ROUTINE = list(perform([1.0, "wave", 1.5, "punch", 1.5], 7).frames("cam0"))
WAVING = list(perform([1.0, Cue("wave", seconds=12)], 7).frames("cam0"))[:300]


class Puppet:
    """A source that plays what it is given."""

    name = "cam0"

    def __init__(self):
        self.frames = queue.Queue()

    def play(self, frames):
        for frame in frames:
            self.frames.put(frame)
        self.frames.join()

    def read(self, stop):
        while not stop.is_set():
            try:
                frame = self.frames.get(timeout=0.01)
            except queue.Empty:
                continue
            try:
                yield [Arrival(frame, self, "replay", time.monotonic())]
            finally:
                self.frames.task_done()


class Collector:
    def __init__(self, react=lambda update: None):
        self.updates, self.closed, self._react = [], False, react

    def send(self, update):
        assert not self.closed
        self.updates.append(update)
        self._react(update)

    def close(self):
        self.closed = True

    @property
    def events(self):
        return [event for update in self.updates for event in update.events]

    @property
    def ends(self):
        return [(end["label"], end["reason"]) for end in assert_paired(self.events)]


@pytest.fixture
def source():
    return Puppet()


@pytest.fixture
def sink():
    return Collector()


def test_with_no_model_people_are_numbered_and_nothing_is_recognized(source, sink):
    with Session(source, sinks=[sink]):
        source.play(ROUTINE)
    assert [update.poses.ids for update in sink.updates if update.frame] == [(0,)] * len(ROUTINE)
    assert (sink.events, sink.closed) == ([], True)


def test_it_takes_no_signal(source):
    handlers = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]
    with Session(source):
        assert [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)] == handlers


def test_a_swap_ends_the_open_event_loses_no_frame_and_keeps_counting_seq(sink, performer_model):
    with Session(Replay("cam0", WAVING, speed=8, skip=False), performer_model, [sink]) as session:
        until(lambda: sink.events)
        session.swap_model(performer_model)
        session.wait()
    assert sink.ends == [("wave", "stopped")] * 2
    assert [update.frame for update in sink.updates if update.frame] == WAVING
    for messages in (sink.events, [update.state for update in sink.updates if update.state]):
        assert [message.seq for message in messages] == list(range(len(messages)))
        assert [message.time for message in messages] == sorted(message.time for message in messages)


def test_a_sink_may_swap_the_model_and_later_sinks_still_hear_the_start_first(source, sink, performer_model):
    swapper = Collector(lambda update: update.events and session.swap_model(None))
    with Session(source, performer_model, [swapper, sink]) as session:
        source.play(WAVING)
    assert sink.ends == [("wave", "stopped")]
    assert session.model is None


def test_a_model_that_cannot_use_the_source_is_refused_and_the_session_goes_on(source, performer_model):
    hands = [replace(f, layout=get_layout("hand21"), points=np.ones((1, 21, 3))) for f in ROUTINE[:9]]
    with Session(source) as session:
        source.play(hands[:5])
        with pytest.raises(StreamsigError, match="hand21"):
            session.swap_model(performer_model)
        source.play(hands[5:])
        assert (session.model, len(session.recent())) == (None, 9)


def test_a_sensitivity_out_of_range_or_for_an_unknown_label_is_refused(source, performer_model):
    session = Session(source, performer_model)
    with pytest.raises(StreamsigError, match="from 0 to 1"):
        session.set_sensitivity(math.nan)
    with pytest.raises(StreamsigError, match="Did you mean 'wave'"):
        session.set_sensitivity(0.2, "waves")


def test_a_sink_that_is_removed_hears_the_end_and_the_others_do_not(source, sink, performer_model):
    with Session(source, performer_model, [sink]) as session:
        session.add_sink(visitor := Collector())
        source.play(WAVING[:150])
        session.remove_sink(visitor)
        assert (visitor.ends, visitor.closed) == ([("wave", "stopped")], True)
        assert [event.type for event in sink.events] == ["start"]
        source.play(WAVING[150:])
    assert sink.ends == [("wave", "stopped")]


def test_a_sink_that_fails_stops_the_sources_and_the_others_hear_every_end(sink, performer_model):
    broken = Collector(lambda update: update.events and 1 / 0)
    session = Session(Replay("cam0", WAVING, math.inf), performer_model, [broken, sink])
    with pytest.raises(ZeroDivisionError), session:
        session.wait()
    assert (sink.ends, broken.closed, sink.closed) == ([("wave", "stopped")], True, True)


def test_a_sink_that_exits_does_so_in_the_thread_that_stops_the_session(sink, performer_model):
    quitter = Collector(lambda update: update.events and sys.exit(3))
    with (
        pytest.raises(SystemExit),
        Session("demo", performer_model, [quitter, sink], speed=math.inf) as session,
    ):
        assert session.wait(60)
    assert sink.ends == [("wave", "stopped")]


def test_the_model_decides_what_to_track_unless_that_is_given(performer_model):
    def tracked(*arguments, **settings):
        return Session("webcam", *arguments, **settings).sources[0].options.track

    assert [tracked(), tracked(performer_model), tracked(performer_model, track="body+hands")] == [
        None,
        "body",
        "body+hands",
    ]


def test_it_keeps_the_last_minute_without_pictures(source):
    picture = np.zeros((2, 2, 3), np.uint8)
    with Session(source) as session:
        source.play(replace(ROUTINE[0], time=step / 2, image=picture) for step in range(200))
        assert [frame.time for frame in session.recent()] == [step / 2 for step in range(79, 200)]
        assert [(frame.time, frame.image) for frame in session.recent(50, 50.5)] == [(50, None), (50.5, None)]
        source.play(ROUTINE[:5])  # the clock restarts
        assert [frame.time for frame in session.recent()] == [frame.time for frame in ROUTINE[1:5]]


def test_a_take_holds_the_frames_between_its_beginning_and_its_finish(source, sink):
    with Session(source, sinks=[sink]) as session:
        source.play(ROUTINE[:10])
        kept, dropped = session.begin_take(), session.begin_take()
        source.play(ROUTINE[10:20])
        dropped.abandon()
        assert session.is_recording
        frames = kept.finish()
        source.play(ROUTINE[20:30])
        assert not (session.is_recording or kept.is_cut_short)
    np.testing.assert_array_equal([f.points for f in frames], [f.points for f in ROUTINE[10:20]])
    assert (frames[0].time, frames[-1].time, len(kept.frames)) == (0, 0.3, 10)
    assert [u.recording for u in sink.updates if u.frame] == [False] * 10 + [True] * 10 + [False] * 10


def test_a_take_ends_at_a_pause_of_the_source(source):
    with Session(source) as session:
        open_take = session.begin_take()
        source.play(ROUTINE[:10] + ROUTINE[60:65])
        assert (open_take.is_cut_short, len(open_take.finish())) == (True, 10)


def unplugged():
    yield from islice(ROUTINE, 3)
    raise StreamsigError("It was unplugged.")


def test_a_source_that_fails_midway_lets_the_others_finish(sink, caplog):
    others = [replace(frame, stream="b") for frame in ROUTINE[:30]]
    session = Session([Replay("a", unplugged(), math.inf), Replay("b", others, 2)], sinks=[sink])
    with pytest.raises(StreamsigError, match="unplugged"), session:
        session.wait()
    assert sum(update.frame is not None for update in sink.updates) + sink.updates[-1].stats.dropped == 33
    assert "It was unplugged. The other sources go on." in caplog.text


def test_another_source_can_follow_one_that_failed_or_is_running(source, sink, performer_model):
    with Session(Replay("cam0", unplugged(), math.inf), performer_model, [sink]) as session:
        assert session.wait(30)
        assert "unplugged" in str(session.error)
        session.set_sources(source)
        assert (session.wait(0), session.error) == (False, None)
        source.play(WAVING)
        session.set_sources(Replay("cam0", ROUTINE, math.inf))
        session.wait()
    assert sink.ends == [("wave", "stopped"), ("wave", "finished"), ("punch", "finished")]


def test_threads_that_change_everything_at_once_leave_every_event_paired(sink, performer_model):
    def waving():
        return Replay("cam0", WAVING[30:], math.inf)

    def visit():
        session.add_sink(visitor := Collector())
        session.remove_sink(visitor)

    def repeat(change, seconds):
        while not done.wait(seconds):
            change()

    changes = {
        lambda: session.swap_model(performer_model): 0.05,
        lambda: session.set_sources(waving()): 0.07,
        lambda: session.set_sources([waving()]): 0.11,
        lambda: session.set_sensitivity(0.6, "wave"): 0.01,
        lambda: (session.begin_take().finish(), session.recent()): 0.01,
        visit: 0.01,
    }
    threads, done = set(threading.enumerate()), threading.Event()
    with Session(waving(), performer_model, [sink]) as session, ThreadPoolExecutor(len(changes)) as pool:
        running = [pool.submit(repeat, *item) for item in changes.items()]
        try:
            until(lambda: len(sink.events) > 60, 120)
        finally:
            done.set()
    assert [future.exception() for future in running] == [None] * len(changes)
    assert len(sink.ends) > 30
    assert [event.seq for event in sink.events] == list(range(len(sink.events)))
    until(lambda: set(threading.enumerate()) <= threads)


def workers():
    """A child that has just ended, perhaps another test's, has no command line."""
    return [
        process
        for process in psutil.process_iter(["ppid", "cmdline"])
        if process.info["ppid"] == os.getpid() and "training_worker" in str(process.info["cmdline"])
    ]


def test_it_trains_in_the_background_and_survives_mistakes_cancels_and_a_dead_worker(
    source, sink, tmp_path, monkeypatch, caplog
):
    for label in ("wave", "punch"):
        (tmp_path / "set" / label).mkdir(parents=True)
        for seed in range(3):
            write_recording(tmp_path / "set" / label / f"{seed}.csv", take(label, seed).frames())
    (tmp_path / "set/wave/empty.csv").touch()
    caplog.set_level(logging.WARNING, "streamsig")
    with Session(source, sinks=[sink]) as session:
        doomed = session.train(tmp_path / "set")
        until(workers)[0].kill()
        assert "died" in str(doomed.exception(60))
        assert isinstance(session.train(tmp_path / "absent").exception(120), StreamsigError)

        (worker,), superseded = workers(), session.train(tmp_path / "set")
        until(lambda: superseded.progress[1] > 0, 120)
        monkeypatch.chdir(tmp_path)
        training, in_use = session.train("set"), queue.SimpleQueue()
        training.add_done_callback(lambda _: in_use.put(session.model))
        with pytest.raises(CancelledError):
            superseded.result()
        assert training.result(400) is in_use.get(timeout=5)
        assert (training.progress[1], workers()) == (1, [worker])
        assert os.name != "posix" or worker.nice() > 0
        source.play(ROUTINE)
        unfinished = session.train("set")
    assert sink.ends == [("wave", "finished"), ("punch", "finished")]
    assert unfinished.cancelled()
    assert "empty.csv" in caplog.text
    assert not workers() and not worker.is_running()


def test_a_labels_sensitivity_outlasts_a_swap(source, sink, performer_model):
    alone = Recognizer(performer_model, stream="cam0")
    alone.set_sensitivity(1, "wave")
    with Session(source, performer_model, [sink]) as session:
        session.set_sensitivity(1, "wave")
        session.swap_model(performer_model)
        source.play(ROUTINE)
    assert (
        sink.events
        == list(alone.detect(ROUTINE))
        != list(Recognizer(performer_model, stream="cam0").detect(ROUTINE))
    )
