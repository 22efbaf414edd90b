"""The sets of a model's labels, from what a recognizer says."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from streamsig.counting.sets import Repetition, RepetitionSet
from streamsig.pose.parts import PartName
from streamsig.recognition.messages import Event, State

_Key = tuple[int, str, PartName | None]
"""A person, a label and a part."""


@dataclass
class _Tally:
    key: _Key
    repetitions: list[Repetition] = field(default_factory=list)
    completions: list[float] = field(default_factory=list)
    """The times at which the count rose during the open event."""
    lapsed: bool = False
    """Whether a state has since shown the set as over."""

    def goes_on_with(self, count: int) -> bool:
        return count >= len(self.repetitions) and not (self.lapsed and count == 1)

    def note(self, count: int, time: float) -> None:
        cycles = count - len(self.repetitions)
        self.completions = [*self.completions, *[time] * cycles][:cycles]

    def add(self, event: Event) -> None:
        """An event of several cycles is cut where states saw them complete, and evenly where they did not."""
        assert event.end is not None and event.count is not None and event.range is not None
        cycles, cuts = event.count - len(self.repetitions), self.completions
        known = [event.start, *(cut for cut in cuts[: max(cycles - 1, 0)] if event.start < cut < event.end)]
        bounds = [*known[:-1], *np.linspace(known[-1], event.end, cycles - len(known) + 2).round(3).tolist()]
        self.repetitions += [Repetition(start, end, event.range) for start, end in pairwise(bounds)]
        self.completions = []


def taught_sets(messages: Iterable[Event | State]) -> list[RepetitionSet]:
    """A set goes on until its count starts again."""
    latest: dict[_Key, _Tally] = {}
    tallies: list[_Tally] = []

    def tally_at(key: _Key, count: int) -> _Tally:
        if (tally := latest.get(key)) is None or not tally.goes_on_with(count):
            tallies.append(tally := _Tally(key))
        latest[key], tally.lapsed = tally, False
        return tally

    for message in messages:
        if isinstance(message, State):
            counts = {
                (it.person, label, it.part): n for it in message.people for label, n in it.counts.items() if n
            }
            for key in latest.keys() - counts.keys():
                latest[key].lapsed = True
            for key, count in counts.items():
                tally_at(key, count).note(count, message.time)
        elif message.count:
            tally_at((message.person, message.label, message.part), message.count).add(message)
    return [RepetitionSet(*it.key[:2], tuple(it.repetitions), it.key[2]) for it in tallies if it.repetitions]
