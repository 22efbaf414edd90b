"""From recordings of any kind to a task on one body."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from streamsig.errors import StreamsigError
from streamsig.pose.body import most_active
from streamsig.pose.frame import NONE
from streamsig.pose.layouts import Layout, get_layout
from streamsig.pose.mapping import missing_joints
from streamsig.pose.parts import Part
from streamsig.pose.recording import Recording
from streamsig.training import targets
from streamsig.training.anatomy import choose_joints, joints_in_view, learn_body
from streamsig.training.config import Config
from streamsig.training.depth import choose_axes
from streamsig.training.matching import shared_spans
from streamsig.training.sides import UNKNOWN, mirror_indices, mirror_namer, with_other_hand
from streamsig.training.task import RunOptions, Task

log = logging.getLogger("streamsig")
FOLDS = 4
MAX_LABELS = 1000


def prepare(
    recordings: Sequence[Recording],
    config: Config,
    run: RunOptions,
    part: Part = "body",
    originals: Sequence[Recording] = (),
) -> Task:
    """The recordings show one part. `originals` are those that it was taken from, if they show more."""
    if not recordings:
        raise StreamsigError("There is nothing to train on.")
    if unlabelled := next((r for r in recordings if r.label is None and r.spans is None), None):
        raise StreamsigError(f"{unlabelled.name} has no label. Put it in a folder named after its action.")
    recordings, dims = choose_axes(recordings, config.body.dims)
    layout, people = choose_joints(recordings, config.body), config.body.people
    if all(recording.points.shape[1] < people for recording in recordings):
        raise StreamsigError(
            "No recording shows two people. Leave out --people 2, or record again with --max-people 2."
        )
    trained_layout = Counter(r.layout.name for r in originals or recordings).most_common(1)[0][0]
    recordings = [_with_unseen(recording, layout) for recording in recordings]
    takes = [most_active(r, layout, dims, people) for r in recordings if not r.is_stream]
    streams = [one for r in recordings if r.is_stream for one in _streams_by_person(r, layout, dims, people)]
    examples = Counter(
        str(clip.label) for r in takes + streams for clip in r.clips(people) if _is_usable(clip, warn=True)
    )
    if not 0 < len(labels := tuple(sorted(examples))) <= MAX_LABELS:
        raise StreamsigError(
            f"Training needs 1 to {MAX_LABELS} labels other than `none`; found {len(labels)}."
        )
    given = {
        "examples": dict(sorted(examples.items())),
        "takes": sum(map(_is_usable, takes)),
        "streams": len(streams),
    }

    if sum(bool(stream.spans) for stream in streams) < targets.FOLDS:
        streams = [piece for stream in streams for piece in _in_pieces(stream)]
    folds = _folds(list(filter(_is_usable, takes)) + streams)
    hand_clips = [clip for r in folds if part != "body" for clip in r.clips() if _is_usable(clip)]
    hands = learn_body(hand_clips, config.body, trained_layout, part) if hand_clips else None
    mirror_label = mirror_namer(config, hands, hand_clips)
    folds |= {image: fold for r, fold in folds.items() if (image := with_other_hand(r, config, mirror_label))}
    takes, streams = ([r for r in folds if (r.spans is None) == is_take] for is_take in (True, False))
    cuts = [(clip, folds[r]) for r in takes + streams for clip in r.clips(people) if _is_usable(clip)]
    clips, stream_folds = [clip for clip, _ in cuts], np.array([folds[stream] for stream in streams], int)
    indices = np.array([labels.index(str(clip.label)) for clip in clips])
    if config.body.joints == "auto" and (in_view := joints_in_view(clips, indices)) != layout:
        clips, streams = ([r.with_joints(in_view, dims) for r in group] for group in (clips, streams))
    return Task(
        config=config,
        run=run,
        body=learn_body(clips[: len(takes)] + streams, config.body, trained_layout, part),
        labels=labels,
        mirror_labels=mirror_indices(labels, mirror_label),
        clips=clips,
        targets=indices,
        folds=np.array([fold for _, fold in cuts]),
        takes=len(takes),
        streams=streams,
        stream_folds=stream_folds,
        given=given,
    )


def _with_unseen(recording: Recording, layout: Layout) -> Recording:
    """With the joints that it lacks as ones that are never in view."""
    if not (missing := missing_joints(recording.layout, layout.joints)):
        return recording
    more = [(0, 0), (0, 0), (0, len(missing))]
    return replace(
        recording,
        layout=get_layout([*recording.layout.joints, *missing]),
        points=np.pad(recording.points, [*more, (0, 0)], constant_values=np.nan),
        confidence=None if recording.confidence is None else np.pad(recording.confidence, more),
    )


def _is_usable(clip: Recording, warn: bool = False) -> bool:
    if (unseen := not clip.present.any()) and warn:
        log.warning("Left out %r: none of the model's joints is in view there.", clip.name)
    return not unseen and clip.label != UNKNOWN


def _streams_by_person(recording: Recording, layout: Layout, dims: int, people: int) -> list[Recording]:
    """A labelled stream for each person who has labels, or one for the pair."""
    spans = [span for span in recording.spans or () if span.label != NONE]
    if people > 1:
        return [replace(most_active(recording, layout, dims, people), label=None, spans=shared_spans(spans))]
    owners = [
        recording.between(span.start, span.end).movers()[0] if span.person is None else span.person
        for span in spans
    ]
    return [
        replace(
            most_active(recording.select(people=[person]), layout, dims, 1),
            label=None,
            spans=tuple(
                replace(s, person=None) for s, owner in zip(spans, owners, strict=True) if owner == person
            ),
        )
        for person in sorted(set(owners)) or recording.movers()[:1]
    ]


def _in_pieces(stream: Recording) -> list[Recording]:
    """Cut between its spans into a piece for each fold, so that some of it can be held out."""
    spans = sorted(stream.spans or (), key=lambda span: span.start)
    firsts = sorted({len(spans) * fold // targets.FOLDS for fold in range(targets.FOLDS)})
    cuts = [(spans[first - 1].end + spans[first].start) / 2 for first in firsts[1:]]
    groups = [tuple(spans[first:stop]) for first, stop in pairwise([*firsts, len(spans)])]
    if any(span.end > cut + 0.1 for group, cut in zip(groups, cuts, strict=False) for span in group):
        return [stream]
    bounds = pairwise([-np.inf, *cuts, np.inf])
    pieces = [
        replace(stream.between(*times), spans=group) for times, group in zip(bounds, groups, strict=True)
    ]
    return [piece for piece in pieces if len(piece.times)]


def _folds(recordings: list[Recording]) -> dict[Recording, int]:
    """By subject if there are three or more; else streams and each label's takes are dealt out in turn."""
    subjects = sorted({recording.subject or "" for recording in recordings})
    if len(subjects) >= 3 and "" not in subjects:
        return {recording: subjects.index(str(recording.subject)) % FOLDS for recording in recordings}
    dealt: Counter[str | None] = Counter()
    folds = {}
    for recording in recordings:
        folds[recording] = dealt[recording.label] % FOLDS
        dealt[recording.label] += 1
    return folds
