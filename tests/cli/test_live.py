"""`streamsig live` as a real process, between real sockets on loopback."""

import csv
import json
import os
import signal
import socket
import subprocess
import threading
import time
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import psutil
import pytest
import zmq
from pythonosc.osc_message import OscMessage

import streamsig
from benchmarks.mutations import mutated_messages
from streamsig.capture.network.keys import generate
from streamsig.capture.performer import Cue, perform
from streamsig.capture.writing import write_recording
from tests.commands import STREAMSIG, run
from tests.peers import ANY_PORT, Listener, Publisher, assert_paired, free_endpoint, pose

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and named pipes")
ROUTINE = list(perform([1.0, "wave", 1.5, "punch", 1.5], 7).frames())
LONG_WAVE = list(perform([1.0, Cue("wave", seconds=60)], 7).frames())
WAVING = LONG_WAVE[:90]
AT_ONCE = ["--speed", "inf", "--no-publish", "--no-window"]


def essence(messages, *others):
    return [
        {k: v for k, v in message.items() if k not in ("run", "file", "sent", *others)}
        for message in messages
    ]


class Live:
    """The process, with a listener that is there before it."""

    def __init__(self, model, arguments, publish=None, stdout=subprocess.PIPE):
        self.publish = publish or free_endpoint()
        self.listener = Listener(self.publish)
        command = [*STREAMSIG, "live", "--model", model, "--json", "--no-window", "--publish", self.publish]
        self.process = psutil.Popen([*command, *arguments], stdout=stdout, stderr=subprocess.PIPE, text=True)
        self.next = self.listener.next

    def stop(self, number=signal.SIGTERM):
        """The printed messages, which must pair up."""
        self.process.send_signal(number)
        out, self.err = self.process.communicate(timeout=30)
        assert self.process.returncode == 0, self.err
        assert_paired(messages := [json.loads(line) for line in out.splitlines()])
        return messages

    def close(self):
        with self.process, suppress(psutil.NoSuchProcess):
            self.process.kill()
        self.listener.close()


@pytest.fixture
def live(performer_model_path, closed):
    return lambda *arguments, **settings: closed(Live(performer_model_path, arguments, **settings))


@pytest.fixture
def fed(live, closed):
    """A sender, and a `live` that has connected to it and is running."""

    def start(*arguments, **settings):
        sender = closed(Publisher())
        process = live(sender.endpoint, *arguments, **settings)
        process.next(type="stats")
        sender.await_subscriber()
        return sender, process

    return start


@pytest.fixture
def keep_sending():
    """Plays frames in the background, at their own pace, until the test ends."""
    done, threads = threading.Event(), []

    def start(sender, frames):
        def send():
            began = time.monotonic()
            for frame in frames:
                if done.wait(max(began + frame.time - time.monotonic(), 0)):
                    return
                sender.send("pose/cam0/", pose(frame.time, frame.points))

        threads.append(threading.Thread(target=send))
        threads[-1].start()

    yield start
    done.set()
    for thread in threads:
        thread.join()


def test_a_replay_gives_the_events_of_detect_on_every_output(live, performer_model_path, closed, tmp_path):
    write_recording(recording := tmp_path / "take.csv", ROUTINE)
    osc = closed(socket.socket(type=socket.SOCK_DGRAM))
    osc.bind(("127.0.0.1", 0))
    osc.settimeout(120)
    files = ["--events", tmp_path / "e.jsonl", "--events", tmp_path / "e.csv", "--record", tmp_path / "kept"]
    process = live(recording, "--speed", "2", "--osc", f"127.0.0.1:{osc.getsockname()[1]}", *files)
    while (packet := OscMessage(osc.recv(4096))).address != "/streamsig/end":
        pass
    assert packet.params[:3] == ["take", 0, "wave"]
    process.next(type="end", label="punch")
    out, err = process.process.communicate(timeout=60)
    assert process.process.returncode == 0, err

    def detected(path):
        return essence(run("detect", path, "--model", performer_model_path, "--json").messages)

    heard, printed = process.listener.heard, essence(map(json.loads, out.splitlines()))
    assert [end["label"] for end in assert_paired(map(json.loads, out.splitlines()))] == ["wave", "punch"]
    assert printed == detected(recording) == detected(tmp_path / "kept/take.csv")
    assert printed == essence(message for topic, message in heard if topic == "event/take/")
    assert (tmp_path / "e.jsonl").read_text() == out
    assert [row["label"] for row in csv.DictReader((tmp_path / "e.csv").read_text().splitlines())] == [
        m["label"] for m in printed
    ]
    states = [message for topic, message in heard if topic == "state/take/"]
    assert [state["seq"] for state in states] == list(range(len(states)))  # the first one is not lost
    assert states[-1]["sent"] == pytest.approx(time.time(), abs=60)


