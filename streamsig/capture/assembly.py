"""From a file's rows to frames, or to a recording."""

import json
import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, compress, groupby

import numpy as np

from streamsig.capture.label_people import names_people, with_people_found
from streamsig.capture.parsing.raw import RawRecording, Rows
from streamsig.errors import StreamsigError
from streamsig.pose.frame import MAX_COORDINATE, MAX_PEOPLE, NONE, Frame
from streamsig.pose.observer import is_one_person
from streamsig.pose.recording import Recording, Span
from streamsig.pose.trust import trusted
from streamsig.recognition.diagnosis import ADVICE

log = logging.getLogger("streamsig")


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
    unlabelled = recording.present
    for span in spans:
        first, last = np.searchsorted(recording.times, [span.start, span.end])
        unlabelled[first : last + 1, span.person] = False
    return len({span.label for span in spans}) == 1 and not unlabelled.any()


def _of_one_person(blocks: list[Rows], name: str) -> Recording | None:
    """What `Recording.from_frames` gives, many times as fast, if the rows are one person's frames."""
    layout, times = blocks[0].layout, np.concatenate([rows.times for rows in blocks])
    points = np.concatenate([trusted(r.points, r.confidence, layout).astype(np.float32) for r in blocks])
    present = ~np.isnan(points[..., 0]).all(axis=1)
    ids = set(
        compress(
            chain.from_iterable(rows.ids or [None] * len(rows.times) for rows in blocks), present.tolist()
        )
    )
    sure = [rows.confidence for rows in blocks if rows.confidence is not None]
    if len(sure) not in (0, len(blocks)) or not ids or not is_one_person(layout, times, points, ids):
        return None
    confidence = spans = None
    if sure:
        confidence = np.concatenate(sure, dtype=np.float32)[:, None]
        confidence[~present] = np.nan
    if blocks[0].labels is not None:
        labels = np.array([label for rows in blocks for label in rows.labels or ()], object)[present]
        starts = np.flatnonzero(np.r_[True, labels[1:] != labels[:-1], True])
        seen = times[present].tolist()
        runs = zip(starts[:-1], starts[1:] - 1, strict=True)
        spans = tuple(Span(seen[a], seen[b], labels[a], 0) for a, b in runs if labels[a] not in (NONE, ""))
    return Recording(name, layout, times, points[:, None], confidence, spans=spans)


def _grouped(blocks: Iterable[Rows], stream: str) -> Iterator[Frame]:
    """Rows with one time make a frame, until a person comes up a second time."""
    entries = ((single, rows.ids is not None) for rows in blocks for single in _row_by_row(rows, stream))
    for _, group in groupby(entries, key=lambda entry: entry[0].time):
        people: list[Frame] = []
        for single, has_ids in group:
            if len(single.points):
                if people and (
                    len(people) == MAX_PEOPLE or any(_is_repeat(single, it, has_ids) for it in people)
                ):
                    yield _joined(people)
                    people = []
                people.append(single)
        yield _joined(people or [single])


def _row_by_row(rows: Rows, stream: str) -> Iterator[Frame]:
    """A frame for each row. One without a pose or a label has nobody in it."""
    layout, points, confidence, nothing = rows.layout, rows.points, rows.confidence, [None] * len(rows.times)
    cells = zip(
        rows.times.tolist(),
        np.isnan(points).all(axis=(1, 2)).tolist(),
        rows.ids or nothing,
        rows.labels or nothing,
        strict=True,
    )
    for row, (time, is_empty, person, label) in enumerate(cells):
        if is_empty and label in (None, NONE):
            yield Frame(time, layout, points[:0], stream=stream)
        else:
            sure = None if confidence is None else confidence[row : row + 1]
            ids, labels = None if person is None else (person,), None if label is None else (label,)
            yield Frame(time, layout, points[row : row + 1], sure, ids, labels, stream)


def _is_repeat(a: Frame, b: Frame, has_ids: bool) -> bool:
    if has_ids:
        return a.ids is not None and a.ids == b.ids
    # In a file without ids, two bodies in one place are one person with a repeated time.
    shared = (np.abs(a.points) < MAX_COORDINATE).all(axis=2) & (np.abs(b.points) < MAX_COORDINATE).all(axis=2)
    first, second = a.points[shared], b.points[shared]
    return bool(shared.any() and np.abs(first - second).mean() <= 0.25 * first.std(axis=0).mean())


def _joined(frames: list[Frame]) -> Frame:
    """One frame from those of one person each. It has ids, labels and confidence if all of them do."""
    if len(frames) == 1:
        return frames[0]
    sure = [frame.confidence for frame in frames if frame.confidence is not None]
    ids = tuple(person for frame in frames for person in frame.ids or ())
    labels = tuple(label for frame in frames for label in frame.labels or ())
    return replace(
        frames[0],
        points=np.concatenate([frame.points for frame in frames]),
        confidence=np.concatenate(sure) if len(sure) == len(frames) else None,
        ids=ids if len(ids) == len(frames) else None,
        labels=labels if len(labels) == len(frames) else None,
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
