"""OSC, event files, recordings, the terminal view, and the threads that keep them from the loop."""

import csv
import dataclasses
import errno
import io
import json
import socket
import threading
from contextlib import suppress

import numpy as np
import pytest
from msgspec.structs import replace
from pythonosc.osc_message import OscMessage
from rich.console import Console

from streamsig.capture.files import read_frames
from streamsig.errors import StreamsigError
from streamsig.live.scene import Scene
from streamsig.live.sinks.background import BackgroundSink
from streamsig.live.sinks.event_log import EventLogSink
from streamsig.live.sinks.osc import OscSink
from streamsig.live.sinks.recorder import RecorderSink
from streamsig.live.terminal import table_of
from streamsig.live.updates import Update
from streamsig.pose.frame import Frame
from streamsig.pose.layouts import get_layout
from streamsig.recognition.messages import Event, PersonState, State
from tests.peers import until

ODD_LABELS = ["<b>x</b>", "=1+1", "../up", "grüßen", "挥手", "拍手", "[red]x", "a b", "a_b", "*?{#,}"]
START = Event(
    type="start", id=0, stream="cam0", person=3, time=1.8e9, label="wave", confidence=0.75, start=1.8e9
)
END = replace(START, type="end", time=1.8e9 + 2, end=1.8e9 + 1.5, reason="finished", count=17, range=0.8)


def frame(time=0.0, layout="kinect20"):
    layout = get_layout(layout)
    return Frame(time, layout, np.random.default_rng(0).normal(size=(1, len(layout), 3)), ids=(0,))


def state(doing, labels=("wave",)):
    scores = dict.fromkeys([*labels, "none"], 0.5)
    tallies = {"progress": dict.fromkeys(labels, 0.25), "counts": dict.fromkeys(labels, 17)}
    people = [
        PersonState(person=person, label=label, id=None if label == "none" else 0, scores=scores, **tallies)
        for person, label in doing.items()
    ]
    return State(stream="cam0", time=1.8e9, people=people)


@pytest.fixture
def osc(closed):
    """Gives a function from an update to the OSC messages that it causes."""
    receiver = closed(socket.socket(type=socket.SOCK_DGRAM))
    receiver.bind(("127.0.0.1", 0))
    receiver.settimeout(0.05)

    def connect(labels):
        sender = closed(OscSink(f"127.0.0.1:{receiver.getsockname()[1]}"))

        def send(update):
            sender.write(dataclasses.replace(update, labels=labels))
            heard = {}
            with suppress(TimeoutError):
                while message := OscMessage(receiver.recv(4096)):
                    heard[message.address] = message.params
            return heard

        return send

    return connect


def test_osc_has_events_and_channels_and_no_absolute_time(osc):
    assert osc(["wave"])(Update("cam0", events=[START, END], state=state({3: "wave"}))) == {
        "/streamsig/start": ["cam0", 3, "wave", 0.75],
        "/streamsig/end": ["cam0", 3, "wave", 0.75, 1.5],
        "/streamsig/cam0/0/present": [1],
        "/streamsig/cam0/0/wave/score": [0.5],
        "/streamsig/cam0/0/wave/active": [1],
        "/streamsig/cam0/0/wave/progress": [0.25],
        "/streamsig/cam0/0/wave/count": [17],
    }


def test_osc_slots_stay_with_their_person_are_cleared_and_reused(osc):
    send = osc(["wave"])

    def slots(update):
        heard = send(update)
        return [
            heard[f"/streamsig/cam0/{slot}/{what}"][0]
            for slot in (0, 1)
            for what in ("present", "wave/active")
        ]

    assert slots(Update("cam0", state=state({5: "wave", 8: "none"}))) == [1, 1, 1, 0]
    assert slots(Update("cam0", state=state({8: "wave"}))) == [0, 0, 1, 1]
    assert slots(Update("cam0", state=state({8: "wave", 9: "none"}))) == [1, 0, 1, 1]
    assert slots(Update("cam0", gone=True)) == [0, 0, 0, 0]


def test_odd_names_stay_text_in_osc_and_get_safe_addresses_of_their_own(osc):
    event = replace(START, label="挥手", stream="hall #1")
    heard = osc(ODD_LABELS)(Update("hall #1", events=[event], state=state({0: "挥手"}, ODD_LABELS)))
    assert heard.pop("/streamsig/start")[::2] == ["hall #1", "挥手"]
    assert len(heard) == 1 + 4 * len(ODD_LABELS)
    assert all(address.isascii() and not set(address) & set(" #*,?[]{}") for address in heard)
    assert {address.count("/") for address in heard} == {4, 5}


@pytest.mark.parametrize("target", ["9000", "127.0.0.1", "127.0.0.1:0", "127.0.0.1:70000"])
def test_a_bad_osc_target_is_refused(target):
    with pytest.raises(StreamsigError, match="HOST:PORT"):
        OscSink(target)


def write_events(path, events):
    log = EventLogSink(path)
    for event in events:
        log.write(event)
    log.close()
    return path.read_text(encoding="utf-8")


def test_event_files_are_added_to_even_after_a_crash(tmp_path):
    path = tmp_path / "events.jsonl"
    path.write_text(write_events(path, [START]) + '{"v": 1, "ru')
    first, _, last = write_events(path, [END]).splitlines()
    assert [json.loads(first), json.loads(last)] == [START.message(), END.message()]


def test_odd_labels_stay_text_in_a_csv_of_events(tmp_path):
    write_events(path := tmp_path / "events.csv", [replace(START, stream="@cam", start=-1.0)])
    first, *rows = csv.DictReader(
        io.StringIO(write_events(path, [replace(END, label=it) for it in ODD_LABELS]))
    )
    assert (first["stream"], first["start"], first["end"]) == ("'@cam", "-1.0", "")
    assert [row["label"] for row in rows] == [label.replace("=", "'=") for label in ODD_LABELS]


