"""Left and right: the labels that are each other's mirror image, and examples for the other hand."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from streamsig.errors import StreamsigError, suggestion
from streamsig.pose.layouts import swap_sides
from streamsig.pose.recording import Recording
from streamsig.training.config import Config

SIDEWAYS = 1.5
"""Hand radii. A gesture that goes this far to a side has a direction, which its mirror image reverses."""
UNKNOWN = ""
"""The label of a span that teaches nothing."""


def check_mirror_pairs(config: Config, labels: Sequence[str]) -> None:
    for label in (label for pair in config.body.mirror_pairs for label in pair if label not in labels):
        raise StreamsigError(
            f"`mirror_pairs` names {label!r}, which is no label. {suggestion(label, labels)}"
        )


def mirror_labels(config: Config, hand_clips: Sequence[Recording]) -> Callable[[str], str]:
    """What the mirror image of each label is called, going by its name and by its clips if it is of hands."""
    pairs = dict(config.body.mirror_pairs) | {b: a for a, b in config.body.mirror_pairs}
    reaches = defaultdict(list)
    for clip in hand_clips:
        reaches[clip.label].append(_sideways_reach(clip))
    directed = {label for label, mine in reaches.items() if np.median(mine) > SIDEWAYS}

    def mirror_label(label: str) -> str:
        image = pairs.get(label, swap_sides(label))
        return UNKNOWN if image == label and label in directed else image

    return mirror_label


def twins(labels: tuple[str, ...], mirror_label: Callable[[str], str]) -> np.ndarray:
    """(labels,): the label that a mirror image shows; -1 if that is a side which is not taught."""
    images = list(map(mirror_label, labels))
    return np.array([labels.index(image) if image in labels else -1 for image in images])


def with_other_hand(
    example: Recording, config: Config, mirror_label: Callable[[str], str]
) -> Recording | None:
    """A take or a stream as the other hand would do it, if any of its labels is good with either.

    The mirror image of a take that has a direction, such as `swipe_left`, goes the other way, so it is also
    played backwards. A stream cannot be, so there such a label is left out.
    """

    def is_directed(label: str) -> bool:
        return mirror_label(label) != label

    if example.spans is not None:
        spans = tuple(
            span
            if config.label(span.label).either_hand and not is_directed(span.label)
            else replace(span, label=UNKNOWN)
            for span in example.spans
        )
        return replace(example.mirrored(), spans=spans) if any(span.label for span in spans) else None
    if not config.label(label := str(example.label)).either_hand:
        return None
    image = example.mirrored()
    return (
        replace(image.select(slice(None, None, -1)), times=-image.times[::-1])
        if is_directed(label)
        else image
    )


def _sideways_reach(clip: Recording) -> float:
    """How far the middle of a clip's hands moves along x, in radii of the first hand."""
    points = np.ma.masked_invalid(clip.points[:, 0])
    return float(
        points[..., 0].mean(axis=1).ptp() / np.ma.median(points[:, :21].var(axis=1).sum(axis=1) ** 0.5)
    )
