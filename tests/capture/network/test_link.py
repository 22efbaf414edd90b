"""ZeroMQ's traps, and who gets in."""

import select
import socket
import sys
import threading
import time

import pytest
import zmq

from streamsig.capture.network import endpoints
from streamsig.capture.network import link as links
from streamsig.capture.network.keys import Keys, generate
from streamsig.capture.network.link import Link
from streamsig.errors import StreamsigError
from tests.peers import ANY_PORT, Listener, Publisher, free_endpoint, until

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="ipc:// needs Unix sockets")


def gets_through(publisher, subscriber, seconds=30.0):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        publisher.send(b"topic/", b"hello")
        time.sleep(0.01)
        if parts := subscriber.receive():
            return parts[1].bytes == b"hello"
    return False


@pytest.fixture
def keys(tmp_path):
    for name in ("server", "friend", "stranger"):
        generate(tmp_path / name)
    public = tmp_path / "server.key"
    return {
        "server": Keys.read(tmp_path / "server.key_secret", tmp_path / "friend.key"),
        "friend": Keys.read(tmp_path / "friend.key_secret", server_key=public),
        "stranger": Keys.read(tmp_path / "stranger.key_secret", server_key=public),
        "misled": Keys.read(tmp_path / "friend.key_secret", server_key=tmp_path / "stranger.key"),
        "keyless": Keys(),
    }


@pytest.mark.parametrize("host", ["*", "0.0.0.0", "[::]", "192.0.2.1", "eth0", "localhost.example", "127.1x"])
def test_binding_beyond_loopback_is_refused_before_any_socket_exists(host, monkeypatch):
    monkeypatch.setattr(zmq, "Context", None)
    with pytest.raises(StreamsigError, match=r"streamsig keygen.*--insecure"):
        Link(f"tcp://{host}:5556", Keys(), bind=True)


def test_keys_or_insecure_lift_the_refusal(keys, closed, monkeypatch, caplog):
    for module in (links, endpoints):
        monkeypatch.setattr(module, "is_local", lambda _: False)
    closed(Link(ANY_PORT, keys["server"], bind=True))
    assert not caplog.text
    closed(Link(ANY_PORT, Keys(insecure=True), bind=True))
    assert "Anyone who can reach" in caplog.text
    with pytest.raises(StreamsigError, match="--allow"):
        Link(ANY_PORT, keys["friend"], bind=True)


@pytest.mark.parametrize(
    "endpoint",
    ["5556", "127.0.0.1:5556", "tcp://127.0.0.1", "tcp://127.0.0.1:70000", "udp://127.0.0.1:1", "ipc://"],
)
def test_what_is_no_endpoint_is_refused(endpoint):
    with pytest.raises(StreamsigError, match="is not an endpoint"):
        Link(endpoint, Keys(), bind=True)


def test_a_port_in_use_is_named(closed):
    first = closed(Link(ANY_PORT, Keys(), bind=True))
    with pytest.raises(StreamsigError, match=f"{first.endpoint}.*stop the program"):
        Link(first.endpoint, Keys(), bind=True)


@pytest.mark.parametrize("server_publishes", [True, False])
def test_only_an_allowed_key_can_read_or_send(keys, closed, server_publishes):
    ours, theirs = (None, [""]) if server_publishes else ([""], None)
    server = closed(Link(ANY_PORT, keys["server"], bind=True, topics=ours))

    def pair(name):
        client = closed(Link(server.endpoint, keys[name], bind=False, topics=theirs))
        return (server, client) if server_publishes else (client, server)

    for name in ("stranger", "misled", "keyless"):
        assert not gets_through(*pair(name), seconds=0.4)
    assert gets_through(*pair("friend"))


def test_nobody_gets_in_once_the_authenticator_has_died(keys, closed, monkeypatch):
    monkeypatch.setattr(links, "_authenticate", lambda socket, _: socket.close())
    server = closed(Link(ANY_PORT, keys["server"], bind=True))
    time.sleep(0.1)
    for name in ("stranger", "friend"):
        client = closed(Link(server.endpoint, keys[name], bind=False, topics=[""]))
        assert not gets_through(server, client, seconds=0.5)


def test_a_restarted_receiver_gets_no_old_messages(closed):
    endpoint = free_endpoint()
    sender, first = closed(Link(endpoint, Keys(), bind=False)), Link(endpoint, Keys(), bind=True, topics=[""])
    assert gets_through(sender, first)
    first.close()
    time.sleep(0.2)
    for _ in range(100):
        sender.send(b"topic/", b"old")
        time.sleep(0.002)
    assert gets_through(sender, closed(Link(endpoint, Keys(), bind=True, topics=[""])))


