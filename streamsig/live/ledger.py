"""Keeping every start paired with one end, whatever PUB/SUB loses."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from msgspec.structs import replace

from streamsig.recognition.messages import Event, Message, PersonState, State

LOST_SECONDS = 3.0
"""A publisher sends each stream's state twice a second. One that says nothing for this long is gone."""
MAX_STREAMS = 2048
MAX_ABANDONED = 1024


class Gap(Message, frozen=True, kw_only=True):
    """Messages of one topic that never came. `seq` is that of the first one after them."""

    type: Literal["gap"] = "gap"
    stream: str
    topic: str
    missed: int


@dataclass
class _Account:
    run: str
    heard: float = 0.0
    time: float = 0.0
    seq: dict[str, int] = field(default_factory=dict)
    open: dict[int, Event] = field(default_factory=dict)


class Ledger:
    """One publisher's open events, as a subscriber knows them."""

    def __init__(self) -> None:
        self._accounts: dict[str, _Account] = {}
        self._abandoned: dict[tuple[str, str, int], None] = {}
        """Events that we ended ourselves, and that must not end again."""

    def enter(self, message: Event | State, now: float) -> Iterator[Event | State | Gap]:
        """The message, after whatever it shows to have been missed."""
        account = self._accounts.pop(message.stream, None)
        if account is None or account.run != message.run:
            yield from self._abandon(account) if account else ()
            account = _Account(message.run)
        self._accounts[message.stream] = account
        if len(self._accounts) > MAX_STREAMS:
            yield from self._abandon(self._accounts.pop(next(iter(self._accounts))))

        kind = "state" if isinstance(message, State) else "event"
        missed = message.seq - account.seq.get(kind, message.seq) - 1
        account.seq[kind], account.heard, account.time = message.seq, now, message.time
        if missed > 0:
            topic = f"{kind}/{message.stream}/"
            yield Gap(run=message.run, seq=message.seq, stream=message.stream, topic=topic, missed=missed)
        if isinstance(message, State):
            yield from self._reconcile(account, message)
        elif (message.run, message.stream, message.id) not in self._abandoned:
            yield from self._pair(account, message)

    def expire(self, now: float) -> Iterator[Event]:
        """End the events of streams that have gone quiet. Call it only when no message is waiting."""
        for account in self._accounts.values():
            if account.open and now - account.heard > LOST_SECONDS:
                yield from self._abandon(account)

    def _pair(self, account: _Account, event: Event) -> Iterator[Event]:
        if event.id not in account.open:
            start = replace(event, type="start", end=None, reason=None, count=None, range=None)
            yield from self._open(account, start)
        if event.type == "end":
            del account.open[event.id]
            yield event

    def _reconcile(self, account: _Account, state: State) -> Iterator[Event | State]:
        going_on = {person.id: person for person in state.people if person.id is not None}
        yield from self._abandon(
            account, [event for event in account.open.values() if event.id not in going_on]
        )
        for number, person in going_on.items():
            if number not in account.open and (state.run, state.stream, number) not in self._abandoned:
                yield from self._open(account, _start_of(state, person, number))
        yield state

    def _open(self, account: _Account, start: Event) -> Iterator[Event]:
        yield from self._abandon(
            account,
            [old for old in account.open.values() if (old.person, old.part) == (start.person, start.part)],
        )
        account.open[start.id] = start
        yield start

    def _abandon(self, account: _Account, starts: list[Event] | None = None) -> Iterator[Event]:
        for start in list(account.open.values()) if starts is None else starts:
            del account.open[start.id]
            self._abandoned[start.run, start.stream, start.id] = None
            if len(self._abandoned) > MAX_ABANDONED:
                del self._abandoned[next(iter(self._abandoned))]
            time = max(account.time, start.time)
            yield replace(start, type="end", time=time, sent=None, end=time, reason="lost")


def _start_of(state: State, person: PersonState, number: int) -> Event:
    return Event(
        run=state.run,
        type="start",
        id=number,
        stream=state.stream,
        person=person.person,
        partner=person.partner,
        part=person.part,
        time=state.time,
        sent=state.sent,
        label=person.label,
        confidence=person.scores.get(person.label, 0.0),
        start=state.time if person.start is None else person.start,
    )
