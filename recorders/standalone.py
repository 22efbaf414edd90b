"""The template for any sensor: it needs only pyzmq. Copy it and replace `read_sensor`.

python recorders/standalone.py            # here: a made-up figure that waves now and then
streamsig live tcp://127.0.0.1:5555       # there
"""

import argparse
import contextlib
import json
import math
import re
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import zmq
from zmq.auth import load_certificate
from zmq.auth.thread import ThreadAuthenticator

Point = tuple[float, float, float]
LIMBS = ("shoulder", "elbow", "wrist", "hip", "knee", "ankle")
JOINTS = ["head", *(f"{side}_{joint}" for side in ("left", "right") for joint in LIMBS)]
LOOPBACK = re.compile(r"tcp://127(\.\d+){3}:\d+|ipc://.+")


def read_sensor() -> Iterator[tuple[float, list[list[Point | None]]]]:
    """Yield the time in seconds and, for each person in view, a point or None for each of `JOINTS`.

    For a person who faces the sensor, +x is their right, +y is up and +z points away from the sensor.
    Any unit serves, and z may be left out.
    """
    began = time.monotonic()
    while True:
        time.sleep(1 / 30)
        now = time.monotonic() - began
        raised = min(max(3 - abs(now % 6 - 3.5) * 2, 0), 1)
        left = [(-x, y, z) for x, y, z in _side(0, 0)]
        yield now, [[(0, 1.62, 2.5), *left, *_side(raised, math.sin(8 * now))]]


def _side(raised: float, swing: float) -> list[Point]:
    upper, lower = 0.1 + raised * (2.1 + 0.3 * swing), 0.05 + raised * (3.1 + 0.65 * swing)
    elbow = (0.18 + 0.27 * math.sin(upper), 1.35 - 0.27 * math.cos(upper), 2.5 - 0.08 * raised)
    wrist = (elbow[0] + 0.25 * math.sin(lower), elbow[1] - 0.25 * math.cos(lower), elbow[2] - 0.08)
    return [(0.18, 1.35, 2.5), elbow, wrist, (0.09, 0.93, 2.5), (0.11, 0.47, 2.48), (0.13, 0.07, 2.52)]


def open_socket(context: zmq.Context, given: argparse.Namespace) -> zmq.Socket:
    socket = context.socket(zmq.PUB)
    socket.immediate = True  # or a receiver that restarts gets seconds of old poses
    socket.linger = 300
    if given.key or given.allow or given.server_key:
        if not (given.key and (given.server_key if given.connect else given.allow)):
            raise ValueError("Give --key, and with it --allow; or with --connect, --server-key.")
        public, secret = load_certificate(given.key)
        if secret is None:
            raise ValueError(f"{given.key} is a public key. --key takes your own NAME.key_secret.")
        socket.curve_publickey, socket.curve_secretkey = public, secret
    if given.connect:
        if given.key:
            socket.curve_serverkey = load_certificate(given.server_key)[0]
        socket.connect(given.endpoint)
    else:
        if given.key:
            _admit_only(context, socket, given.allow)
        elif not (given.insecure or LOOPBACK.fullmatch(given.endpoint)):
            raise ValueError(f"Anyone could read {given.endpoint}. Give --key and --allow, or --insecure.")
        socket.bind(given.endpoint)
    time.sleep(0.3)  # a waiting receiver misses what is sent sooner
    return socket


def _admit_only(context: zmq.Context, socket: zmq.Socket, places: list[Path]) -> None:
    files = [file for place in places for file in (place.glob("*.key") if place.is_dir() else [place])]
    authenticator = ThreadAuthenticator(context)
    authenticator.start()
    authenticator.certs["poses"] = {load_certificate(file)[0]: True for file in files}
    # Without an enforced domain, CURVE admits every key whenever no authenticator runs.
    socket.zap_domain, socket.zap_enforce_domain, socket.curve_server = b"poses", True, True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--endpoint", default="tcp://127.0.0.1:5555")
    parser.add_argument("--stream", default="sensor", help="the stream's name, without a /")
    parser.add_argument("--connect", action="store_true", help="join `streamsig live --bind`")
    parser.add_argument("--key", help="our NAME.key_secret")
    parser.add_argument("--allow", action="append", type=Path, help="public keys that may connect to us")
    parser.add_argument("--server-key", help="with --connect, the receiver's NAME.key")
    parser.add_argument("--insecure", action="store_true", help="bind beyond loopback without keys")
    given = parser.parse_args()
    if "/" in given.stream:
        parser.error("A stream's name holds no /.")
    try:
        socket = open_socket(zmq.Context.instance(), given)
    except (OSError, ValueError, zmq.ZMQError) as error:
        parser.error(str(error))
    print(f"Sending poses on {given.endpoint}. Ctrl-C stops.", file=sys.stderr)
    with socket:
        for seconds, people in read_sensor():
            # With a built-in skeleton, send "layout": "kinect20" or the like in place of "joints".
            message = {"v": 1, "time": seconds, "joints": JOINTS, "people": [{"points": p} for p in people]}
            socket.send_multipart([f"pose/{given.stream}/".encode(), json.dumps(message).encode()])


if __name__ == "__main__":
    with contextlib.suppress(KeyboardInterrupt):
        main()
