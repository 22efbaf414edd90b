"""From a file's rows to frames, or to a recording."""

import json
import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from streamsig.capture.label_people import names_people, with_people_found
from streamsig.capture.parsing.raw import RawRecording, Rows
from streamsig.errors import StreamsigError
from streamsig.pose.clock import MAX_PAUSE
from streamsig.pose.frame import MAX_COORDINATE, MAX_PEOPLE, NONE, Frame
from streamsig.pose.layouts import Layout
from streamsig.pose.recording import Recording, Span
from streamsig.pose.trust import trusted
from streamsig.recognition.diagnosis import ADVICE

log = logging.getLogger("streamsig")


class _Body(NamedTuple):
    points: np.ndarray
    confidence: np.ndarray | None
    id: int | str | None
    label: str | None


def to_frames(raw: RawRecording, stream: str) -> Iterator[Frame]:
    frames = _grouped(raw.rows, stream) if raw.frames is None else raw.frames
    if raw.spans is not None:
        return _labelled(frames, raw.spans)
    if raw.label is not None:
        return _labelled(frames, [Span(-np.inf, np.inf, raw.label)])
    return iter(frames)


def to_recording(raw: RawRecording, name: str) -> Recording:
    by_person = names_people(raw.spans)
    if raw.frames is not None:
        recording = Recording.from_frames(_labelled_by_id(raw.frames) if by_person else raw.frames, name)
    elif not (blocks := [rows for rows in raw.rows if len(rows.times)]):
        raise StreamsigError(f"{name}: it holds no frames.")
    elif by_person:
        recording = Recording.from_frames(_labelled_by_id(_within_limit(blocks, name)), name)
    else:
        recording = _of_one_person(blocks, name) or Recording.from_frames(_within_limit(blocks, name), name)
    label, spans = raw.label, recording.spans if raw.spans is None else _fitted(raw.spans, recording)
    if by_person:
        stays = [replace(stay, person_id=json.loads(stay.label)) for stay in recording.spans or ()]
        spans = with_people_found(spans or (), recording, stays)
    if raw.spans is None and spans and _label_throughout(recording, spans):
        label, spans = spans[0].label, None
    return replace(
        recording, label=label if spans is None else None, spans=spans, subject=raw.subject, tags=raw.tags
    )


def _within_limit(blocks: Iterable[Rows], name: str) -> Iterator[Frame]:
    """People beyond the limit come in a further frame with the same time, which a recording leaves out."""
    full_at, crowded = None, 0
    for frame in _grouped(blocks, name):
        crowded += frame.time == full_at
        full_at = frame.time if len(frame.points) == MAX_PEOPLE else None
        yield frame
    if crowded:
        log.warning("%s: %s", name, ADVICE["crowded"])


def _labelled_by_id(frames: Iterable[Frame]) -> Iterator[Frame]:
    """With ids as labels, in JSON, a recording's spans say which id is in which column, and when."""
    return (replace(frame, labels=tuple(map(json.dumps, frame.ids or ())) or None) for frame in frames)


def _fitted(spans: tuple[Span, ...], recording: Recording) -> tuple[Span, ...]:
    """A label file's spans, checked against the recording."""
    first, last = recording.times[[0, -1]]
    inside = [span for span in spans if span.end >= first and span.start <= last]
    if len(inside) < len(spans):
        problem = (
            f"{len(spans) - len(inside)} of its {len(spans)} labels lie outside its times, "
            f"{first:.2f} to {last:.2f} s. Give labels in seconds on that clock"
        )
        if 2 * len(inside) < len(spans):
            raise StreamsigError(f"{recording.name}: {problem}.")
        log.warning("%s: %s.", recording.name, problem)
    return tuple(inside)


def _label_throughout(recording: Recording, spans: tuple[Span, ...]) -> bool:
    """Whether one label lies on everybody all the time, which makes the recording a trimmed take."""
    unlabelled = ~np.isnan(recording.points[..., 0]).all(axis=2)
    for span in spans:
        first, last = np.searchsorted(recording.times, [span.start, span.end])
        unlabelled[first : last + 1, span.person] = False
    return len({span.label for span in spans}) == 1 and not unlabelled.any()


