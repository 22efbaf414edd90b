"""A PUB or SUB socket that is safe by default and outlives its peers."""

import logging
import sys
import threading
import time
from collections.abc import Sequence

import zmq
from zmq.utils import z85

from streamsig.capture.network.awake_clock import AwakeClock
from streamsig.capture.network.endpoints import (
    checked_endpoint,
    is_local,
    require_free_path,
    require_safe_to_bind,
)
from streamsig.capture.network.keys import Keys
from streamsig.errors import StreamsigError

log = logging.getLogger("streamsig")
QUEUE_MESSAGES = 2000
BACKSTOP_BYTES = 64 << 20
"""ZeroMQ hangs up on a larger frame, and never calls again. Sizes are checked in Python, far below this."""
REOPEN_SECONDS = 2.0
SETTLE_SECONDS = 0.3
"""What is published sooner after opening misses the subscribers that were already waiting."""
LINGER_MS = 300


class Link:
    """A publisher, or with `topics` a subscriber. Use it from one thread at a time.

    ZeroMQ's heartbeats stay off: with a full queue they abort the process.
    """

    def __init__(self, endpoint: str, keys: Keys, *, bind: bool, topics: Sequence[str] | None = None) -> None:
        self.endpoint = checked_endpoint(endpoint)
        self._keys, self._bind, self._topics = keys, bind, topics
        if bind:
            require_safe_to_bind(self.endpoint, keys)
            if not keys.allowed and not is_local(self.endpoint):
                log.warning("Anyone who can reach %s can use it.", endpoint)
        # An authenticator serves a whole context, and only ending a context flushes what was sent.
        self._shares_context = topics is not None and not bind
        self._context = zmq.Context.instance() if self._shares_context else zmq.Context()
        if bind and keys.allowed:
            _start_authenticator(self._context, keys.allowed)
        self._open()
        self._opened, self._clock = time.monotonic(), AwakeClock()
        self._quiet_since: float | None = None

    def settle(self) -> None:
        """Wait until waiting subscribers have had time to join."""
        time.sleep(max(self._opened + SETTLE_SECONDS - time.monotonic(), 0))

    def receive(self) -> list[zmq.Frame] | None:
        """The next message, if one is waiting, cut off after three parts. It may replace `socket`."""
        try:
            parts = [part := self.socket.recv(zmq.NOBLOCK, copy=False)]
        except zmq.Again:
            if not self._bind:
                self._reopen_if_silent()
            return None
        while part.more:
            part = self.socket.recv(copy=False)
            if len(parts) < 3:
                parts.append(part)
        self._quiet_since = None
        return parts

    def send(self, topic: bytes, body: bytes) -> None:
        """Never waits: a subscriber whose queue is full misses the message."""
        self.socket.send(topic, zmq.SNDMORE)
        self.socket.send(body)

    def close(self) -> None:
        self.socket.close()
        if not self._shares_context and not sys.is_finalizing():  # by then, the authenticator cannot end
            self._context.term()

    def _reopen_if_silent(self) -> None:
        """A link that died without closing looks just like a peer with nothing to say."""
        now = self._clock.now()
        if self._quiet_since is None:
            self._quiet_since = now
        elif now - self._quiet_since > REOPEN_SECONDS:
            self.socket.close()
            self._open()
            self._quiet_since = now

    def _open(self) -> None:
        self.socket = socket = self._context.socket(zmq.PUB if self._topics is None else zmq.SUB)
        socket.linger = LINGER_MS if self._topics is None else 0
        socket.hwm, socket.maxmsgsize = QUEUE_MESSAGES, BACKSTOP_BYTES
        socket.immediate = self._topics is None  # or a restarted receiver would get seconds of old poses
        socket.ipv6 = self.endpoint.startswith("tcp://[")
        socket.tcp_keepalive, socket.tcp_keepalive_idle, socket.tcp_keepalive_intvl = 1, 10, 2
        for topic in self._topics or ():
            socket.subscribe(topic)
        try:
            self._bind_socket() if self._bind else self._connect_socket()
        except StreamsigError:
            self.close()
            raise

    def _bind_socket(self) -> None:
        socket = self.socket
        if self._keys.allowed:
            # Without an enforced domain, CURVE admits every key whenever no authenticator runs.
            socket.zap_domain, socket.zap_enforce_domain = b"streamsig", True
            socket.curve_server, socket.curve_secretkey = True, self._keys.secret
        require_free_path(self.endpoint)
        try:
            socket.bind(self.endpoint)
        except zmq.ZMQError as error:
            raise StreamsigError(
                f"Cannot bind {self.endpoint}: {zmq.strerror(error.errno or 0)}. Choose another endpoint"
                + (", or stop the program that has it." if error.errno == zmq.EADDRINUSE else ".")
            ) from error
        self.endpoint = socket.getsockopt_string(zmq.LAST_ENDPOINT)

    def _connect_socket(self) -> None:
        socket, keys = self.socket, self._keys
        if keys.server:
            socket.curve_publickey, socket.curve_secretkey = keys.public, keys.secret
            socket.curve_serverkey = keys.server
        try:
            socket.connect(self.endpoint)
        except zmq.ZMQError as error:
            raise StreamsigError(
                f"Cannot connect to {self.endpoint}: {zmq.strerror(error.errno or 0)}. "
                "Name the machine and the port that the other program has bound."
            ) from error


def _start_authenticator(context: zmq.Context, allowed: frozenset[bytes]) -> None:
    """Answer ZAP (ZeroMQ's RFC 27) until the context ends. pyzmq's own needs Tornado on Windows."""
    socket = context.socket(zmq.REP)
    socket.linger = 0
    socket.bind("inproc://zeromq.zap.01")
    threading.Thread(target=_authenticate, args=(socket, allowed), name="authenticator", daemon=True).start()


def _authenticate(socket: zmq.Socket, allowed: frozenset[bytes]) -> None:
    with socket:
        try:
            while True:
                version, request, _, _, _, mechanism, *credentials = socket.recv_multipart()
                admitted = mechanism == b"CURVE" and z85.encode(credentials[0]) in allowed
                socket.send_multipart([version, request, b"200" if admitted else b"400", b"", b"", b""])
        except zmq.ContextTerminated:
            pass
