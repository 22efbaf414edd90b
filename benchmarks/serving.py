"""One `streamsig live` on one core, serving single-person streams at 30 fps, beside a bare ZeroMQ relay.

    python -m benchmarks.serving [STREAMS...]

This process sends the poses, evenly spread in time, and times each from being sent until the `state` that
it caused comes back. The relay gets the same poses and just passes them on.
"""

import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import islice

import msgspec
import numpy as np
import psutil

from benchmarks.rig import ANY_PORT, timeless
from streamsig.capture.network.keys import Keys
from streamsig.capture.network.link import Link
from streamsig.capture.performer import improvise

FPS = 30
SECONDS = 15
RELAY = """
import sys, zmq
source, sink = zmq.Context.instance().socket(zmq.SUB), zmq.Context.instance().socket(zmq.PUB)
source.subscribe(b""), source.connect(sys.argv[1]), sink.bind("tcp://127.0.0.1:*")
print("Publishing on", sink.last_endpoint.decode(), file=sys.stderr, flush=True)
zmq.proxy(source, sink)
"""


class Reply(msgspec.Struct):
    time: float = 0.0
    dropped: int = 0
    frames: int = 0


@contextmanager
def server(arguments: Sequence[str], cores: list[int]) -> Iterator[tuple[psutil.Process, Link]]:
    """The process, and a subscriber to it."""
    with psutil.Popen(
        [sys.executable, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            if cores:
                process.cpu_affinity(cores)
            endpoint = next(line for line in process.stderr if line.startswith("Publishing on")).split()[-1]
            with closing(Link(endpoint, Keys(), bind=False, topics=["pose/", "state/", "stats/"])) as replies:
                time.sleep(2)
                yield process, replies
        finally:
            process.terminate()


def serve(sender: Link, replies: Link, bodies: list[bytes], streams: int) -> tuple[np.ndarray, Reply]:
    """The latencies in seconds, and the last stats. A pose's time is the moment at which it is sent."""
    decode, latencies, stats = msgspec.json.Decoder(Reply).decode, [], Reply()
    began, sent, total, last_reply = time.perf_counter(), 0, SECONDS * FPS * streams, {}
    while (now := time.perf_counter()) < began + SECONDS + 1.5:
        while sent < min((now - began) * FPS * streams, total):
            frame, stream = divmod(sent, streams)
            sender.send(
                b"pose/s%d/" % stream, bodies[(frame + 37 * stream) % len(bodies)] % time.perf_counter()
            )
            sent += 1
        while replies.socket.poll(0):
            topic, body = replies.socket.recv_multipart()
            arrived, reply = time.perf_counter(), decode(body)
            if topic == b"stats/":
                stats = reply
            elif sent < total and reply.time != last_reply.get(topic):  # a heartbeat answers no pose
                last_reply[topic] = reply.time
                latencies.append(arrived - reply.time)
        replies.socket.poll(1)
    return np.array(latencies), stats


def main(counts: Sequence[int]) -> None:
    frames = islice(improvise(), 60 * FPS)
    bodies = timeless(replace(frame, points=frame.points.round(4)) for frame in frames)
    cores = psutil.Process().cpu_affinity() if hasattr(psutil.Process, "cpu_affinity") else []
    if len(cores) > 1:
        psutil.Process().cpu_affinity(cores[1:])
    print("| Server | Streams | Median, ms | 99th percentile, ms | Sent | Used | Dropped | Core used |")
    print(f"|{' --- |' * 8}")
    for streams in counts:
        for name in ("bare relay", "streamsig"):
            with closing(Link(ANY_PORT, Keys(), bind=True)) as sender:
                live = ["-m", "streamsig", "live", sender.endpoint, "--no-window", "--publish", ANY_PORT]
                with server(live if name == "streamsig" else ["-c", RELAY, sender.endpoint], cores[:1]) as (
                    process,
                    replies,
                ):
                    before = sum(process.cpu_times()[:2])
                    latencies, stats = serve(sender, replies, bodies, streams)
                    share = (sum(process.cpu_times()[:2]) - before) / SECONDS
            median, tail = 1000 * np.percentile(latencies, [50, 99])
            counted = f"{stats.frames} | {stats.dropped}" if name == "streamsig" else " | "
            timed = f"{median:.2f} | {tail:.2f} | {SECONDS * FPS * streams}"
            print(f"| {name} | {streams} | {timed} | {counted} | {share:.0%} |", flush=True)


if __name__ == "__main__":
    main([int(count) for count in sys.argv[1:]] or [32, 128])
