"""The web server, in a thread of its own."""

import asyncio
import os
import socket
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Self, TypeVar

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler

from streamsig.errors import StreamsigError
from streamsig.pose.recording import Span
from streamsig.studio.broadcast import Broadcast
from streamsig.studio.commands import Command, LabelledSpan
from streamsig.studio.core import Studio
from streamsig.studio.guards import HOST, Guard, add_headers
from streamsig.studio.library import MAX_UPLOAD_BYTES
from streamsig.studio.packets import to_json
from streamsig.studio.playback import Playback

Result = TypeVar("Result")
PAGE = Path(__file__).parent / "page"
MAX_COMMAND_BYTES = 2**20
# The system's own table cannot be trusted with these: Windows often calls scripts plain text.
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


class Server:
    """Serves a studio within `with`. Port 0 takes a free one."""

    def __init__(self, studio: Studio, port: int = 0) -> None:
        try:
            self._socket = socket.create_server((HOST, port))
        except OSError as error:
            raise StreamsigError(
                f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}. Give another --port."
            ) from error
        self._studio, self._loop = studio, asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="studio server", daemon=True)
        self.guard = Guard(self._socket.getsockname()[1])
        self.broadcast = Broadcast(self._loop, studio.began)

    def __enter__(self) -> Self:
        self._thread.start()
        self._runner = asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()
        return self

    def __exit__(self, *_: object) -> None:
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _start(self) -> web.AppRunner:
        app = web.Application(middlewares=[self.guard.check, _refusals], client_max_size=MAX_COMMAND_BYTES)
        app.on_response_prepare.append(add_headers)
        gets: dict[str, Handler] = {
            path.name: _file(path) for path in PAGE.iterdir() if path.suffix in _TYPES
        }
        gets |= {"": gets["index.html"], "socket": self.broadcast.serve, "model": self._model}
        gets |= {
            "playback": self._poses,
            "film": self._film,
            "detected": self._detected,
            "labels": self._labels,
        }
        posts = {"command": self._command, "upload": self._upload}
        app.add_routes(web.get(f"/{self.guard.secret}/{name}", handler) for name, handler in gets.items())
        app.add_routes(web.post(f"/{self.guard.secret}/{name}", handler) for name, handler in posts.items())
        runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.1)
        await runner.setup()
        await web.SockSite(runner, self._socket).start()
        return runner

    async def _in_studio(self, work: Callable[[], Result]) -> Result:
        return await asyncio.wrap_future(self._studio.submit(work))

    async def _command(self, request: web.Request) -> web.Response:
        try:
            command = msgspec.json.decode(await request.read(), type=Command)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise StreamsigError(f"That is no command: {error}.") from error
        return _json(await self._in_studio(lambda: self._studio.execute(command)))

    async def _upload(self, request: web.Request) -> web.Response:
        if request.content_length is None:
            raise web.HTTPLengthRequired(text="An upload must say how large it is.")
        if request.content_length > MAX_UPLOAD_BYTES or "Content-Encoding" in request.headers:
            text = f"An upload can have {MAX_UPLOAD_BYTES / 1e9:g} GB at most, and must not be compressed."
            raise web.HTTPRequestEntityTooLarge(MAX_UPLOAD_BYTES, request.content_length, text=text)
        library, name = self._studio.library, request.query.get("name", "")
        partial = library.root / f".{os.urandom(6).hex()}.partial"
        try:
            with partial.open("xb") as file:
                async for chunk in request.content.iter_any():
                    await asyncio.to_thread(file.write, chunk)
            return _json(await self._in_studio(lambda: library.adopt(partial, name)))
        finally:
            partial.unlink(missing_ok=True)

    async def _model(self, request: web.Request) -> web.Response:
        if (retrainer := self._studio.retrainer).model is None:
            raise web.HTTPNotFound(text="There is no model yet. Teach a gesture first.")
        return web.Response(body=await asyncio.to_thread(retrainer.path.read_bytes))

    async def _playback(self, request: web.Request) -> Playback:
        studio, name, cancelled = self._studio, request.query.get("name", ""), threading.Event()
        item, options = studio.library.item(name), studio.sources.file_options
        try:
            return await asyncio.to_thread(studio.playbacks.of, name, item, options, cancelled)
        finally:
            cancelled.set()

    async def _poses(self, request: web.Request) -> web.Response:
        return web.Response(body=(await self._playback(request)).packet)

    async def _film(self, request: web.Request) -> web.Response:
        return web.Response(body=(await self._playback(request)).film, content_type="video/webm")

    async def _detected(self, request: web.Request) -> web.Response:
        playback = await self._playback(request)
        return _json(_spans(await asyncio.to_thread(playback.detected, self._studio.models.chosen)))

    async def _labels(self, request: web.Request) -> web.Response:
        spans = self._studio.library.item(request.query.get("name", "")).spans
        return _json(None if spans is None else _spans(list(spans)))


@web.middleware
async def _refusals(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except StreamsigError as error:
        raise web.HTTPBadRequest(text=str(error).encode(errors="replace").decode()) from None
    except OSError as error:
        raise web.HTTPInsufficientStorage(
            text=f"Cannot use {error.filename or 'the disk'}: {error.strerror}."
        ) from None


def _file(path: Path) -> Handler:
    async def serve(request: web.Request) -> web.Response:
        return web.Response(body=path.read_bytes(), content_type=_TYPES[path.suffix], charset="utf-8")

    return serve


def _spans(spans: list[Span]) -> list[LabelledSpan]:
    return [LabelledSpan(span.start, span.end, span.label, span.person, span.part) for span in spans]


def _json(value: object) -> web.Response:
    return web.Response(body=to_json(value), content_type="application/json")
