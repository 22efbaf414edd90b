"""The guards, and the files that the server gives and takes."""

import asyncio
import gzip
import http.client
import json
import re
import socket
from contextlib import closing
from pathlib import Path

import aiohttp.web
import psutil
import pytest

from streamsig.studio.guards import Guard
from streamsig.studio.library import MAX_UPLOAD_BYTES
from streamsig.studio.server import MAX_COMMAND_BYTES, PAGE
from tests.commands import run
from tests.studios import running_studio, with_takes

ROUTES = ["", "main.js", "socket", "model", "playback", "film", "labels", "detected", "command", "upload"]
ADD = json.dumps({"type": "AddGesture", "name": "bow"})


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    top = tmp_path_factory.mktemp("studio")
    with_takes(top / "outside", ["wave"], 1)
    with running_studio(top / "gestures", "--source", "demo") as running:
        yield running


def test_it_listens_on_loopback_alone(studio):
    listening = [
        it.laddr for it in psutil.Process(studio.process.pid).net_connections() if it.status == "LISTEN"
    ]
    assert [tuple(address) for address in listening] == [("127.0.0.1", studio.port)]


@pytest.mark.parametrize("route", ROUTES)
def test_nothing_is_given_without_the_secret(studio, route):
    body = ADD if route in ("command", "upload") else None
    for prefix in ("/", "/wrong/", f"{studio.prefix[:-2]}/", "/%C3%A4/"):
        response = studio.request(prefix + route, body)
        assert response.status == 403
        assert studio.prefix[1:-1] not in f"{response.body}{response.headers}"
    assert not (studio.folder / "bow").exists()


@pytest.mark.parametrize("route", ["", "socket", "command"])
@pytest.mark.parametrize(
    "header",
    [
        *[("Host", "rebound.example:{port}"), ("Host", "127.0.0.1.example:{port}"), ("Host", "127.0.0.1:1")],
        *[("Origin", "https://site.example"), ("Origin", "null"), ("Origin", "http://127.0.0.1:1")],
    ],
    ids=str,
)
def test_another_host_or_origin_is_refused_even_with_the_secret(studio, route, header):
    headers = {header[0]: header[1].format(port=studio.port)}
    assert studio.request(route, ADD if route == "command" else None, headers).status == 403
    assert not (studio.folder / "bow").exists()


def test_the_page_loads_only_its_own_files_and_passes_its_address_to_nobody(studio):
    host = f"localhost:{studio.port}"
    response = studio.request("", headers={"Host": host, "Origin": f"http://{host}"})
    assert (response.status, response.headers["Referrer-Policy"]) == (200, "no-referrer")
    assert "default-src 'self'" in response.headers["Content-Security-Policy"]
    assert "frame-ancestors 'none'" in response.headers["Content-Security-Policy"]
    assert response.headers["Cache-Control"] == "no-store"
    assert studio.request(studio.prefix[:-1]).headers["Location"] == studio.prefix


def test_the_address_for_a_browsers_command_line_works_once():
    async def visit_twice():
        with socket.create_server(("127.0.0.1", 0)) as listener:
            guard = Guard(listener.getsockname()[1])
            await (
                runner := aiohttp.web.AppRunner(aiohttp.web.Application(middlewares=[guard.check]))
            ).setup()
            await aiohttp.web.SockSite(runner, listener).start()
            async with aiohttp.ClientSession() as client:
                first, second = [await client.get(guard.launch_address, allow_redirects=False) for _ in "12"]
            await runner.cleanup()
        assert guard.secret not in guard.launch_address
        assert (first.headers["Location"], second.status) == (f"/{guard.secret}/", 403)

    asyncio.run(visit_twice())


@pytest.mark.parametrize("name", ["../outside/wave/take_001.csv", "{top}/outside/wave/take_001.csv", "", "."])
def test_no_path_leads_out_of_the_folder(studio, name):
    name = name.format(top=studio.folder.parent)
    for route in ("playback", "film", "labels", "detected"):
        assert studio.request(route, name=name).status == 400
    for type, fields in [("Delete", {}), ("Trim", {"start": 0, "end": 1}), ("SaveLabels", {"spans": []})]:
        assert "There is no recording" in studio.refusal(type, name=name, **fields)
    assert "There is no source" in studio.refusal("ChooseSource", id=name, track="body")
    assert [path.name for path in studio.folder.parent.glob("outside/*/*")] == ["take_001.csv"]


