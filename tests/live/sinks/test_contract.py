"""What every sink does. A new module under `live/sinks/` needs a line in `SINKS`."""

import pkgutil
import socket
import threading
from dataclasses import replace

import psutil
import pytest

from streamsig.capture.performer import take
from streamsig.live import sinks
from streamsig.live.sinks.event_log import EventLogSink
from streamsig.live.sinks.keys import KeySink
from streamsig.live.sinks.osc import OscSink
from streamsig.live.sinks.recorder import RecorderSink
from streamsig.live.sinks.stdout import PrintSink
from streamsig.live.sinks.video import VideoSink
from streamsig.live.sinks.websocket import WebSocketSink
from streamsig.live.sinks.zeromq import PublishSink
from streamsig.live.updates import Lag, Stats, Update
from streamsig.recognition.messages import Event, PersonState, State
from tests.displays import virtual_display
from tests.peers import ANY_PORT, until

SINKS = {
    "event_log": lambda folder, port: EventLogSink(folder / "events.csv"),
    "keys": lambda folder, port: KeySink({"wave": "right"}),
    "osc": lambda folder, port: OscSink(f"127.0.0.1:{port}"),
    "recorder": lambda folder, port: RecorderSink(folder),
    "stdout": lambda folder, port: PrintSink(states=True),
    "video": lambda folder, port: VideoSink(folder / "out.avi"),
    "websocket": lambda folder, port: WebSocketSink(0),
    "zeromq": lambda folder, port: PublishSink(ANY_PORT),
}
FRAME = next(take("wave").frames("cam0"))


def updates():
    """Every shape of update: a body, a swap to a model of hands, no model, stats, and streams that go."""
    for time, (label, part) in enumerate([("wave", None), ("<b>挥手</b>", "left_hand")]):
        start = Event(
            type="start",
            id=time,
            stream="cam0",
            person=0,
            part=part,
            time=time,
            label=label,
            confidence=1,
            start=time,
        )
        end = Event(**start.message() | {"type": "end", "end": time, "reason": "stopped"})
        busy = PersonState(person=0, part=part, label=label, id=time, scores={label: 1, "none": 0})
        frame = replace(FRAME, time=time / 30)
        yield Update(
            "cam0", frame, [0], [start], State(stream="cam0", time=time, people=[busy]), labels=[label]
        )
        yield Update("cam0", replace(frame, time=frame.time + 0.01), [None], labels=[label], recording=True)
        yield Update("cam0", events=[end], state=State(stream="cam0", time=time, people=[]), labels=[label])
    idle = PersonState(person=0, label="none", id=None, scores={"none": 1})
    yield Update("cam0", replace(FRAME, time=0.1), [0], state=State(stream="cam0", time=2, people=[idle]))
    yield Update("", stats=Stats(fps=0, lag=Lag(), frames=0, dropped=0, refused=0, streams={}))
    yield from (Update(stream, gone=True) for stream in ("cam0", "never seen"))


@pytest.fixture(params=SINKS)
def make(request, tmp_path, closed, monkeypatch):
    receiver = closed(socket.socket(type=socket.SOCK_DGRAM))
    receiver.bind(("127.0.0.1", 0))

    def make():
        return SINKS[request.param](tmp_path, receiver.getsockname()[1])

    if request.param != "keys":
        yield make
        return
    with virtual_display() as display:
        monkeypatch.setenv("DISPLAY", display["DISPLAY"])
        yield make


def held():
    process = psutil.Process()
    return {*threading.enumerate(), *process.net_connections(), *(file.path for file in process.open_files())}


def test_every_sink_is_checked():
    modules = {module.name for module in pkgutil.iter_modules(sinks.__path__)}
    assert modules - {"background"} == set(SINKS)


@pytest.mark.parametrize("given", [updates, list], ids=["every shape of update", "none"])
def test_a_sink_takes_updates_from_another_thread_and_releases_all_when_closed(make, given, caplog):
    before, sink, failures = held(), make(), []

    def send():
        try:
            for update in given():
                sink.send(update)
        except Exception as error:
            failures.append(error)

    (thread := threading.Thread(target=send)).start()
    thread.join()
    sink.close()
    sink.close()
    assert not failures
    assert "goes on without" not in caplog.text
    until(lambda: held() <= before, 5)
