"""Keeping every open tab up to date. A tab that is slow skips frames, and holds up nobody else."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from aiohttp import web

from streamsig.live.updates import Update
from streamsig.pose.steady_view import SteadyView
from streamsig.recognition.messages import PersonState
from streamsig.studio.packets import live_packet, to_json

FRAMES_IN_FLIGHT = 2
"""How many frames a tab is sent before it must say that it has drawn one."""


@dataclass(eq=False)
class _Tab:
    socket: web.WebSocketResponse
    credit: int = FRAMES_IN_FLIGHT
    wake: asyncio.Event = field(default_factory=asyncio.Event)


class Broadcast:
    """Any thread may call `show_view` and `show_frame`. Only the newest of each is kept."""

    def __init__(self, loop: asyncio.AbstractEventLoop, began: float) -> None:
        self._loop, self._began, self._framing = loop, began, SteadyView()
        self._tabs: set[_Tab] = set()
        self._view: dict[str, Any] = {}
        self._frame: tuple[Update, Sequence[PersonState]] | None = None
        self._packet: tuple[object, bytes] = None, b""
        self._packing = asyncio.Lock()

    def show_view(self, view: dict[str, Any]) -> None:
        if view != self._view:
            self._view = view
            self._loop.call_soon_threadsafe(self._wake)

    def show_frame(self, update: Update, states: Sequence[PersonState]) -> None:
        self._frame = update, states
        if self._tabs:
            self._loop.call_soon_threadsafe(self._wake)

    async def serve(self, request: web.Request) -> web.WebSocketResponse:
        tab = _Tab(web.WebSocketResponse(compress=False, max_msg_size=64))
        await tab.socket.prepare(request)
        self._tabs.add(tab)
        try:
            async with asyncio.TaskGroup() as tasks:
                feeding = tasks.create_task(self._feed(tab))
                async for _ in tab.socket:
                    tab.credit = min(tab.credit + 1, FRAMES_IN_FLIGHT)
                    tab.wake.set()
                feeding.cancel()
        finally:
            self._tabs.remove(tab)
        return tab.socket

    def _wake(self) -> None:
        for tab in self._tabs:
            tab.wake.set()

    async def _feed(self, tab: _Tab) -> None:
        """Send the sections of the view that have changed, and the newest frame."""
        view: dict[str, Any] = {}
        frame = None
        with suppress(ConnectionError):
            while True:
                tab.wake.clear()
                if view is not self._view:
                    sent, view = view, self._view
                    changed = {
                        name: part for name, part in view.items() if name not in sent or sent[name] != part
                    }
                    await tab.socket.send_str(to_json(changed).decode())
                if tab.credit and self._frame is not frame:
                    tab.credit -= 1
                    frame, packet = await self._newest_packet()
                    await tab.socket.send_bytes(packet)
                await tab.wake.wait()

    async def _newest_packet(self) -> tuple[Any, bytes]:
        async with self._packing:
            if (frame := self._frame) and self._packet[0] is not frame:
                self._packet = frame, await asyncio.to_thread(live_packet, *frame, self._framing, self._began)
            return self._packet
