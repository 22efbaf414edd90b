"""OSC over UDP, for TouchDesigner, Max, Unity and the like."""

import re
import socket
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count

from pythonosc.osc_message_builder import OscMessageBuilder

from streamsig.capture.throttled_log import ThrottledLog
from streamsig.errors import StreamsigError
from streamsig.live.sinks.background import BackgroundSink
from streamsig.live.updates import Update
from streamsig.recognition.messages import PersonState

OscMessage = tuple[str, list[str | float]]
"""An address and its arguments."""
_UNSAFE = re.compile(r"[^A-Za-z0-9_.-]")


def address_parts(names: Sequence[str]) -> dict[str, str]:
    """A safe part of an address for each name. Names that would end up alike get a checksum.

    >>> list(address_parts(["wave", "swipe left", "挥手", "拍手"]).values())
    ['wave', 'swipe_left', '__-42383820', '__-959e63e1']
    """
    plain = {name: _UNSAFE.sub("_", name) for name in names}
    uses = Counter(plain.values())
    return {name: part if uses[part] == 1 else _unique_part(name) for name, part in plain.items()}


def _unique_part(name: str) -> str:
    part = _UNSAFE.sub("_", name)
    return part if part == name else f"{part}-{zlib.crc32(name.encode()):08x}"


class OscMessages:
    """Turns updates into OSC messages, and remembers who has which slot."""

    def __init__(self) -> None:
        self._slots: dict[str, dict[int, int]] = {}

    def of(self, update: Update) -> Iterator[OscMessage]:
        for event in update.events:
            duration = [] if event.end is None else [event.end - event.start]
            yield (
                f"/streamsig/{event.type}",
                [event.stream, event.person, event.label, event.confidence, *duration],
            )
        if update.state or update.gone:
            people = update.state.people if update.state else []
            yield from self._channels(update.stream, people, address_parts(update.labels))
        if update.gone:
            del self._slots[update.stream]

    def _channels(
        self, stream: str, people: Sequence[PersonState], labels: dict[str, str]
    ) -> Iterator[OscMessage]:
        """Every slot that the stream has used is sent, so that one lost packet leaves no channel stuck."""
        slots = self._slots.setdefault(stream, {0: -1})
        waiting = {person.person: person for person in people}
        seated = {slot: waiting.pop(person) for slot, person in slots.items() if person in waiting}
        for person in waiting.values():
            seated[next(slot for slot in count() if slot not in seated)] = person
        for slot in sorted({*slots, *seated}):
            state, path = seated.get(slot), f"/streamsig/{_unique_part(stream)}/{slot}"
            slots[slot] = state.person if state else -1
            yield f"{path}/present", [int(state is not None)]
            for label, name in labels.items():
                yield f"{path}/{name}/score", [state.scores[label] if state else 0.0]
                yield f"{path}/{name}/active", [int(state is not None and state.label == label)]
                yield f"{path}/{name}/progress", [float(state.progress.get(label, 0)) if state else 0.0]
                yield f"{path}/{name}/count", [state.counts.get(label, 0) if state else 0]


class OscSink(BackgroundSink[Update]):
    """Each message is a packet of its own: a bundle would carry an absolute time."""

    limit = 1000

    def __init__(self, target: str) -> None:
        host, _, port = target.rpartition(":")
        if not host or not re.fullmatch("[0-9]{1,5}", port) or not 0 < int(port) <= 65535:
            raise StreamsigError(f"--osc takes HOST:PORT, such as 127.0.0.1:9000, not {target!r}.")
        try:
            found = socket.getaddrinfo(host.strip("[]"), int(port), type=socket.SOCK_DGRAM)
        except (OSError, UnicodeError) as error:
            raise StreamsigError(
                f"--osc: cannot find the host {host!r} ({error}). Give its address."
            ) from error
        found.sort(key=lambda entry: entry[0] != socket.AF_INET)  # most receivers listen on IPv4 only
        self._socket, self._address = socket.socket(found[0][0], socket.SOCK_DGRAM), found[0][4]
        self._target, self._failures = target, ThrottledLog()
        self._messages = OscMessages()
        super().__init__(f"OSC {target}")

    def select(self, update: Update) -> None:
        if update.state or update.gone:
            self.put(replace(update, frame=None), vital=bool(update.events) or update.gone)

    def write(self, update: Update) -> None:
        for address, values in self._messages.of(update):
            message = OscMessageBuilder(address)
            for value in values:
                message.add_arg(value)
            try:
                self._socket.sendto(message.build().dgram, self._address)
            except OSError as error:  # the network may come back
                self._failures.warn(f"Cannot send OSC to {self._target}: {error.strerror}.")

    def finish(self) -> None:
        self._socket.close()
