"""Finding the people whom a label file names: by the recording's own ids, or by our numbers."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from streamsig.capture.parsing.raw import UnsettledError
from streamsig.capture.parsing.text import shown
from streamsig.pose.recording import Recording, Span

log = logging.getLogger("streamsig")


def names_people(spans: Sequence[Span] | None) -> bool:
    return any(span.person is not None or span.person_id is not None for span in spans or ())


def with_people_found(spans: Sequence[Span], recording: Recording, stays: Sequence[Span]) -> tuple[Span, ...]:
    """The spans with our `person` and the source's `person_id` in agreement.

    A label file's column `person` fills both with one value, and all its rows mean it the same way.
    `stays` say which id is in which of our columns, and when.
    """
    named = [span for span in spans if names_people([span])]
    ids, numbers = list(dict.fromkeys(stay.person_id for stay in stays)), range(recording.points.shape[1])
    readings = []
    if all(span.person_id in ids for span in named):
        readings.append(
            [_longest(span, [s for s in stays if s.person_id == span.person_id]) for span in named]
        )
    if all(span.person in numbers for span in named):
        readings.append([_by_number(span, stays) for span in named])
    if not readings:
        raise _nobody(recording.name, named, ids, numbers)
    for span, by_id, by_number in zip(named, readings[0], readings[-1], strict=True):
        if by_id and by_number and by_id.person != by_number.person:
            raise UnsettledError(
                f"{recording.name}: person {span.person} in its label file could be the recording's id "
                f"{span.person_id}, or the number that `detect` gives to somebody else. Rename the label "
                "file's column to `person_id` for ids, or to `person_number` if `detect` wrote it."
            )
    if absent := [span for span, found in zip(named, readings[-1], strict=True) if found is None]:
        log.warning(
            "%s: leaving out %d labels whose person is not in view, the first at %.2f s.",
            *(recording.name, len(absent), absent[0].start),
        )
    found = iter(readings[-1])
    return tuple(filter(None, (next(found) if names_people([span]) else span for span in spans)))


def _longest(span: Span, stays: Sequence[Span]) -> Span | None:
    """The span as that of the stay which shares most of its time."""
    shared = {min(span.end, stay.end) - max(span.start, stay.start): stay for stay in stays}
    if (longest := max(shared, default=-1)) < 0:
        return None
    return replace(span, person=shared[longest].person, person_id=shared[longest].person_id)


def _by_number(span: Span, stays: Sequence[Span]) -> Span:
    return _longest(span, [stay for stay in stays if stay.person == span.person]) or replace(
        span, person_id=None
    )


def _nobody(name: str, named: Sequence[Span], ids: Sequence[object], numbers: range) -> UnsettledError:
    given = dict.fromkeys(span.person if span.person_id is None else span.person_id for span in named)
    known = f"its ids ({shown(', '.join(map(str, ids)))}) or " if ids else ""
    return UnsettledError(
        f"{name}: its label file names the people {shown(', '.join(map(str, given)))}, who are not all among "
        f"{known}our numbers for its people (0 to {numbers[-1]}). Correct the `person` cells, or empty them "
        "to mean whoever moves most."
    )
