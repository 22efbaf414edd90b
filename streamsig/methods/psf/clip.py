"""The clip read-out: the paper's classifier, in one stage or two."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec
import numpy as np

from streamsig.arrays import require
from streamsig.methods.psf.extraction import extract
from streamsig.methods.psf.linear import Classifier
from streamsig.methods.psf.normalisation import TORSO, Normalisation
from streamsig.pose.body import Body
from streamsig.pose.recording import Recording
from streamsig.recognition.importance import Importance


class Head(msgspec.Struct, frozen=True, eq=False):
    """A classifier of some of the labels, which looks at this many people."""

    labels: tuple[int, ...]
    people: int
    classifier: Classifier


class ClipReadout(msgspec.Struct, frozen=True, eq=False):
    normalisation: Normalisation
    heads: tuple[Head, ...]
    gate: Classifier | None = None
    """The first of two stages: it looks at everyone and tells which head a clip is for."""

    def check(self, body: Body, labels: int) -> None:
        dim = body.dims + self.normalisation.confidence
        require(sorted(label for head in self.heads for label in head.labels) == [*range(labels)], "heads")
        require(not self.normalisation.align or set(TORSO) <= set(body.joints), "align")
        require(self.gate is not None or len(self.heads) == 1, "gate")
        if self.gate is not None:
            self.gate.check(body.points, dim, len(self.heads))
        for head in self.heads:
            require(1 <= head.people <= body.people, "people")
            head.classifier.check(head.people * len(body.joints), dim, len(head.labels))

    def probabilities(self, body: Body, clips: Sequence[Recording]) -> np.ndarray:
        def ask(classifier: Classifier, clip: Recording, people: int) -> np.ndarray:
            row = extract(classifier.features, self.normalisation.motion(body, clip, people))
            return classifier.probabilities(row[None])[0]

        result = np.empty((len(clips), sum(len(head.labels) for head in self.heads)))
        for row, clip in zip(result, clips, strict=True):
            shares = [1.0] if self.gate is None else ask(self.gate, clip, body.people)
            for share, head in zip(shares, self.heads, strict=True):
                row[list(head.labels)] = share * ask(head.classifier, clip, head.people)
        return result

    def importance(self, body: Body) -> list[Importance]:
        labels, result = sum(len(head.labels) for head in self.heads), []
        for head in self.heads:
            for part in head.classifier.importance():
                weight = np.zeros((labels, *part.weight.shape[1:]))
                weight[list(head.labels)] = part.weight
                result.append(replace(part, weight=weight))
        return result
