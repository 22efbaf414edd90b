"""A trained model."""

from collections.abc import Sequence
from os import PathLike
from typing import Any, Generic, TypeVar

import msgspec
import numpy as np

from streamsig.arrays import require, require_array
from streamsig.errors import StreamsigError
from streamsig.pose.body import Body
from streamsig.pose.frame import NONE, Track
from streamsig.pose.layouts import Layout
from streamsig.pose.recording import Recording
from streamsig.recognition.decoder import DecoderSettings
from streamsig.recognition.legacy import ThresholdSettings
from streamsig.recognition.readout import ClipReadout, StreamReadout

Clip = TypeVar("Clip", bound=ClipReadout)
Stream = TypeVar("Stream", bound=StreamReadout)
Decoding = TypeVar("Decoding", bound=DecoderSettings | ThresholdSettings)


class Variant(msgspec.Struct, Generic[Clip, Stream, Decoding], frozen=True, eq=False):
    """The read-outs for one set of joints and axes."""

    body: Body
    clip: Clip
    stream: Stream
    decoder: Decoding
    evidence: np.ndarray
    """(labels, points): each joint's share in a label's motion. A label needs its joints in view."""


class Model(msgspec.Struct, Generic[Clip, Stream, Decoding], frozen=True, eq=False):
    method: str
    labels: tuple[str, ...]
    """The actions, without `none`."""
    variants: tuple[Variant[Clip, Stream, Decoding], ...]
    """Best first; an input gets the first that it can serve."""
    config: dict[str, Any]
    trained_on: dict[str, Any]

    def __post_init__(self) -> None:
        count = len(self.labels)
        require(0 < count == len({*self.labels} - {NONE}) and len(self.variants) > 0, "labels")
        for variant in self.variants:
            variant.clip.check(variant.body, count)
            variant.decoder.check(count)
            variant.stream.check(variant.body, variant.decoder.classes)
            require_array(variant.evidence, "evidence", count, variant.body.points)

    def __repr__(self) -> str:
        return f"<streamsig {self.method} model of {', '.join(self.labels)}>"

    @property
    def people(self) -> int:
        """How many take part in an action."""
        return self.variants[0].body.people

    @property
    def track(self) -> Track:
        """What it needs of a picture."""
        return "body"

    def save(self, path: str | PathLike[str]) -> None:
        """Write an `.ssm` file in one step: an earlier file at `path` is either replaced or left intact."""
        from streamsig.recognition.model_file import save  # it imports this module

        save(self, path)

    def variant_for(self, layout: Layout, dims: int) -> Variant[Clip, Stream, Decoding]:
        for variant in self.variants:
            if (objection := variant.body.objection(layout, dims)) is None:
                return variant
        raise StreamsigError(objection)

    def probabilities(self, clips: Sequence[Recording]) -> np.ndarray:
        """(clips, labels) for trimmed clips."""
        chosen = []
        for clip in clips:
            try:
                chosen.append(self.variant_for(clip.layout, clip.dims))
            except StreamsigError as error:
                raise StreamsigError(f"{clip.name}: {error}") from None
        result = np.empty((len(clips), len(self.labels)))
        for variant in self.variants:
            if rows := [row for row, choice in enumerate(chosen) if choice is variant]:
                adapted = [variant.body.adapt(clips[row]) for row in rows]
                result[rows] = variant.clip.probabilities(variant.body, adapted)
        if not np.isfinite(result).all():
            raise StreamsigError(
                "The model gives scores that are not numbers, so it is damaged. Train it again."
            )
        return result
