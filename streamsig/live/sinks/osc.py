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


def address_names(names: Sequence[str]) -> dict[str, str]:
    """A safe piece of an address for each name. Names that would end up alike get a checksum.

    >>> list(address_names(["wave", "swipe left", "挥手", "拍手"]).values())
    ['wave', 'swipe_left', '__-42383820', '__-959e63e1']
    """
    plain = {name: _UNSAFE.sub("_", name) for name in names}
    uses = Counter(plain.values())
    return {name: part if uses[part] == 1 else _unique_name(name) for name, part in plain.items()}


def _unique_name(name: str) -> str:
    part = _UNSAFE.sub("_", name)
    return part if part == name else f"{part}-{zlib.crc32(name.encode()):08x}"


class OscMessages:
    """Turns updates into OSC messages. It remembers who has which slot, and which parts have had channels."""

    def __init__(self) -> None:
        self._slots: dict[str, dict[int, int]] = {}
        self._labels_by_part: dict[str, list[str]] = {}

    def of(self, update: Update) -> Iterator[OscMessage]:
        for event in update.events:
            duration = [] if event.end is None else [event.end - event.start]
            values: list[str | float] = [event.stream, event.person, event.label, event.confidence, *duration]
            yield f"/streamsig/{event.type}", [*values, event.part] if event.part else values
        if update.state or update.gone:
            yield from self._channels(update, update.state.people if update.state else [])
        if update.gone:
            del self._slots[update.stream]

    def _channels(self, update: Update, entries: Sequence[PersonState]) -> Iterator[OscMessage]:
        """Every slot and part that has been used is sent, so that one lost packet leaves no channel stuck."""
        names, slots = address_names(update.labels), self._slots.setdefault(update.stream, {0: -1})
        self._labels_by_part |= {one.part: list(one.scores) for one in entries if one.part}
        present = dict.fromkeys(one.person for one in entries)
        slots |= {slot: -1 for slot, person in slots.items() if person not in present}
        for person in (person for person in present if person not in slots.values()):
            slots[next(slot for slot in count() if slots.get(slot, -1) < 0)] = person
        for slot, person in slots.items():
            path = f"/streamsig/{_unique_name(update.stream)}/{slot}"
            own = [one for one in entries if one.person == person]
            yield from _channels(path, own, names)
            for part, labels in self._labels_by_part.items():
                of_part = [one for one in own if one.part == part]
                yield from _channels(
                    f"{path}/{part}", of_part, {it: names[it] for it in labels if it in names}
                )


def _channels(path: str, entries: list[PersonState], names: dict[str, str]) -> Iterator[OscMessage]:
    """Over several parts of a person, counts add up and the other channels take the highest value."""
    yield f"{path}/present", [int(bool(entries))]
    for label, name in names.items():
        yield f"{path}/{name}/score", [max((float(one.scores.get(label, 0)) for one in entries), default=0.0)]
        yield f"{path}/{name}/active", [int(any(one.label == label for one in entries))]
        yield (
            f"{path}/{name}/progress",
            [max((float(one.progress.get(label, 0)) for one in entries), default=0.0)],
        )
        yield f"{path}/{name}/count", [sum(one.counts.get(label, 0) for one in entries)]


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