def test_a_csv_of_events_has_count_and_range_unless_it_was_begun_without_them(tmp_path):
    (row,) = csv.DictReader(io.StringIO(write_events(tmp_path / "new.csv", [END])))
    assert (row["count"], row["range"]) == ("17", "0.8")
    (tmp_path / "old.csv").write_text(",".join(list(row)[:-3]) + "\n")
    (old,) = csv.DictReader(io.StringIO(write_events(tmp_path / "old.csv", [END])))
    assert old == dict(list(row.items())[:-3])


@pytest.mark.parametrize("name", ["poses.csv", "model.ssm"])
def test_another_kind_of_file_is_left_alone(tmp_path, name):
    (path := tmp_path / name).write_text("time,pelvis_x\n")
    with pytest.raises(StreamsigError, match="something other than events"):
        EventLogSink(path)
    assert path.read_text() == "time,pelvis_x\n"


def test_recordings_stay_in_their_folder_and_overwrite_nothing(tmp_path):
    (tmp_path / "cam0.csv").write_text("mine")
    recorder = RecorderSink(tmp_path)
    for stream in ("cam0", "..", "..\\up", "挥" * 100):
        recorder.write(Update(stream, frame()))
    recorder.write(Update("cam0", frame(1.0, "coco17")))
    assert len(list(tmp_path.glob("*.csv"))) == 6
    assert (tmp_path / "cam0.csv").read_text() == "mine"
    # Each frame is on its way to the disk as soon as it is written.
    assert [next(read_frames(tmp_path / f"cam0-{n}.csv")).layout.name for n in (2, 3)] == [
        "kinect20",
        "coco17",
    ]
    recorder.close()


def test_the_terminal_shows_label_and_confidence_as_plain_text():
    scene, console, label = Scene(), Console(file=io.StringIO(), width=100), "[red]挥手\x1b[2J"
    scene.send(Update("[b]cam", frame(), [3], [START], state({3: label}, [label])))
    scene.send(Update("[b]cam", events=[END]))
    console.print(table_of(scene.panels()))
    row = console.file.getvalue().splitlines()[1]
    assert all(text in row for text in ("[b]cam", "person 3", "[red]挥手\\x1b[2J", "50%", "wave"))
    scene.send(Update("[b]cam", gone=True))
    assert not scene.panels()


def test_the_terminal_keeps_a_sets_count_and_progress_between_repetitions():
    scene, console = Scene(), Console(file=io.StringIO(), width=80)
    scene.send(Update("cam0", frame(), [3], [START, END], state({3: "none"})))
    console.print(table_of(scene.panels()))
    assert {"person", "━━╸", "17", "wave"} <= set(console.file.getvalue().splitlines()[1].split())


def test_a_slow_output_loses_the_least_important_and_says_so(caplog):
    go, written = threading.Event(), []
    thread = BackgroundSink("the disk")
    thread.write, thread.limit, thread.hurry = lambda item: go.wait() and written.append(item), 10, True
    for number in range(1000):
        thread.put(number)
    thread.put("event", vital=True)
    thread.close()
    assert thread.stuck
    go.set()
    until(lambda: written[-1:] == ["event"])
    assert len(written) <= 12
    assert caplog.messages == ["Writing to the disk is too slow, and some of it is left out."]


def test_a_full_disk_is_reported_and_the_file_is_closed(caplog):
    def fail(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    thread = BackgroundSink("poses")
    thread.write, thread.finish = fail, (finished := threading.Event()).set
    thread.put("frame")
    with pytest.raises(StreamsigError):
        thread.close()
    assert finished.is_set()
    assert "Cannot write to poses: No space left on device. Recognition goes on" in caplog.text


def two_hands():
    left, right = state({3: "wave"}).people[0], state({3: "none"}).people[0]
    people = [
        replace(left, part="left_hand"),
        replace(right, part="right_hand", scores={"wave": 0.25, "none": 0.75}),
    ]
    return Update("cam0", frame(), [3], [replace(START, part="left_hand")], replace(state({}), people=people))


def test_osc_gives_both_hands_one_slot_and_each_its_own_channels(osc):
    send = osc(["wave", "bow"])
    heard = send(two_hands())
    assert heard.pop("/streamsig/start") == ["cam0", 3, "wave", 0.75, "left_hand"]
    channels = {address.removeprefix("/streamsig/cam0/0/"): value for address, [value] in heard.items()}
    assert len(channels) == 9 + 2 * 5
    assert [channels[f"{part}wave/score"] for part in ("", "left_hand/", "right_hand/")] == [0.5, 0.5, 0.25]
    assert [channels[f"{part}wave/active"] for part in ("", "left_hand/", "right_hand/")] == [1, 1, 0]
    assert channels["wave/count"] == 34
    assert send(Update("cam0", state=state({}))) == {address: [0] for address in heard}


def test_the_terminal_and_a_csv_of_events_name_the_hand(tmp_path):
    scene, console = Scene(), Console(file=io.StringIO(), width=80)
    scene.send(update := two_hands())
    console.print(table_of(scene.panels()))
    _, left, right, _ = console.file.getvalue().splitlines()
    assert ("left hand" in left, "17" in left, "right hand" in right, "17" in right) == (
        True,
        True,
        True,
        False,
    )
    (row,) = csv.DictReader(io.StringIO(write_events(tmp_path / "events.csv", update.events)))
    assert row["part"] == "left_hand"
