import asyncio
import threading
import time

import msgspec
import pytest

import streamsig
from streamsig.capture.network.keys import Keys
from streamsig.capture.network.link import Link
from streamsig.live import ledger
from tests.commands import run
from tests.peers import ANY_PORT, Publisher, assert_paired, free_endpoint

START = {"v": 1, "run": "a", "seq": 0, "type": "start", "id": 0, "person": 0, "time": 1.0, "label": "wave"}
START |= {"stream": "cam0", "confidence": 0.9, "start": 0.5, "from_the_future": True}


def action(number, stream="cam0", label="wave"):
    start = START | {"seq": 2 * number, "id": number, "stream": stream, "label": label}
    return [start, start | {"seq": 2 * number + 1, "type": "end", "end": 1.0, "reason": "finished"}]


@pytest.fixture
def tell(closed):
    """Publishes these events once someone has subscribed, and gives the endpoint at once."""
    threads = []

    def tell(events):
        peer = closed(Publisher())

        def send():
            peer.await_subscriber()
            time.sleep(0.1)
            for event in events:
                peer.send(*event if isinstance(event, tuple) else (f"event/{event['stream']}/", event))

        threads.append(threading.Thread(target=send))
        threads[-1].start()
        return peer.endpoint

    yield tell
    for thread in threads:
        thread.join()


def first(count, subscription):
    with subscription:
        return [next(subscription) for _ in range(count)]


def test_it_filters_by_stream_and_label(tell):
    endpoint = tell([*action(0, "cam10"), *action(0, "cam1", "clap"), *action(1, "cam1")])
    subscription = streamsig.subscribe(endpoint, streams="cam1", labels=["wave"], seconds=30)
    assert [(e.stream, e.label, e.type) for e in first(2, subscription)] == [
        ("cam1", "wave", "start"),
        ("cam1", "wave", "end"),
    ]
    assert subscription.missed == 0


def test_it_reports_a_gap_and_ends_the_orphan(tell, caplog):
    subscription = streamsig.subscribe(tell([action(0)[0], *action(2)]), gaps=True, seconds=30)
    heard = first(5, subscription)
    assert [end["reason"] for end in assert_paired(heard)] == ["lost", "finished"]
    assert (heard[1].type, heard[1].missed, subscription.missed) == ("gap", 3, 3)
    assert "missed 3 of the messages on event/cam0/" in caplog.text


def test_after_a_stall_it_sees_the_gap_and_learns_the_state(closed):
    link = closed(Link(ANY_PORT, Keys(), bind=True))
    subscription = closed(streamsig.subscribe(link.endpoint, states=True, seconds=60))

    def publish(seq, open_id, padding=""):
        people = [{"person": 0, "label": "wave", "id": open_id, "scores": {"wave": 0.9}}]
        state = {"run": "a", "seq": seq, "stream": "cam0", "time": seq, "people": people, "padding": padding}
        link.send(b"state/cam0/", msgspec.json.encode(state))

    link.settle()
    for seq in range(20_000):  # far more than all the queues hold
        publish(seq, 0, "x" * 2000)
    heard = []
    for seq, message in enumerate(subscription, 20_000):
        publish(seq, 1)
        if message.type != "state":
            heard.append((message.type, message.id, message.reason))
        if len(heard) == 3:
            break
    assert heard == [("start", 0, None), ("end", 0, "lost"), ("start", 1, None)]
    assert subscription.missed > 1000


def test_it_ends_the_event_of_a_publisher_that_died(tell, monkeypatch):
    monkeypatch.setattr(ledger, "LOST_SECONDS", 0.2)
    began, (_, end) = time.monotonic(), first(2, streamsig.subscribe(tell([START]), seconds=30))
    assert end.reason == "lost"
    assert time.monotonic() - began < 20


def test_it_skips_what_it_cannot_read(tell, caplog):
    junk = [("event/cam0/", b"{"), ("event/cam0/",), ("state/cam0/", START), START | {"v": 2, "label": "new"}]
    assert first(1, streamsig.subscribe(tell([*junk, START]), seconds=30))[0].label == "wave"
    assert "version 2" in caplog.text


def test_it_merges_several_publishers(tell):
    heard = first(4, streamsig.subscribe([tell(action(0, "a")), tell(action(0, "b"))], seconds=30))
    assert {end["stream"] for end in assert_paired(heard)} == {"a", "b"}


def test_the_asyncio_form_leaves_the_event_loop_free_and_can_be_cancelled(tell):
    endpoint, heard = tell(action(0)), []

    async def listen():
        async for event in streamsig.subscribe_async(endpoint):
            heard.append(event)

    async def main():
        task = asyncio.create_task(listen())
        async with asyncio.timeout(30):
            while len(heard) < 2:
                await asyncio.sleep(0.01)
        task.cancel()
        await asyncio.wait([task])
        return task.cancelled()

    assert asyncio.run(main())
    assert heard == [msgspec.convert(event, streamsig.Event) for event in action(0)]


def test_the_command_prints_json_and_ends_what_is_open_when_it_stops(tell):
    messages = run("subscribe", tell([*action(0), action(1)[0]]), "--json", "--seconds", 2).messages
    assert [end["reason"] for end in assert_paired(messages)] == ["finished", "lost"]


def test_a_label_cannot_steer_the_terminal(tell):
    outcome = run("subscribe", tell(action(0, label="\x1b[2J挥手")), "--seconds", 2)
    assert "\\x1b[2J挥手" in outcome.out


def test_silence_gets_a_hint(monkeypatch):
    monkeypatch.setattr("streamsig.live.subscriber.HINT_SECONDS", 0)
    assert "Is `streamsig live` publishing there" in run("subscribe", free_endpoint(), "--seconds", 0.5).err
