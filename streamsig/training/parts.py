"""Dividing the examples among the parts that act in them: the body, one hand, or both hands."""

import logging
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.ndimage import uniform_filter1d

from streamsig.errors import StreamsigError
from streamsig.pose.acting import acting_hand, acting_hands, acting_part, both_hands, one_hand
from streamsig.pose.conditioner import SETTLED_SPEED
from streamsig.pose.frame import NONE
from streamsig.pose.parts import HAND_TRAVEL, SIDES, Part, hands_in_view
from streamsig.pose.recording import Recording
from streamsig.training.config import Config
from streamsig.training.sides import UNKNOWN

log = logging.getLogger("streamsig")
JUDGED_CLIPS = 7
PARTS: tuple[Part, ...] = ("body", "hand", "hands")


def by_part(recordings: Sequence[Recording], config: Config) -> dict[Part, list[Recording]]:
    """The examples of each part that has labels."""
    if config.body.people > 1 or config.body.joints != "auto" or not any(r.layout.hands for r in recordings):
        return {"body": list(recordings)}
    parts = _parts_of_labels(recordings, config)
    return {
        part: [
            example
            for recording in recordings
            for example in _examples(_as_seen_by(part, recording, parts), part)
            if example.label != UNKNOWN and not np.isnan(example.points).all()
        ]
        for part in PARTS
        if part in parts.values()
    } or {"body": list(recordings)}


def _parts_of_labels(recordings: Sequence[Recording], config: Config) -> dict[str, Part]:
    """That which the label's settings or spans name, or else that which acts in most of its examples."""
    clips = defaultdict(list)
    for clip in (clip for recording in recordings for clip in recording.clips()):
        if clip.label not in (None, NONE) and not np.isnan(clip.points).all():
            clips[str(clip.label)].append(clip)
    named: dict[str, Part] = {
        span.label: "hands" if span.part == "hands" else "hand"
        for recording in recordings
        for span in recording.spans or ()
        if span.part
    }
    parts = {}
    for label, mine in clips.items():
        votes = Counter(map(acting_part, mine[:: -(-len(mine) // JUDGED_CLIPS)]))
        parts[label] = part = (
            config.label(label).part or named.get(label) or max(PARTS, key=votes.__getitem__)
        )
        if not any(_shows(clip, part) for clip in mine):
            raise StreamsigError(
                f'The settings of {label!r} say `part = "{part}"`, which none of its examples shows. '
                "Record it with --track body+hands, or remove the setting."
            )
    return parts


def _shows(recording: Recording, part: Part) -> bool:
    if part == "body":
        return not recording.layout.is_only_hands
    if len(recording.layout.hands) < (2 if part == "hands" else 1):
        return False
    return not np.isnan((both_hands if part == "hands" else acting_hand)(recording).points).all()


def _as_seen_by(part: Part, recording: Recording, parts: dict[str, Part]) -> Recording:
    """With the labels of other parts as `none`. One of two hands may well do what a single hand does, so to a
    single hand their labels teach nothing; the recognizer prefers the pair."""

    def name(label: str) -> str:
        its = parts.get(label, part)
        return label if its == part else UNKNOWN if (part, its) == ("hand", "hands") else NONE

    if recording.spans is None:
        return replace(recording, label=recording.label and name(recording.label))
    spans = (replace(span, label=name(span.label)) for span in recording.spans)
    return replace(recording, spans=tuple(span for span in spans if span.label != NONE))


def _examples(recording: Recording, part: Part) -> Iterator[Recording]:
    """The part alone. A stream gives one for each hand, with the spans in which that hand acts."""
    is_take = recording.spans is None and recording.label != NONE
    if not _shows(recording, part):
        if is_take:
            log.warning("Left out %r: it does not show the %s, as its label does.", recording.name, part)
    elif part == "body":
        yield recording
    elif is_take:
        yield _without_coming_and_going((both_hands if part == "hands" else acting_hand)(recording))
    elif part == "hands":
        yield both_hands(recording)
    else:
        owners = [
            (SIDES[span.part],) if span.part in SIDES else acting_hands(c.select(people=c.movers()[:1]))[-1:]
            for span, c in zip(recording.spans or (), recording.clips(), strict=False)
        ]
        for side in recording.layout.hands:
            hand = one_hand(recording, side)
            if recording.spans is not None:
                mine = (
                    s
                    for s, owner in zip(recording.spans, owners, strict=True)
                    if owner == (side,) or s.label == UNKNOWN
                )
                hand = replace(hand, spans=tuple(mine))
            yield hand


def _without_coming_and_going(take: Recording) -> Recording:
    """From when hands that enter the picture have slowed down, until they drop out of it."""
    take = take.select(people=take.movers()[:1])
    seen = hands_in_view(take.points[:, 0])
    points, times = take.points[seen, 0], take.times[seen]
    if len(times) < 3:
        return take
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # joints that are never seen
        radius = np.median(np.sqrt(np.nanvar(points[:, :21], axis=1).sum(axis=1)))
        centres = uniform_filter1d(np.nanmean(points, axis=1), 3, axis=0, mode="nearest")
    velocity = np.gradient(centres, times, axis=0) / (radius * HAND_TRAVEL)
    first = 0 if seen[0] else np.argmax(np.linalg.norm(velocity, axis=1) < SETTLED_SPEED)
    last = -1 if seen[-1] else -1 - np.argmax(velocity[::-1, 1] > -SETTLED_SPEED / 2)
    settled = take.between(times[first], times[last])
    if settled.duration < (times[-1] - times[0]) / 3:
        log.warning("In %r the hand hardly does more than come and go. Keep it in the picture.", take.name)
    return settled if len(settled.times) > 2 else take