@posix_only
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_on_a_silent_feed_ends_everything_within_a_second(
    fed, performer_model_path, tmp_path, number
):
    sender, process = fed("--record", tmp_path)
    sender.play(WAVING, speed=6)
    process.next(type="start")
    began, messages = time.monotonic(), process.stop(number)
    assert time.monotonic() - began < 1 + max(os.getloadavg()[0] / os.cpu_count() - 1, 0)
    assert process.next(type="end")["reason"] == messages[-1]["reason"]
    assert messages[-1]["reason"] in ("stopped", "silent")  # on a busy machine, the second may be up
    replayed = run("detect", tmp_path / "cam0.csv", "--model", performer_model_path, "--json").messages
    assert essence(replayed) == essence(messages)


@posix_only
def test_after_a_pause_of_ten_seconds_it_is_back_in_the_present_at_once(fed, keep_sending):
    sender, process = fed()
    keep_sending(sender, LONG_WAVE)
    began = time.time()
    process.next(type="start")
    memory = process.process.memory_info().rss
    process.process.suspend()
    time.sleep(10)
    process.process.resume()
    resumed = time.time()
    while (state := process.next(type="state"))["time"] < resumed - began - 0.5:
        pass
    assert state["sent"] - resumed < 1
    process.next(type="start")
    process.next(type="stats")
    stats = process.next(type="stats")
    assert stats["dropped"] > 250
    assert stats["lag"]["p50"] < 0.2
    assert process.process.memory_info().rss < 1.05 * memory
    assert [end["reason"] for end in assert_paired(process.stop())] == ["silent", "stopped"]
    assert "dropped frames" in process.err


@posix_only
def test_floods_and_bad_messages_leave_a_healthy_stream_and_the_memory_alone(live, closed, keep_sending):
    process = live(feed := free_endpoint(), "--bind")
    process.next(type="stats")
    healthy, wild = (closed(Publisher(feed, connect=True)) for _ in range(2))
    healthy.await_subscriber()
    wild.await_subscriber()
    memory = process.process.memory_info().rss
    keep_sending(healthy, ROUTINE + [replace(ROUTINE[-1], time=f.time) for f in LONG_WAVE[len(ROUTINE) :]])
    for parts in islice(mutated_messages(1), 1000):
        wild.send(*parts)
    body = json.dumps(pose("%a", ROUTINE[0].points.round(3))).replace('"%a"', "%a").encode()
    for number in range(30_000):
        wild.socket.send_multipart([b"pose/flood/", body % (number / 15)])
    process.next(type="end", stream="cam0", label="punch")
    stats = process.next(type="stats")
    assert stats["streams"]["flood"]["dropped"] > 1000
    assert stats["refused"] > 100
    assert process.process.memory_info().rss < memory + 80e6
    ends = assert_paired(process.stop())
    assert [end["label"] for end in ends if end["stream"] == "cam0"] == ["wave", "punch"]
    assert 0 < process.err.count("Refused") <= 20


@posix_only
def test_sender_recognizer_and_subscriber_come_and_go_in_any_order(live, closed, keep_sending):
    feed, publish = free_endpoint(), free_endpoint()
    early = closed(streamsig.subscribe(publish, seconds=120))
    first = live(feed, publish=publish)
    first.next(type="stats")
    sender = Publisher(feed)
    sender.await_subscriber()
    sender.play(WAVING, speed=6)
    heard = [next(early)]
    sender.close()
    heard.append(next(early))

    keep_sending(closed(Publisher(feed)), LONG_WAVE)
    heard.append(next(early))
    with streamsig.subscribe(publish, seconds=30) as late:
        assert next(late).id == heard[-1].id
    first.process.kill()
    first.process.wait()
    second = live(feed, publish=publish)
    heard += [next(early), next(early)]
    second.stop()
    heard.append(next(early))
    assert [end["reason"] for end in assert_paired(heard)] == ["silent", "lost", "stopped"]
    assert heard[0].run != heard[-1].run


@posix_only
def test_stalled_outputs_hold_up_neither_recognition_nor_the_exit(fed, closed, tmp_path):
    os.mkfifo(disk := tmp_path / "events.jsonl")
    full = os.open(disk, os.O_RDWR | os.O_NONBLOCK)
    with suppress(BlockingIOError):
        while True:
            os.write(full, b"\n" * 512)
    with disk.open("w") as stdout:
        sender, process = fed("--events", disk, "--states", stdout=stdout)
    closed(Listener(process.publish))
    sender.play(ROUTINE, speed=4)
    process.next(type="end", label="punch")
    process.process.terminate()
    assert process.process.wait(timeout=5) == 1
    os.close(full)


