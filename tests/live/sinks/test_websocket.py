import asyncio
import socket
import subprocess
import time
from dataclasses import replace

import aiohttp
import numpy as np
import pytest

from streamsig.capture.performer import take
from streamsig.errors import StreamsigError
from streamsig.live.sinks import websocket
from streamsig.live.sinks.websocket import WebSocketSink
from streamsig.live.updates import Update
from streamsig.recognition.messages import Event, State
from tests.browsers import chromium
from tests.commands import STREAMSIG
from tests.peers import until

START = Event(
    type="start", id=0, stream="cam0", person=3, time=1, label="<b>挥手</b>", confidence=0.9, start=0.5
)
STATE = State(stream="cam0", time=1, people=[])
FRAME = next(take("wave").frames("cam0"))


@pytest.fixture
def sink(closed):
    return closed(WebSocketSink(0, ["https://Example.com/"]))


def heard(sink, act, query="", **settings):
    """What a client gets from when it has connected until `act` has returned and the sink is closed."""

    async def listen():
        async with aiohttp.ClientSession() as http:
            client = await http.ws_connect(f"ws://127.0.0.1:{sink.port}/{query}", **settings)
            acting = asyncio.create_task(asyncio.to_thread(lambda: (act(), sink.close())))
            messages = [message.json() async for message in client]
            await acting
            return messages

    return asyncio.run(listen())


def test_a_client_gets_the_published_messages_in_order_and_no_poses(sink):
    event, state = heard(sink, lambda: sink.send(Update("cam0", FRAME, [3], [START], STATE)))
    assert event.pop("sent") == state.pop("sent") == pytest.approx(time.time(), abs=60)
    assert [event, state] == [START.message(), STATE.message()]


def test_poses_come_on_request_under_our_person_numbers(sink):
    points = np.concatenate([FRAME.points * np.nan, FRAME.points])
    points[1, 0] = np.nan
    update = Update("cam0", replace(FRAME, points=points, ids=("a", "b")), [None, 3], [START])
    pose, event = heard(sink, lambda: sink.send(update), "?poses=1")
    assert (pose["type"], pose["stream"], pose["layout"], event["type"]) == (
        "pose",
        "cam0",
        "kinect20",
        "start",
    )
    assert pose["people"] == [{"id": 3, "points": [None, *points[1, 1:].tolist()]}]


@pytest.mark.parametrize(
    "origin", ["http://localhost:3000", "http://127.0.0.1", "http://[::1]:8", "https://example.com"]
)
def test_pages_on_loopback_and_from_a_named_origin_are_served(sink, origin):
    assert len(heard(sink, lambda: sink.send(Update("cam0", state=STATE)), origin=origin)) == 1


@pytest.mark.parametrize(
    "origin",
    [
        "null",
        "http://example.com",
        "https://example.com:8443",
        "http://localhost.example.com",
        "http://127.0.0.1.example",
    ],
)
def test_other_pages_are_refused(sink, origin):
    with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
        heard(sink, list, origin=origin)


def test_a_bad_origin_or_a_port_that_is_taken_gets_a_way_out(sink):
    with pytest.raises(StreamsigError, match=r"such as https://example\.com"):
        WebSocketSink(0, ["example.com"])
    with pytest.raises(StreamsigError, match="another program has it"):
        WebSocketSink(sink.port)


def test_a_slow_client_misses_poses_and_no_event(sink, monkeypatch):
    monkeypatch.setattr(websocket, "MAX_LAG", 0.02)

    async def listen_late():
        async with aiohttp.ClientSession() as http:
            client, types = await http.ws_connect(f"ws://127.0.0.1:{sink.port}/?poses=1"), []
            for number in range(4000):  # this blocks the client's loop, so nothing is read
                sink.send(Update("cam0", FRAME, [3], [START] * (number % 100 == 99)))
                time.sleep(0.0002)
            while types.count("start") < 40:
                types.append((await client.receive_json(timeout=30))["type"])
            return types

    assert 0 < asyncio.run(listen_late()).count("pose") < 2000


def test_a_stalled_client_is_dropped_and_holds_up_neither_others_nor_the_close(sink, closed, monkeypatch):
    monkeypatch.setattr(websocket, "MAX_WAITING", 3000)
    stalled = closed(socket.create_connection(("127.0.0.1", sink.port)))
    stalled.sendall(
        b"GET / HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
        b"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"
    )
    assert b"101" in stalled.recv(100)

    def flood():
        for _ in range(100):
            sink.send(Update("cam0", events=[START] * 100))
            time.sleep(0.01)
        until(lambda: [len(client._waiting) for client in sink._clients] == [0])

    assert len(heard(sink, flood)) == 10_000


def test_the_example_page_reacts_to_the_demo(performer_model_path):
    command = [
        *STREAMSIG,
        "demo",
        "--model",
        performer_model_path,
        "--no-publish",
        "--no-window",
        "--speed",
        "2",
    ]
    with (
        chromium() as browser,
        subprocess.Popen([*command, "--websocket", "0"], stderr=subprocess.PIPE, text=True) as demo,
    ):
        try:
            page, errors = browser.new_page(), []
            page.on("pageerror", lambda error: errors.append(error))
            page.goto(next(line for line in demo.stderr if "example" in line).split()[-1])
            page.locator("body.active").wait_for(timeout=60_000)
            assert page.locator("p").inner_text().split()[0] in ("wave", "clap", "punch")
            demo.terminate()
            page.get_by_text("Waiting for streamsig").wait_for()
            assert (demo.wait(30), errors) == (0, [])
        finally:
            demo.kill()
