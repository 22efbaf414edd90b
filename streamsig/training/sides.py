"""Left and right: the labels that are each other's mirror image, and examples for the other hand."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from streamsig.errors import StreamsigError, suggestion
from streamsig.pose.layouts import swap_sides
from streamsig.pose.recording import Recording
from streamsig.training.config import Config

UNKNOWN = ""
"""The label of a span that teaches nothing."""


def twins(labels: tuple[str, ...], pairs: Sequence[tuple[str, str]]) -> np.ndarray:
    """(labels,): the label that a mirror image shows; -1 if that is a side which is not taught."""
    for label in (label for pair in pairs for label in pair if label not in labels):
        raise StreamsigError(
            f"`mirror_pairs` names {label!r}, which is no label. {suggestion(label, labels)}"
        )
    images = [_mirror_label(label, pairs) for label in labels]
    return np.array([labels.index(image) if image in labels else -1 for image in images])


def with_other_hand(example: Recording, config: Config) -> Recording | None:
    """A take or a stream as the other hand would do it, if any of its labels is good with either.

    The mirror image of a take that has a direction, such as `swipe_left`, goes the other way, so it is also
    played backwards. A stream cannot be, so there such a label is left out.
    """

    def is_directed(label: str) -> bool:
        return _mirror_label(label, config.body.mirror_pairs) != label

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


def _mirror_label(label: str, pairs: Sequence[tuple[str, str]]) -> str:
    return (dict(pairs) | {b: a for a, b in pairs}).get(label, swap_sides(label))
