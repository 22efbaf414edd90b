"""Left and right: the labels that are each other's mirror image, and examples for the other hand."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from streamsig.errors import StreamsigError, suggestion
from streamsig.pose.acting import hand_radius
from streamsig.pose.body import Body
from streamsig.pose.layouts import swap_sides
from streamsig.pose.recording import Recording
from streamsig.training.config import Config
from streamsig.training.rehearsal.movements import native_poses
from streamsig.training.rehearsal.shapes import held_shape

SIDEWAYS, SIDEWAYS_SHARE = 1.5, 0.7
"""A hand goes sideways if it moves along x by over max(`SIDEWAYS` radii, `SIDEWAYS_SHARE` * its rise)."""
NEARER = 0.5
"""A label was taught with the other hand if it is this much nearer to a mirror image than the original."""
UNKNOWN = ""
"""The label of a span that teaches nothing."""


def check_mirror_pairs(config: Config, labels: Sequence[str]) -> None:
    for label in (label for pair in config.body.mirror_pairs for label in pair if label not in labels):
        raise StreamsigError(
            f"`mirror_pairs` names {label!r}, which is no label. {suggestion(label, labels)}"
        )


def mirror_namer(config: Config, hands: Body | None, clips: Sequence[Recording]) -> Callable[[str], str]:
    """What the mirror image of each label is called, going by its name and by its clips if it is of hands."""
    pairs = dict(config.body.mirror_pairs) | {b: a for a, b in config.body.mirror_pairs}
    one_sided = _one_sided(hands, clips) if hands else set()

    def mirror_label(label: str) -> str:
        image = pairs.get(label, swap_sides(label))
        return UNKNOWN if image == label and label in one_sided else image

    return mirror_label


def mirror_indices(labels: tuple[str, ...], mirror_label: Callable[[str], str]) -> np.ndarray:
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
    backwards = replace(image.select(slice(None, None, -1)), times=-image.times[::-1])
    return backwards if is_directed(label) else image


def _one_sided(hands: Body, clips: Sequence[Recording]) -> set[str | None]:
    """The labels of hands that go sideways, and those whose mirror image is more like another label.

    The way to where a shape is held does not count.
    """
    groups = defaultdict(list)
    for clip in clips:
        if held := held_shape(hands, native_poses(hands, clip)):
            clip = clip.between(*(clip.times[0] + np.array([held.start, held.stop]) / hands.rate))
        if clip.present.any():
            groups[clip.label].append([_outline(clip), _outline(clip.mirrored())])
    outlines = {label: np.median(mine, axis=0) for label, mine in groups.items()}
    return {
        label
        for label, (own, image) in outlines.items()
        if own[-1, 0] > max(SIDEWAYS, SIDEWAYS_SHARE * own[-1, 1])
        or any(
            np.linalg.norm((other - image)[:-1]) < NEARER * np.linalg.norm((other - own)[:-1])
            for other, _ in outlines.values()
        )
    }


def _outline(clip: Recording) -> np.ndarray:
    """(joints + 1, dims) in radii of one hand: the mean pose, and last how far its middle moves."""
    points = np.ma.masked_invalid(clip.points[:, 0])
    middles = points.mean(axis=1)
    outline = np.ma.vstack([(points - middles[:, None]).mean(axis=0), middles.ptp(axis=0)])
    return (outline / hand_radius(clip)).filled(0)
