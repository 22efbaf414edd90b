"""From recordings of any kind to a task on one body."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from streamsig.errors import StreamsigError, suggestion
from streamsig.pose.body import cast
from streamsig.pose.frame import NONE
from streamsig.pose.layouts import Layout, swap_sides
from streamsig.pose.recording import Recording
from streamsig.training.anatomy import choose_joints, joints_in_view, learn_body
from streamsig.training.config import Config
from streamsig.training.matching import shared_spans
from streamsig.training.task import RunOptions, Task

log = logging.getLogger("streamsig")
FOLDS = 4
MAX_LABELS = 1000


def prepare(recordings: Sequence[Recording], config: Config, run: RunOptions) -> Task:
    if not recordings:
        raise StreamsigError("There is nothing to train on.")
    if unlabelled := next((r for r in recordings if r.label is None and r.spans is None), None):
        raise StreamsigError(f"{unlabelled.name} has no label. Put it in a folder named after its action.")
    layout, dims = choose_joints(recordings, config.body)
    people = config.body.people
    if all(recording.points.shape[1] < people for recording in recordings):
        raise StreamsigError(
            "No recording shows two people. Leave out --people 2, or record again with --max-people 2."
        )
    takes = [cast(r, layout, dims, people) for r in recordings if r.spans is None and r.label != NONE]
    streams = [
        stream
        for recording in recordings
        if recording.spans is not None or recording.label == NONE
        for stream in _performers(recording, layout, dims, people)
    ]
    cuts = [(index, clip) for index, stream in enumerate(streams) for clip in stream.clips(people)]
    for clip in [*takes, *(clip for _, clip in cuts)]:
        if not _shows_someone(clip):
            log.warning("Left out %r: none of the model's joints is in view there.", clip.name)
    takes, cuts = list(filter(_shows_someone, takes)), [cut for cut in cuts if _shows_someone(cut[1])]
    clips = takes + [clip for _, clip in cuts]

    labels = tuple(sorted({str(clip.label) for clip in clips}))
    if not 0 < len(labels) <= MAX_LABELS:
        raise StreamsigError(
            f"Training needs 1 to {MAX_LABELS} labels other than `none`; found {len(labels)}."
        )
    targets = np.array([labels.index(str(clip.label)) for clip in clips])
    if config.body.joints == "auto" and (in_view := joints_in_view(clips, targets)) != layout:
        clips, streams = ([r.with_joints(in_view, dims) for r in group] for group in (clips, streams))
    trained_layout = Counter(recording.layout.name for recording in recordings).most_common(1)[0][0]
    take_folds, stream_folds = _folds(takes, streams)
    return Task(
        config=config,
        run=run,
        body=learn_body(clips[: len(takes)] + streams, config.body, trained_layout),
        labels=labels,
        twins=_twins(labels, config.body.mirror_pairs),
        clips=clips,
        targets=targets,
        folds=np.concatenate([take_folds, stream_folds[[index for index, _ in cuts]]]),
        takes=np.arange(len(takes)),
        streams=streams,
        stream_folds=stream_folds,
    )


def _shows_someone(clip: Recording) -> bool:
    return not np.isnan(clip.points).all()


def _performers(recording: Recording, layout: Layout, dims: int, people: int) -> list[Recording]:
    """A labelled stream for each person who has labels, or one for the pair."""
    spans = [span for span in recording.spans or () if span.label != NONE]
    if people > 1:
        return [replace(cast(recording, layout, dims, people), label=None, spans=shared_spans(spans))]
    owners = [
        recording.between(span.start, span.end).movers()[0] if span.person is None else span.person
        for span in spans
    ]
    return [
        replace(
            cast(recording.select(people=[person]), layout, dims, 1),
            label=None,
            spans=tuple(
                replace(s, person=None) for s, owner in zip(spans, owners, strict=True) if owner == person
            ),
        )
        for person in sorted(set(owners)) or recording.movers()[:1]
    ]


def _folds(takes: list[Recording], streams: list[Recording]) -> tuple[np.ndarray, np.ndarray]:
    """By subject if there are three or more; else streams and each label's takes are dealt out in turn."""
    everything = takes + streams
    subjects = sorted({recording.subject or "" for recording in everything})
    if len(subjects) >= 3 and "" not in subjects:
        fold_of = {subject: index % FOLDS for index, subject in enumerate(subjects)}
        folds = [fold_of[str(recording.subject)] for recording in everything]
    else:
        dealt: Counter[str | None] = Counter()
        folds = []
        for recording in everything:
            folds.append(dealt[recording.label] % FOLDS)
            dealt[recording.label] += 1
    return np.array(folds[: len(takes)], int), np.array(folds[len(takes) :], int)


def _twins(labels: tuple[str, ...], pairs: Sequence[tuple[str, str]]) -> np.ndarray:
    for label in (label for pair in pairs for label in pair if label not in labels):
        raise StreamsigError(
            f"`mirror_pairs` names {label!r}, which is no label. {suggestion(label, labels)}"
        )
    named = dict(pairs) | {b: a for a, b in pairs}
    twins = [named.get(label, swap_sides(label)) for label in labels]
    return np.array([labels.index(twin) if twin in labels else -1 for twin in twins])
