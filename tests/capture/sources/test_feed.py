import time

import pytest

from streamsig.capture.sources import Arrival, Refusal, pacing
from streamsig.capture.sources import feed as feeds
from streamsig.capture.sources.feed import Feed, FeedSource
from streamsig.capture.sources.pacing import MAX_LAG
from tests.peers import ANY_PORT, Publisher, pose, until


@pytest.fixture
def connected(closed):
    def connect(**settings):
        peer = closed(Publisher())
        feed = Feed(FeedSource(peer.endpoint, **settings))
        closed(feed.link)
        until(lambda: feed.take() or peer.joined())
        return peer, feed

    return connect


@pytest.fixture
def never_late(monkeypatch):
    """So that a busy machine does not count as a stall."""
    for module in (feeds, pacing):
        monkeypatch.setattr(module, "MAX_LAG", 60)


def take_until(feed, last):
    """Everything up to the frame with the time `last`."""
    taken, deadline = [], time.monotonic() + 30
    while not any(isinstance(it, Arrival) and it.frame.time == last for it in taken[-20:]):
        assert time.monotonic() < deadline
        taken += feed.take()
    return taken


def test_a_burst_that_can_be_kept_up_with_loses_nothing(connected, never_late):
    peer, feed = connected()
    for number in range(100):
        peer.send("pose/cam0/", pose(number / 30))
    assert [arrival.frame.time for arrival in take_until(feed, 99 / 30)] == [n / 30 for n in range(100)]


def test_after_a_stall_it_skips_what_tcp_has_buffered_and_counts_it(connected):
    peer, feed = connected()
    for number in range(6000):  # three times ZeroMQ's own queue
        peer.send("pose/cam0/", pose(number))
    time.sleep(MAX_LAG + 0.1)
    taken = take_until(feed, 5999)
    assert len(taken) < 1000
    assert len(taken) + sum(arrival.dropped for arrival in taken) == 6000


def test_a_flooding_stream_neither_delays_nor_thins_another(connected, never_late, monkeypatch):
    monkeypatch.setattr(feeds, "MAX_QUEUE_BYTES", 20_000)
    peer, feed = connected()
    for number in range(1, 6):
        for _ in range(200):
            peer.send("pose/flood/", pose())
        peer.send("pose/calm/", pose(number))
    taken = take_until(feed, 5)
    assert [it.frame.time for it in taken if it.frame.stream == "calm"] == [1, 2, 3, 4, 5]
    assert len(taken) < 500


@pytest.mark.parametrize("bodies", [[], [pose(), b"extra"], [pose(padding="x" * (1 << 20))]], ids=len)
def test_a_message_of_the_wrong_size_is_refused_and_the_feed_goes_on(connected, bodies):
    peer, feed = connected()
    peer.send("pose/cam0/", *bodies)
    peer.send("pose/cam0/", pose(1))
    refusal, _ = take_until(feed, 1)
    assert isinstance(refusal, Refusal)
    assert "one JSON part, of at most 1 MiB" in refusal.reason


def test_streams_are_chosen_by_name_or_prefix(connected):
    peer, feed = connected(streams=["hall-*", "cam1"])
    time.sleep(0.1)
    peer.joined()
    for number, name in enumerate(["cam10", "cam1", "yard", "hall-2"]):
        peer.send(f"pose/{name}/", pose(number))
    assert [arrival.frame.stream for arrival in take_until(feed, 3)] == ["cam1", "hall-2"]


def test_a_bound_feed_tells_its_senders_apart(closed):
    feed = Feed(FeedSource(ANY_PORT, bind=True))
    endpoint, origins = closed(feed.link).endpoint, []
    peers = [closed(Publisher(endpoint, connect=True)) for _ in range(2)]
    for peer in peers:
        until(lambda peer=peer: feed.take() or peer.joined())
    for number in range(3):
        peers[number % 2].send("pose/cam0/", pose(number))
        origins.append(take_until(feed, number)[-1].origin)
    assert origins[0] == origins[2] != origins[1]
