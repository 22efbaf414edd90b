"""Messages as lines on standard output, for people or for programs."""

import json
import sys

from streamsig.capture.names import printable
from streamsig.live.updates import Stats
from streamsig.recognition.messages import Event, Message, PersonState, State


def print_message(message: Message, as_json: bool) -> None:
    sys.stdout.write(f"{json.dumps(message.message()) if as_json else printable(describe(message))}\n")
    sys.stdout.flush()


def describe(message: Message) -> str:
    """One line about an event, a state or stats."""
    if isinstance(message, Stats):
        return (
            f"{len(message.streams)} streams, {message.fps:g} frames a second, "
            f"lag {1000 * message.lag.p50:.1f} ms (99%: {1000 * message.lag.p99:.1f} ms), "
            f"{message.dropped} dropped, {message.refused} refused"
        )
    assert isinstance(message, Event | State)
    opening = f"{message.time:9.2f} s  {message.stream}  "
    if isinstance(message, State):
        doing = (f"{who(p)}: {p.label} {p.scores.get(p.label, 0):.0%}" for p in message.people)
        return opening + (", ".join(doing) or "nobody")
    opening += f"{who(message)}  {message.type:5}  {message.label}"
    if message.end is None:
        return f"{opening}  {message.confidence:.0%}"
    counted = f", count {message.count}" if message.count else ""
    reached = f", range {message.range:.0%}" if message.range else ""
    return f"{opening}  after {message.end - message.start:.1f} s, {message.reason}{counted}{reached}"


def who(one: Event | PersonState) -> str:
    """Such as `person 0`, `person 0's left hand` or `people 0 and 1`."""
    people = f"person {one.person}" if one.partner is None else f"people {one.person} and {one.partner}"
    return f"{people}'s {one.part.replace('_', ' ')}" if one.part else people