@pytest.mark.parametrize("path", ["../server.py", "..%2Fserver.py", "%2E%2E/server.py", "protocol.d.ts"])
def test_only_the_pages_files_are_served(studio, path):
    assert studio.request(path).status == 404


def test_every_file_that_the_page_names_is_there(studio):
    texts = "".join(path.read_text(encoding="utf-8") for path in PAGE.iterdir())
    names = set(re.findall(r'"(?:\./)?([\w-]+\.(?:js|css|svg))"', texts))
    assert len(names) > 20 and {studio.request(name).status for name in names} == {200}


def test_an_upload_past_the_limit_is_refused_before_it_is_sent(studio):
    with closing(http.client.HTTPConnection("127.0.0.1", studio.port, timeout=30)) as connection:
        headers = {"Content-Length": str(MAX_UPLOAD_BYTES + 1)}
        connection.request("POST", f"{studio.prefix}upload?name=a.mp4", b"", headers)
        response = connection.getresponse()
        assert (response.status, b"2 GB" in response.read()) == (413, True)
    assert studio.request("upload", iter([b"of unknown length"]), name="a.csv").status == 411
    assert (
        studio.request("upload", gzip.compress(b"0"), {"Content-Encoding": "gzip"}, name="a.csv").status
        == 413
    )
    assert studio.request("command", b" " * (MAX_COMMAND_BYTES + 1)).status == 413
    assert not list(studio.folder.glob("[!.]*")) + list(studio.folder.glob("*.partial"))


@pytest.mark.parametrize(
    "body",
    [
        *(b"", b"\xff", b"[]", b'{"type": "Format"}', b'{"type": "AddGesture", "name": 1}'),
        b'{"type": "Configure", "label": "wave", "sensitivity": 2}',
        b'{"type": "Record", "label": "none", "takes": 1, "seconds": 1e9, "countdown": 1}',
        b'{"type": "Record", "label": "unknown", "takes": 1, "seconds": 1, "countdown": 1}',
        b'{"type": "SetOutput", "kind": "zeromq", "on": true, "setting": "*"}',
        b'{"type": "SetOutput", "kind": "websocket", "on": true, "setting": {}}',
        b'{"type": "Correct", "key": 99999, "label": "none"}',
        b'{"type": "Missed", "label": "none"}',
        b'{"type": "Act", "label": "fly"}',
    ],
)
def test_a_bad_command_is_refused_and_the_studio_goes_on(studio, body):
    assert studio.request("command", body).status == 400
    assert studio.command("Refresh") is None


def test_a_tab_that_stops_reading_holds_up_nobody_and_then_gets_the_present(studio):
    async def frames(tab, count):
        times = []
        while len(times) < count:
            if (message := await tab.receive()).type == aiohttp.WSMsgType.BINARY:
                times.append(
                    json.loads(message.data[4 : 4 + int.from_bytes(message.data[:4], "little")])["now"]
                )
                await tab.send_str("next")
        return times

    async def two_tabs():
        async with aiohttp.ClientSession() as client:
            stalled, lively = [await client.ws_connect(f"{studio.address}socket") for _ in "12"]
            return await frames(lively, 45), await frames(stalled, 3)

    lively, stalled = asyncio.run(two_tabs())
    assert lively == sorted(set(lively))
    assert stalled[1] < lively[-10] and stalled[2] >= lively[-1]


def test_mistakes_in_the_command_are_told_at_once(studio, tmp_path):
    (file := tmp_path / "file").write_text("")
    for arguments, words in [
        ([tmp_path, "--port", studio.port], "another --port"),
        ([tmp_path, "--source", tmp_path / "missing.mp4"], "There is no file"),
        ([tmp_path, "--config", "missing"], "built-in config"),
        ([Path(file, "below")], "Cannot write takes"),
    ]:
        outcome = run("studio", "--no-browser", *arguments)
        assert (outcome.status, words in outcome.err) == (2, True), outcome.err
