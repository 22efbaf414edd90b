"""The messages as JSON on a WebSocket, for web pages; and beside it an example page."""

import asyncio
import ipaddress
import re
import socket
import threading
import time
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import msgspec
from aiohttp import WSMsgType, web
from msgspec.structs import replace

from streamsig.capture.network.pose_message import to_message
from streamsig.errors import StreamsigError
from streamsig.live.updates import Update
from streamsig.recognition.messages import Event

EXAMPLE = Path(__file__).parent / "example_page"
MAX_LAG = 0.5
"""A client that is this many seconds behind gets only events, until it has caught up."""
MAX_WAITING = 10_000
"""A client with this many messages waiting is disconnected."""
SEND_BUFFER_BYTES = 1 << 16
"""What waits in the system's buffer can no longer be dropped."""
CLOSE_SECONDS = 0.3
_ORIGIN = re.compile(r"[a-z][a-z0-9+.-]*://(?P<host>\[[0-9a-f:.]+\]|[\w.-]+)(:[0-9]{1,5})?")


def is_loopback_origin(origin: str) -> bool:
    """
    >>> [is_loopback_origin(it) for it in ("http://localhost:3000", "http://127.0.0.1.example.com", "null")]
    [True, False, False]
    """
    host = parts["host"] if (parts := _ORIGIN.fullmatch(origin)) else ""
    with suppress(ValueError):
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    return host == "localhost"


class WebSocketSink:
    """Serves `ws://127.0.0.1:PORT/` to programs, to pages on loopback and to pages from `allow_origins`.

    Port 0 takes a free one. A client that asks for `?poses=1` gets the poses too.
    """

    def __init__(self, port: int, allow_origins: Iterable[str] = ()) -> None:
        self._origins = {_checked_origin(origin) for origin in allow_origins}
        try:
            listener = socket.create_server(("127.0.0.1", port))
        except (OSError, OverflowError) as error:
            why = "another program has it, or it is not yours to use" if isinstance(error, OSError) else error
            raise StreamsigError(f"Cannot serve a WebSocket on port {port}: {why}. Choose another.") from None
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, SEND_BUFFER_BYTES)
        self.port: int = listener.getsockname()[1]
        self._clients: tuple[_Client, ...] = ()
        self._loop, self._closing = asyncio.new_event_loop(), asyncio.Event()
        self._thread = threading.Thread(target=self._run, args=[listener], name="websocket", daemon=True)
        self._thread.start()

    def send(self, update: Update) -> None:
        if not (clients := self._clients):
            return
        pose, sent = None, time.time()
        if any(client.wants_poses for client in clients) and (poses := update.poses):
            fields = {"type": "pose", "stream": update.stream, "sent": sent}
            pose = msgspec.json.encode(msgspec.to_builtins(to_message(poses)) | fields)
        messages = [
            (msgspec.json.encode(replace(message, sent=sent).message()), isinstance(message, Event))
            for message in update.messages
        ]
        for client in clients:
            if offered := [(pose, False), *messages] if pose and client.wants_poses else messages:
                self._loop.call_soon_threadsafe(client.offer, offered)

    def close(self) -> None:
        with suppress(RuntimeError):  # the loop is closed already
            self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join()

    def _run(self, listener: socket.socket) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._serve(listener))

    async def _serve(self, listener: socket.socket) -> None:
        application = web.Application()
        application.add_routes([web.get("/", self._answer), web.static("/", EXAMPLE)])
        runner = web.AppRunner(application, access_log=None, shutdown_timeout=CLOSE_SECONDS)
        await runner.setup()
        await web.SockSite(runner, listener).start()
        await self._closing.wait()
        await asyncio.gather(*(client.hang_up() for client in self._clients))
        await runner.cleanup()

    async def _answer(self, request: web.Request) -> web.StreamResponse:
        origin = request.headers.get("Origin")
        if origin is not None and origin.lower() not in self._origins and not is_loopback_origin(origin):
            raise web.HTTPForbidden(text="Pages from this origin are refused unless --allow-origin names it.")
        if not (client := _Client(request)).socket.can_prepare(request).ok:
            return web.FileResponse(EXAMPLE / "index.html")
        self._clients += (client,)
        try:
            await client.serve()
        finally:
            self._clients = tuple(other for other in self._clients if other is not client)
        return client.socket


class _Client:
    """One connection with a queue of its own. Only the server's thread uses it."""

    def __init__(self, request: web.Request) -> None:
        self.socket = web.WebSocketResponse(compress=False, max_msg_size=1 << 16)
        self.wants_poses = request.query.get("poses") == "1"
        self._request, self._wake = request, asyncio.Event()
        self._waiting: deque[tuple[float, bytes]] = deque()

    def offer(self, messages: list[tuple[bytes, bool]]) -> None:
        """Take bodies, each with whether it is an event."""
        now = time.monotonic()
        is_behind = bool(self._waiting) and now - self._waiting[0][0] > MAX_LAG
        self._waiting.extend((now, body) for body, is_event in messages if is_event or not is_behind)
        self._wake.set()
        if len(self._waiting) > MAX_WAITING and is_behind:
            self._abort()

    async def serve(self) -> None:
        await self.socket.prepare(self._request)
        writing = asyncio.create_task(self._write())
        try:
            async for _ in self.socket:  # reading answers pings and notices the close
                pass
        finally:
            writing.cancel()

    async def hang_up(self) -> None:
        with suppress(TimeoutError, RuntimeError):  # it is stalled, or was still connecting
            async with asyncio.timeout(CLOSE_SECONDS):
                while self._waiting:
                    await asyncio.sleep(0.005)
                await self.socket.close()
                return
        self._abort()

    async def _write(self) -> None:
        with suppress(ConnectionError):
            while await self._wake.wait():
                self._wake.clear()
                while self._waiting:
                    await self.socket.send_frame(self._waiting[0][1], WSMsgType.TEXT)
                    self._waiting.popleft()

    def _abort(self) -> None:
        if self._request.transport:
            self._request.transport.abort()


def _checked_origin(text: str) -> str:
    if (origin := text.lower().removesuffix("/")) != "null" and not _ORIGIN.fullmatch(origin):
        raise StreamsigError(f"An origin is a scheme and a host, such as https://example.com, not {text!r}.")
    return origin