def _of_one_person(blocks: list[Rows], name: str) -> Recording | None:
    """What `Recording.from_frames` gives, ten times as fast, where there is no tracking to do."""
    people = {
        None if rows.ids is None else rows.ids[row]
        for rows in blocks
        for row in np.flatnonzero(~np.isnan(rows.points).all(axis=(1, 2))).tolist()
    }
    times = np.concatenate([rows.times for rows in blocks])
    steps = np.diff(times, prepend=times[0] - 1)
    uniform = len({rows.confidence is None for rows in blocks}) == 1
    if len(people) > 1 or None in people or not (uniform and ((steps > 0) & (steps <= MAX_PAUSE)).all()):
        return None
    layout = blocks[0].layout
    parts = [rows.confidence.astype(np.float32) for rows in blocks if rows.confidence is not None]
    points = np.concatenate([trusted(r.points, r.confidence, layout).astype(np.float32) for r in blocks])
    present = ~np.isnan(points[..., 0]).all(axis=1)
    if not present.any():
        raise StreamsigError(f"{name}: nobody is in view in any frame.")
    confidence = np.where(present[:, None], np.concatenate(parts), np.nan)[:, None] if parts else None
    spans = None
    if blocks[0].labels is not None:
        labels = np.array([label for rows in blocks for label in rows.labels or ()], object)[present]
        starts = np.flatnonzero(np.r_[True, labels[1:] != labels[:-1], True])
        seen = times[present].tolist()
        runs = zip(starts[:-1], starts[1:] - 1, strict=True)
        spans = tuple(Span(seen[a], seen[b], labels[a], 0) for a, b in runs if labels[a] not in (NONE, ""))
    return Recording(name, layout, times, points[:, None], confidence, spans=spans)


def _grouped(blocks: Iterable[Rows], stream: str) -> Iterator[Frame]:
    """Rows with one time make a frame, until a person comes up a second time."""
    entries = ((time, rows, body) for rows in blocks for time, body in _bodies(rows))
    for time, group in groupby(entries, key=lambda entry: entry[0]):
        bodies: list[_Body] = []
        for _, rows, body in group:
            if body is not None:
                if len(bodies) == MAX_PEOPLE or any(_is_repeat(body, other, rows) for other in bodies):
                    yield _frame(time, rows.layout, rows.points.shape[2], bodies, stream)
                    bodies = []
                bodies.append(body)
        yield _frame(time, rows.layout, rows.points.shape[2], bodies, stream)


def _bodies(rows: Rows) -> Iterator[tuple[float, _Body | None]]:
    empty = np.isnan(rows.points).all(axis=(1, 2)).tolist()
    for row, time in enumerate(rows.times.tolist()):
        label = None if rows.labels is None else rows.labels[row]
        if empty[row] and label in (None, NONE):
            yield time, None
        else:
            confidence = None if rows.confidence is None else rows.confidence[row]
            yield (
                time,
                _Body(rows.points[row], confidence, None if rows.ids is None else rows.ids[row], label),
            )


def _is_repeat(a: _Body, b: _Body, rows: Rows) -> bool:
    if rows.ids is not None:
        return a.id is not None and a.id == b.id
    # In a file without ids, two bodies in one place are one person with a repeated time.
    shared = (np.abs(a.points) < MAX_COORDINATE).all(axis=1) & (np.abs(b.points) < MAX_COORDINATE).all(axis=1)
    first, second = a.points[shared], b.points[shared]
    return bool(shared.any() and np.abs(first - second).mean() <= 0.25 * first.std(axis=0).mean())


def _frame(time: float, layout: Layout, dims: int, bodies: list[_Body], stream: str) -> Frame:
    if not bodies:
        return Frame(time, layout, np.empty((0, len(layout), dims)), stream=stream)
    points, confidence, ids, labels = zip(*bodies, strict=True)
    return Frame(
        time,
        layout,
        np.array(points),
        None if confidence[0] is None else np.array(confidence),
        None if None in ids else ids,
        None if labels[0] is None else labels,
        stream,
    )


def _labelled(frames: Iterable[Frame], spans: Iterable[Span]) -> Iterator[Frame]:
    """Put each label on the id that it names for sure, or else on everybody. The later of two spans shows."""
    waiting = sorted(spans, key=lambda span: span.start, reverse=True)
    begun: list[Span] = []
    for frame in frames:
        while waiting and waiting[-1].start <= frame.time + 1e-6:
            begun.insert(0, waiting.pop())
        begun = [span for span in begun if span.end >= frame.time - 1e-6]
        labels = [
            next((s.label for s in begun if s.person is not None or s.person_id in (None, person)), NONE)
            for person in frame.ids or [None] * len(frame.points)
        ]
        yield replace(frame, labels=tuple(labels) or None)
