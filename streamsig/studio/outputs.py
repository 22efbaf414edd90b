"""The outputs that the page switches on and off, and the last things that each has sent."""

import json
import re
import shlex
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from streamsig.errors import StreamsigError
from streamsig.live.session import Session
from streamsig.live.sinks import Sink
from streamsig.live.sinks.keys import KeySink
from streamsig.live.sinks.osc import OscMessages, OscSink
from streamsig.live.sinks.websocket import WebSocketSink
from streamsig.live.sinks.zeromq import PublishSink
from streamsig.live.updates import Update
from streamsig.studio.commands import OutputKind
from streamsig.studio.guards import HOST

Setting = str | dict[str, str]
LINES_SHOWN = 3


@dataclass
class _Output:
    setting: Setting
    sink: Sink | None = None
    sent: deque[str] = field(default_factory=lambda: deque(maxlen=LINES_SHOWN))


class Outputs:
    """All are off until they are asked for. The ports are on loopback."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._outputs: dict[OutputKind, _Output] = {
            "keys": _Output({}),
            "websocket": _Output("8765"),
            "osc": _Output(f"{HOST}:9000"),
            "zeromq": _Output("5556"),
        }

    def set(self, kind: OutputKind, on: bool, setting: Setting) -> None:
        """A setting that is refused leaves the output as it was."""
        output = self._outputs[kind]
        if type(setting) is not type(output.setting):
            raise StreamsigError(f"That is no setting of the output {kind}.")
        if (on, setting) == (output.sink is not None, output.setting):
            return
        old, new = output.sink, _open(kind, setting) if on else None
        self._outputs[kind] = _Output(setting, new)
        if new:
            self._session.add_sink(new)
        if old:
            self._session.remove_sink(old)

    def note(self, update: Update) -> None:
        for kind, output in self._outputs.items():
            if output.sink:
                output.sent.extend(_lines(kind, output.setting, update))

    def view(self) -> dict[str, Any]:
        return {
            kind: {"on": output.sink is not None, "setting": output.setting, "sent": list(output.sent)}
            for kind, output in self._outputs.items()
        }

    def command(self, source: Sequence[str], model: Path | None, labels: Sequence[str]) -> str:
        """The `streamsig live` that does the same."""
        words = ["streamsig", "live", *source, *["--model", str(model)] * (model is not None)]
        for kind, output in self._outputs.items():
            if output.sink is None:
                words += ["--no-publish"] * (kind == "zeromq")
            elif isinstance(output.setting, dict):
                words += [
                    f"--press={label}={key}" for label, key in output.setting.items() if label in labels
                ]
            elif kind == "zeromq":
                words += ["--publish", f"tcp://{HOST}:{output.setting}"]
            else:
                words += [f"--{kind}", output.setting]
        return shlex.join(words)


def _open(kind: OutputKind, setting: Setting) -> Sink:
    if isinstance(setting, dict):
        return KeySink(setting)
    if kind == "osc":
        return OscSink(setting)
    if not re.fullmatch("[1-9][0-9]{0,4}", setting) or int(setting) > 65535:
        raise StreamsigError(f"A port is a number from 1 to 65535, not {setting!r}.")
    return WebSocketSink(int(setting)) if kind == "websocket" else PublishSink(f"tcp://{HOST}:{setting}")


def _lines(kind: OutputKind, setting: Setting, update: Update) -> Iterator[str]:
    """Of the events alone: states come too often to read."""
    if isinstance(setting, dict):
        starts = [event.label for event in update.events if event.type == "start" and not update.recording]
        yield from (f"{label} pressed {setting[label]}" for label in starts if label in setting)
    elif kind == "osc":
        for address, values in OscMessages().of(replace(update, state=None, gone=False)):
            yield " ".join([address, *(f"{v:.2f}" if isinstance(v, float) else str(v) for v in values)])
    else:
        for event in update.events:
            fields = {"type": event.type, "label": event.label} | event.message()
            yield json.dumps(fields, ensure_ascii=False)
