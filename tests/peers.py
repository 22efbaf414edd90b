"""Other programs' ends of our sockets, in plain pyzmq, all on loopback."""

import json
import socket
import time

import numpy as np
import zmq

ANY_PORT = "tcp://127.0.0.1:*"
PATIENCE = 30


def free_endpoint():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"tcp://127.0.0.1:{probe.getsockname()[1]}"


def until(condition, seconds=PATIENCE):
    """Wait for a true value, and give it."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.005)
    return result


def pose(time=0.0, points=None, **fields):
    """A pose message as a dict; by default of one person whose joints are all different."""
    points = np.arange(1.0, 61).reshape(1, 20, 3) if points is None else points
    people = [{"points": person.tolist()} for person in points]
    return {"v": 1, "time": time, "layout": "kinect20", "people": people, **fields}


class Publisher:
    """An XPUB, which unlike a PUB can tell when someone has subscribed."""

    def __init__(self, endpoint=ANY_PORT, connect=False):
        self.context = zmq.Context()
        self.socket = self.context.socket(zmq.XPUB)
        self.socket.linger, self.socket.hwm, self.socket.xpub_verbose = 0, 0, True
        self.socket.connect(endpoint) if connect else self.socket.bind(endpoint)
        self.endpoint = self.socket.last_endpoint.decode()

    def joined(self, seconds=0.0):
        """Whether a subscription has come since the last call."""
        news = []
        while self.socket.poll(0 if news else 1000 * seconds):
            news.append(self.socket.recv())
        return any(message[0] for message in news)

    def await_subscriber(self):
        until(lambda: self.joined(0.1))

    def send(self, topic, *bodies):
        parts = [body if isinstance(body, bytes) else json.dumps(body).encode() for body in bodies]
        self.socket.send_multipart([topic if isinstance(topic, bytes) else topic.encode(), *parts])

    def play(self, frames, stream="cam0", speed=np.inf):
        frames, began = list(frames), time.monotonic()
        for frame in frames:
            time.sleep(max(began + (frame.time - frames[0].time) / speed - time.monotonic(), 0))
            self.send(f"pose/{stream}/", pose(frame.time, frame.points))

    def close(self):
        self.context.destroy()


class Listener:
    """A SUB to everything, that keeps what it hears."""

    def __init__(self, endpoint):
        self.context, self.heard = zmq.Context(), []
        self.socket = self.context.socket(zmq.SUB)
        self.socket.linger = 0
        self.socket.subscribe(b"")
        self.socket.connect(endpoint)

    def next(self, **wanted):
        """The next message with these values."""
        deadline = time.monotonic() + 4 * PATIENCE  # a first run compiles
        while (left := deadline - time.monotonic()) > 0 and self.socket.poll(1000 * left):
            topic, body = self.socket.recv_multipart()
            self.heard.append((topic.decode(), message := json.loads(body)))
            if wanted.items() <= message.items():
                return message
        raise AssertionError(f"no message with {wanted}; the last were {self.heard[-3:]}")

    def close(self):
        self.context.destroy()


def assert_paired(messages):
    """Each start has exactly one later end, with its label and a reason. Gives the ends."""
    going_on, ends, seen = {}, [], set()
    for message in (m if isinstance(m, dict) else m.message() for m in messages):
        key = message["run"], message.get("stream"), message.get("id")
        if message["type"] == "start":
            assert key not in seen
            seen.add(key)
            going_on[key] = message
        elif message["type"] == "end":
            start = going_on.pop(key)
            assert (start["label"], start["person"]) == (message["label"], message["person"])
            assert message["reason"] in ("finished", "left", "silent", "stopped", "lost")
            assert message["start"] <= message["end"] <= message["time"]
            ends.append(message)
    assert not going_on
    return ends
