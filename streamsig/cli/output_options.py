"""The options with which `live` and `demo` say where results go, and the sinks that they stand for."""

import functools
import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import click

from streamsig.capture.network.endpoints import PREDICTIONS
from streamsig.capture.network.keys import Keys
from streamsig.cli.options import PATH, Command, json_option, states_option, with_options
from streamsig.errors import StreamsigError, suggestion
from streamsig.live.sinks import Sink

log = logging.getLogger("streamsig")


@dataclass(frozen=True)
class Outputs:
    publish: str | None = PREDICTIONS
    keys: Keys = field(default_factory=Keys)
    no_window: bool = False
    as_json: bool = False
    states: bool = False
    osc: Sequence[str] = ()
    events: Sequence[Path] = ()
    record: Path | None = None
    save_video: Path | None = None
    websocket: int | None = None
    allow_origin: Sequence[str] = ()
    press: Sequence[str] = ()

    def sinks(self, labels: Sequence[str]) -> Iterator[Sink]:
        """All but the publisher, which is bound earlier. Slow imports are made only if they are needed."""
        from streamsig.live.sinks.event_log import EventLogSink
        from streamsig.live.sinks.osc import OscSink
        from streamsig.live.sinks.recorder import RecorderSink
        from streamsig.live.sinks.stdout import PrintSink

        yield PrintSink(self.as_json, self.states)
        yield from map(EventLogSink, self.events)
        yield from map(OscSink, self.osc)
        if self.record:
            yield RecorderSink(self.record)
        if self.save_video:
            from streamsig.live.sinks.video import VideoSink

            yield VideoSink(self.save_video)
        if self.press:
            from streamsig.live.sinks.keys import KeySink

            yield KeySink(_keys_by_label(self.press, labels))
        if self.websocket is not None:
            from streamsig.live.sinks.websocket import WebSocketSink

            yield (server := WebSocketSink(self.websocket, self.allow_origin))
            log.info(
                "Serving ws://127.0.0.1:%d/, with an example at http://127.0.0.1:%d/", *[server.port] * 2
            )


def _keys_by_label(options: Sequence[str], labels: Sequence[str]) -> dict[str, str]:
    keys: dict[str, str] = {}
    for option in options:
        if not (parts := re.fullmatch("(.+)=(.+)", option)):
            raise StreamsigError(f"--press takes LABEL=KEY, such as swipe_left=right, not {option!r}.")
        if (label := parts[1]) not in labels:
            raise StreamsigError(f"--press: the model has no label {label!r}. {suggestion(label, labels)}")
        if keys.setdefault(label, parts[2]) != parts[2]:
            raise StreamsigError(f"--press gives {label!r} two keys. Keep one, or join them, as in ctrl+b.")
    return keys


def output_options(command: Command) -> Command:
    """Add the options that say where results go; the command gets them as `outputs`."""

    @functools.wraps(command)
    def wrapper(**values: Any) -> None:
        server_key = next(iter(values.get("server_keys", ())), None)
        keys = Keys.read(values.pop("key"), values.pop("allow"), server_key, values.pop("insecure"))
        values |= {"keys": keys, "publish": None if values.pop("no_publish") else values["publish"]}
        if not (values["publish"] or values.get("bind")) and (keys.allowed or keys.insecure):
            raise StreamsigError(
                "--allow and --insecure have no effect with --no-publish: nothing is bound. Leave them out."
            )
        outputs = Outputs(**{option.name: values.pop(option.name) for option in fields(Outputs)})
        command(outputs=outputs, **values)

    return with_options(
        wrapper,
        json_option,
        states_option,
        click.option(
            "--publish", metavar="ENDPOINT", default=PREDICTIONS, show_default=True, help="Publish here."
        ),
        click.option("--no-publish", is_flag=True, help="Do not publish."),
        click.option("--osc", metavar="HOST:PORT", multiple=True, help="Send OSC here."),
        click.option(
            "--websocket", metavar="PORT", type=click.IntRange(0, 65535), help="Serve web pages here."
        ),
        click.option(
            "--allow-origin", metavar="URL", multiple=True, help="A site whose pages may use --websocket."
        ),
        click.option(
            "--press", metavar="LABEL=KEY", multiple=True, help="Press this key when the action starts."
        ),
        click.option(
            "--events", type=PATH, multiple=True, help="Add the events to this .jsonl or .csv file."
        ),
        click.option(
            "--record", type=PATH, metavar="DIR", help="Keep the poses here, a file for each stream."
        ),
        click.option("--no-window", is_flag=True, help="Show the labels in the terminal only."),
        click.option("--save-video", type=PATH, help="Write what the window shows to this video."),
        click.option("--key", type=PATH, help="Your secret key, from `streamsig keygen`."),
        click.option(
            "--allow", type=PATH, multiple=True, help="A public key that may connect, or a folder of them."
        ),
        click.option("--insecure", is_flag=True, help="Bind beyond loopback without keys, open to anyone."),
    )