@posix_only
def test_with_keys_only_the_allowed_send_and_read(live, closed, tmp_path):
    for name in ("hub", "allowed/friend", "stranger"):
        generate(tmp_path / name)
    hub, feed = tmp_path / "hub.key", free_endpoint()
    friend, stranger = (
        {"key": tmp_path / f"{n}.key_secret", "server_key": hub} for n in ("allowed/friend", "stranger")
    )
    process = live(feed, "--bind", "--key", tmp_path / "hub.key_secret", "--allow", tmp_path / "allowed")
    reader, spy = (
        closed(streamsig.subscribe(process.publish, stats=True, **keys)) for keys in (friend, stranger)
    )
    next(reader)
    senders = {"friend": friend, "stranger": stranger, "keyless": {}}
    senders = [
        closed(streamsig.PoseSender(feed, name, connect=True, **keys)) for name, keys in senders.items()
    ]
    for frame in WAVING:
        time.sleep(0.005)
        for sender in senders:
            sender.send(frame)
    assert next(message for message in reader if message.type == "start").stream == "friend"
    assert list(next(message for message in reader if message.type == "stats").streams) == ["friend"]
    spy.stop()
    assert not list(spy)
    assert not process.listener.socket.poll(0)
    process.stop()


@posix_only
def test_it_stops_when_the_reader_of_its_output_has_had_enough(live, tmp_path):
    write_recording(recording := tmp_path / "long.csv", LONG_WAVE)
    process = live(recording, "--states").process
    assert json.loads(process.stdout.readline())["type"] == "state"
    process.stdout.close()
    process.wait(timeout=20)
    assert "Error" not in process.stderr.read()


def test_it_takes_several_files_and_prints_lines_for_people(performer_model_path, tmp_path):
    for name in "ab":
        write_recording(tmp_path / f"{name}.csv", WAVING)
    outcome = run("live", tmp_path / "a.csv", tmp_path / "b.csv", "--model", performer_model_path, *AT_ONCE)
    assert outcome.status == 0, outcome.err
    assert all(
        f"{name}  person 0  {what:5}  wave" in outcome.out for name in "ab" for what in ("start", "end")
    )


def test_a_file_that_goes_bad_midway_ends_its_events_and_names_the_line(performer_model_path, tmp_path):
    write_recording(recording := tmp_path / "take.csv", LONG_WAVE)
    lines = recording.read_text().splitlines()
    lines[1500] = lines[1500].replace(".", "x")
    recording.write_text("\n".join(lines))
    outcome = run("live", recording, "--model", performer_model_path, "--json", *AT_ONCE)
    assert outcome.status == 2
    assert "1501" in outcome.err
    assert assert_paired(map(json.loads, outcome.out.splitlines()))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["absent.csv"], "There is no file absent.csv"),
        (["tcp://127.0.0.1"], "is not an endpoint"),
        (["tcp://0.0.0.0:5555", "--bind"], "streamsig keygen"),
        (["take.csv", "--publish", "tcp://*:5556"], "--insecure"),
        (["take.csv", "take.csv"], "Two sources are called 'take'"),
        (["take.csv", "--bind"], "for pose feeds"),
        (["take.csv", "--max-people", "3"], "--max-people has no effect on a recording"),
        (["webcam", "--speed", "2"], "no effect on a camera"),
        (["talk.mp4", "--layout", "coco17"], "no effect on a video"),
        ([ANY_PORT, "--bind", "--fps", "30"], "no effect on a pose feed"),
        (["take.csv", "--osc", "9000"], "HOST:PORT"),
        (["take.csv", "--record", "take.csv"], "cannot make the folder"),
        (["take.csv", "--events", "take.csv"], "something other than events"),
        (["take.csv", "--allow", "take.csv"], "your own key"),
        ([ANY_PORT, "--bind", "--layout", "kinekt20"], "Did you mean"),
        ([ANY_PORT, "--bind", "--stream", "a/b"], "without '/'"),
    ],
)
def test_a_mistake_gets_a_way_out(performer_model_path, tmp_path, monkeypatch, arguments, words):
    bind = zmq.Socket.bind
    monkeypatch.setattr(
        zmq.Socket, "bind", lambda it, to: bind(it, to) if to == ANY_PORT else pytest.fail(to)
    )
    monkeypatch.chdir(tmp_path)
    write_recording(tmp_path / "take.csv", WAVING[:5])
    publish = [] if "--publish" in arguments else ["--publish", ANY_PORT]
    outcome = run("live", "--model", performer_model_path, "--no-window", *publish, *arguments)
    assert (outcome.status, outcome.out) == (2, "")
    assert words in outcome.err
