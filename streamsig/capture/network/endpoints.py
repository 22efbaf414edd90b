"""ZeroMQ addresses, and which of them are safe to bind."""

import ipaddress
import re
import socket
from pathlib import Path

import zmq

from streamsig.capture.network.keys import Keys
from streamsig.errors import StreamsigError

POSES = "tcp://127.0.0.1:5555"
PREDICTIONS = "tcp://127.0.0.1:5556"
_TCP = re.compile(r"tcp://(?P<host>\[[0-9A-Fa-f:.]+\]|[\w.*-]+):(?P<port>[0-9]{1,5}|\*)")


def checked_endpoint(endpoint: str) -> str:
    """The endpoint as ZeroMQ takes it.

    >>> checked_endpoint("tcp://localhost:5555")
    'tcp://127.0.0.1:5555'
    """
    if endpoint.startswith("ipc://") and endpoint != "ipc://":
        if not zmq.has("ipc"):
            raise StreamsigError(f"This system has no ipc:// endpoints. Use one such as {POSES} instead.")
        return endpoint
    parts = _TCP.fullmatch(endpoint)
    if not parts or (parts["port"] != "*" and int(parts["port"]) > 65535):
        raise StreamsigError(f"{endpoint!r} is not an endpoint. Write it as {POSES} or ipc:///tmp/poses.")
    return f"tcp://127.0.0.1:{parts['port']}" if parts["host"].lower() == "localhost" else endpoint


def is_local(endpoint: str) -> bool:
    """Whether only this machine can reach a checked endpoint. A name is never trusted to be loopback.

    >>> is_local("tcp://[::1]:5555"), is_local("tcp://*:5555")
    (True, False)
    """
    if not (parts := _TCP.fullmatch(endpoint)):
        return endpoint.startswith("ipc://")
    try:
        return ipaddress.ip_address(parts["host"].strip("[]")).is_loopback
    except ValueError:
        return False


def require_safe_to_bind(endpoint: str, keys: Keys) -> None:
    if not (is_local(endpoint) or keys.allowed or keys.insecure):
        raise StreamsigError(
            f"Binding {endpoint} would let anyone on the network in. Make keys with `streamsig keygen` and "
            "give --key and --allow; or give --insecure on a network that you trust."
        )


def require_free_path(endpoint: str) -> None:
    """ZeroMQ deletes whatever is at an ipc path that it binds, be it a live socket or a user's file."""
    path = Path(endpoint.removeprefix("ipc://"))
    if not endpoint.startswith("ipc://") or not hasattr(socket, "AF_UNIX") or not path.exists():
        return
    if not path.is_socket():
        raise StreamsigError(f"Cannot bind {endpoint}: a file is there. Choose another path.")
    with socket.socket(socket.AF_UNIX) as probe:
        probe.settimeout(1)
        try:
            probe.connect(str(path))
        except ConnectionRefusedError:  # left behind by a program that has gone
            return
        except OSError:
            pass
    raise StreamsigError(f"Cannot bind {endpoint}: another program is using it. Choose another path.")
