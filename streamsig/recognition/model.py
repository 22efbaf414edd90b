"""A trained model."""

from collections.abc import Sequence
from os import PathLike
from typing import Any, Generic, TypeVar

import msgspec
import numpy as np

from streamsig.arrays import require, require_array
from streamsig.errors import StreamsigError
from streamsig.pose.acting import acting_part
from streamsig.pose.body import Body
from streamsig.pose.frame import NONE, Track
from streamsig.pose.layouts import LAYOUTS, Layout
from streamsig.pose.parts import Part
from streamsig.pose.recording import Recording
from streamsig.recognition.decoder import DecoderSettings
from streamsig.recognition.legacy import ThresholdSettings
from streamsig.recognition.readout import ClipReadout, StreamReadout

Clip = TypeVar("Clip", bound=ClipReadout)
Stream = TypeVar("Stream", bound=StreamReadout)
Decoding = TypeVar("Decoding", bound=DecoderSettings | ThresholdSettings)


class Variant(msgspec.Struct, Generic[Clip, Stream, Decoding], frozen=True, eq=False):
    """The read-outs for one part of a person, on one set of joints and axes."""

    body: Body
    clip: Clip
    stream: Stream
    decoder: Decoding
    joint_weights: np.ndarray = msgspec.field(name="evidence")
    """(labels, points): each joint's share in a label's motion. A label needs its joints in view."""
    labels: tuple[int, ...] | None = None
    """Which of the model's labels it has. None: all."""


class Model(msgspec.Struct, Generic[Clip, Stream, Decoding], frozen=True, eq=False):
    method: str
    labels: tuple[str, ...]
    """The actions, without `none`."""
    variants: tuple[Variant[Clip, Stream, Decoding], ...]
    """Best first; for each part, an input gets the first that it can serve."""
    config: dict[str, Any]
    trained_on: dict[str, Any]

    def __post_init__(self) -> None:
        require(0 < len(self.labels) == len({*self.labels} - {NONE}) and len(self.variants) > 0, "labels")
        for label in self.labels:
            require(0 <= self.sensitivity_of(label) <= 1, "sensitivity")
        for variant in self.variants:
            rows = range(len(self.labels)) if variant.labels is None else variant.labels
            require(0 < (count := len(rows)) == len({*rows} & {*range(len(self.labels))}), "labels")
            require(variant.body.people == self.people, "people")
            variant.clip.check(variant.body, count)
            variant.decoder.check(count)
            variant.stream.check(variant.body, variant.decoder.classes)
            require_array(variant.joint_weights, "evidence", count, variant.body.points)

    def __repr__(self) -> str:
        return f"<streamsig {self.method} model of {', '.join(self.labels)}>"

    @property
    def people(self) -> int:
        """How many take part in an action."""
        return self.variants[0].body.people

    @property
    def track(self) -> Track:
        """What it needs of a picture. Hands that were taught with a body may be too far to find without."""
        bodies = [variant.body for variant in self.variants]
        if not any(body.needs_fingers for body in bodies):
            return "body"
        taught = [LAYOUTS.get(body.trained_layout, body.layout) for body in bodies]
        is_of_hands = all(body.needs_fingers for body in bodies) and all(it.is_only_hands for it in taught)
        return "hands" if is_of_hands else "body+hands"

    def save(self, path: str | PathLike[str]) -> None:
        """Write an `.ssm` file in one step: an earlier file at `path` is either replaced or left intact."""
        from streamsig.recognition.model_file import save  # it imports this module

        save(self, path)

    def joined(self, other: "Model") -> "Model":
        """With the labels of a model of another part. The config, and how it was trained, are this one's."""
        labels = self.labels + other.labels
        variants = tuple(
            msgspec.structs.replace(variant, labels=tuple(map(labels.index, model.labels_of(variant))))
            for model in (self, other)
            for variant in model.variants
        )
        by_label = {key: self.trained_on[key] | other.trained_on[key] for key in ("examples", "parts")}
        return Model(self.method, labels, variants, self.config, self.trained_on | by_label)

    def labels_of(self, variant: Variant) -> tuple[str, ...]:
        return self.labels if variant.labels is None else tuple(self.labels[row] for row in variant.labels)

    def sensitivity_of(self, label: str) -> float:
        """The sensitivity that the label was trained with."""
        return self.config.get("labels", {}).get(label, {}).get("sensitivity", 0.5)

    def variants_for(self, layout: Layout, dims: int) -> list[Variant[Clip, Stream, Decoding]]:
        """For each part, the first variant that such poses can serve. It is an error if there is none."""
        chosen: dict[Part, Variant[Clip, Stream, Decoding]] = {}
        for variant in self.variants:
            if variant.body.objection(layout, dims) is None:
                chosen.setdefault(variant.body.part, variant)
        if not chosen:
            *_, least = (v.body for v in self.variants if v.body.part == self.variants[0].body.part)
            raise StreamsigError(least.objection(layout, dims))
        return list(chosen.values())

    def variant_for(self, clip: Recording) -> Variant[Clip, Stream, Decoding]:
        """The variant of the part that acts in a clip."""
        try:
            first, *others = self.variants_for(clip.layout, clip.dims)
        except StreamsigError as error:
            raise StreamsigError(f"{clip.name}: {error}") from None
        part = acting_part(clip) if others else None
        return next((variant for variant in others if variant.body.part == part), first)

    def probabilities(self, clips: Sequence[Recording]) -> np.ndarray:
        """(clips, labels) for trimmed clips. All labels are equally likely where nothing is in view."""
        chosen, result = list(map(self.variant_for, clips)), np.zeros((len(clips), len(self.labels)))
        for variant in self.variants:
            if rows := [row for row, choice in enumerate(chosen) if choice is variant]:
                adapted = [variant.body.adapt(clips[row]) for row in rows]
                columns = variant.labels or range(len(self.labels))
                result[np.ix_(rows, columns)] = variant.clip.probabilities(variant.body, adapted)
                unseen = [row for row, clip in zip(rows, adapted, strict=True) if not clip.present.any()]
                result[unseen] = 1 / len(self.labels)
        if not np.isfinite(result).all():
            raise StreamsigError(
                "The model gives scores that are not numbers, so it is damaged. Train it again."
            )
        return result