def test_a_frame_over_the_backstop_does_not_silence_a_subscriber_for_good(closed, monkeypatch):
    monkeypatch.setattr(links, "BACKSTOP_BYTES", 1000)
    monkeypatch.setattr(links, "REOPEN_SECONDS", 0.3)
    peer = closed(Publisher())
    link = closed(Link(peer.endpoint, Keys(), bind=False, topics=[""]))
    peer.await_subscriber()
    peer.send("topic/", bytes(2000))
    assert gets_through(peer, link)


def test_a_link_that_dies_without_closing_is_replaced(closed, monkeypatch):
    monkeypatch.setattr(links, "REOPEN_SECONDS", 0.3)
    peer, door, routes = closed(Publisher()), closed(socket.create_server(("127.0.0.1", 0))), {}
    done, cut = threading.Event(), set()

    def relay():
        while not done.is_set():
            for ready in select.select([door, *routes.keys() - cut], [], [], 0.02)[0]:
                if ready is door:
                    near, far = door.accept()[0], socket.create_connection(("127.0.0.1", port))
                    routes.update({closed(near): far, closed(far): near})
                elif data := ready.recv(1 << 16):
                    routes[ready].sendall(data)
                else:
                    cut.add(ready)

    port, thread = int(peer.endpoint.rpartition(":")[2]), threading.Thread(target=relay)
    thread.start()
    try:
        link = closed(Link(f"tcp://127.0.0.1:{door.getsockname()[1]}", Keys(), bind=False, topics=[""]))
        assert gets_through(peer, link)
        cut.update(list(routes))
        time.sleep(0.1)
        until(lambda: not link.receive())
        assert gets_through(peer, link)
    finally:
        done.set()
        thread.join()


def test_a_subscriber_that_was_away_does_not_take_that_for_silence(closed, monkeypatch):
    monkeypatch.setattr(links, "REOPEN_SECONDS", 0.3)
    link = closed(Link(closed(Publisher()).endpoint, Keys(), bind=False, topics=[""]))
    first = link.socket
    link.receive()
    time.sleep(0.4)
    link.receive()
    assert link.socket is first


def test_a_message_of_many_parts_is_cut_off(closed):
    peer = closed(Publisher())
    link = closed(Link(peer.endpoint, Keys(), bind=False, topics=[""]))
    peer.await_subscriber()
    peer.send("topic/", *[b"part"] * 500)
    assert len(until(link.receive)) == 3
    assert gets_through(peer, link)


def test_a_stalled_subscriber_holds_up_neither_sending_nor_the_exit(closed):
    link = Link(ANY_PORT, Keys(), bind=True)
    assert link.socket.heartbeat_ivl == 0  # with a full queue, heartbeats abort the process
    assert link.socket.sndhwm >= 1000
    stalled = closed(Listener(link.endpoint))
    until(lambda: link.send(b"topic/", b"{}") or stalled.socket.poll(10))
    for _ in range(10_000):
        link.send(b"topic/", bytes(10_000))
    began = time.monotonic()
    link.close()
    assert time.monotonic() - began < 2


def test_a_subscriber_that_was_waiting_gets_the_first_message(closed):
    endpoint = free_endpoint()
    waiting = closed(Listener(endpoint))
    time.sleep(0.05)
    link = closed(Link(endpoint, Keys(), bind=True))
    link.settle()
    link.send(b"topic/", b'{"first": true}')
    assert waiting.socket.poll(5000)


@posix_only
def test_an_ipc_path_is_not_taken_from_its_owner(closed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # a socket's path must be short
    owner = closed(Link("ipc://poses", Keys(), bind=True))
    with pytest.raises(StreamsigError, match="another program is using it"):
        Link("ipc://poses", Keys(), bind=True)
    assert gets_through(owner, closed(Link("ipc://poses", Keys(), bind=False, topics=[""])))


@posix_only
def test_an_ipc_path_may_be_a_dead_socket_but_not_a_file(closed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with socket.socket(socket.AF_UNIX) as dead:
        dead.bind("dead")
    closed(Link("ipc://dead", Keys(), bind=True))
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(StreamsigError, match="a file is there"):
        Link("ipc://notes", Keys(), bind=True)
    assert (tmp_path / "notes").read_text() == "mine"
