"""Dividing the examples among the parts that act in them: the body, one hand, or both hands."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.ndimage import uniform_filter1d

from streamsig.errors import StreamsigError
from streamsig.pose.acting import acting_hands, acting_part, hand_radius, one_hand, part_alone
from streamsig.pose.conditioner import SETTLED_SPEED
from streamsig.pose.frame import NONE
from streamsig.pose.parts import HAND_TRAVEL, SIDES, Part, hands_in_view
from streamsig.pose.recording import Recording, Span, thinned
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
            if example.label != UNKNOWN and example.present.any()
        ]
        for part in PARTS
        if part in parts.values()
    } or {"body": list(recordings)}


def _parts_of_labels(recordings: Sequence[Recording], config: Config) -> dict[str, Part]:
    """The part that a label's settings or spans name, or else the one that acts in most of its examples."""
    clips = defaultdict(list)
    for clip in (clip for recording in recordings for clip in recording.clips()):
        if clip.label not in (None, NONE) and clip.present.any():
            clips[str(clip.label)].append(clip)
    named: dict[str, Part] = {
        span.label: "hands" if span.part == "hands" else "hand"
        for recording in recordings
        for span in recording.spans or ()
        if span.part
    }
    parts = {}
    for label, mine in clips.items():
        votes = Counter(map(acting_part, thinned(mine, JUDGED_CLIPS)))
        part = config.label(label).part or named.get(label) or max(PARTS, key=votes.__getitem__)
        parts[label] = part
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
    return bool(part_alone(recording, part).present.any())


def _as_seen_by(part: Part, recording: Recording, parts: dict[str, Part]) -> Recording:
    """With the labels of other parts as `none`.

    To one hand, the labels of both teach nothing: it may well do the same, and the recognizer prefers both.
    """

    def name(label: str) -> str:
        its = parts.get(label, part)
        return label if its == part else UNKNOWN if (part, its) == ("hand", "hands") else NONE

    if recording.spans is None:
        return replace(recording, label=recording.label and name(recording.label))
    spans = (replace(span, label=name(span.label)) for span in recording.spans)
    return replace(recording, spans=tuple(span for span in spans if span.label != NONE))


def _examples(recording: Recording, part: Part) -> Iterator[Recording]:
    """The part alone. A stream gives one for each hand, with the spans in which that hand acts."""
    if not _shows(recording, part):
        if not recording.is_stream:
            log.warning(
                "Left out %r: its label is made with the %s, which it does not show.", recording.name, part
            )
    elif part != "body" and not recording.is_stream:
        yield _without_coming_and_going(part_alone(recording, part).main_person())
    elif part != "hand":
        yield part_alone(recording, part)
    else:
        spans = recording.spans or ()
        sides = [*map(_side, spans, recording.clips())]
        for side in recording.layout.hands:
            mine = tuple(s for s, its in zip(spans, sides, strict=True) if its == side or s.label == UNKNOWN)
            yield replace(one_hand(recording, side), spans=None if recording.spans is None else mine)


def _side(span: Span, clip: Recording) -> str | None:
    """The prefix of the hand that acts in a span, if any is in view."""
    if span.part in SIDES and "" not in clip.layout.hands:
        return SIDES[span.part]
    return next(reversed(acting_hands(clip.main_person())), None)


def _without_coming_and_going(take: Recording) -> Recording:
    """From when hands that enter the picture have slowed down, until they drop out of it."""
    seen = hands_in_view(take.points[:, 0])
    points, times = take.points[seen, 0], take.times[seen]
    if len(times) < 3:
        return take
    centres = uniform_filter1d(np.nanmean(points, axis=1), 3, axis=0, mode="nearest")
    velocity = np.gradient(centres, times, axis=0) / (hand_radius(take) * HAND_TRAVEL)
    first = 0 if seen[0] else np.argmax(np.linalg.norm(velocity, axis=1) < SETTLED_SPEED)
    last = -1 if seen[-1] else -1 - np.argmax(velocity[::-1, 1] > -SETTLED_SPEED / 2)
    settled = take.between(times[first], times[last])
    if settled.duration < (times[-1] - times[0]) / 3:
        log.warning("In %r the hand hardly does more than come and go. Keep it in the picture.", take.name)
    return settled if len(settled.times) > 2 else take
