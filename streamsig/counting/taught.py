"""The sets of a model's labels, from what a recognizer says."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from streamsig.counting.sets import Repetition, RepetitionSet
from streamsig.recognition.messages import Event, State


@dataclass
class _Tally:
    repetitions: list[Repetition] = field(default_factory=list)
    completions: list[float] = field(default_factory=list)
    """The times at which the count rose during the open event."""

    @property
    def count(self) -> int:
        return len(self.repetitions) + len(self.completions)

    def add(self, event: Event) -> None:
        """An event of several cycles is cut where states saw them complete, and evenly where they did not."""
        assert event.end is not None and event.count is not None and event.range is not None
        cycles, cuts = event.count - len(self.repetitions), self.completions
        known = [event.start, *(cut for cut in cuts[: max(cycles - 1, 0)] if event.start < cut < event.end)]
        bounds = [*known[:-1], *np.linspace(known[-1], event.end, cycles - len(known) + 2).round(3).tolist()]
        self.repetitions += [Repetition(start, end, event.range) for start, end in pairwise(bounds)]
        self.completions = []


def taught_sets(messages: Iterable[Event | State]) -> list[RepetitionSet]:
    """A set goes on while its count does not fall. States show it fall to 0 between two sets."""
    running: dict[tuple[int, str], _Tally] = {}
    tallies: list[tuple[int, str, _Tally]] = []

    def tally_at(person: int, label: str, count: int) -> _Tally:
        if (tally := running.get((person, label))) is None or count < tally.count:
            tally = running[person, label] = _Tally()
            tallies.append((person, label, tally))
        return tally

    for message in messages:
        if isinstance(message, State):
            counts = {
                (one.person, label): n for one in message.people for label, n in one.counts.items() if n
            }
            running = {key: tally for key, tally in running.items() if key in counts}
            for (person, label), count in counts.items():
                tally = tally_at(person, label, count)
                tally.completions += [message.time] * (count - tally.count)
        elif message.count:
            tally_at(message.person, message.label, message.count).add(message)
    return [
        RepetitionSet(person, label, tuple(it.repetitions)) for person, label, it in tallies if it.repetitions
    ]
