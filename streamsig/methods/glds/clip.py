"""Probabilities for whole clips, from the residuals of sparse coding."""

from collections.abc import Sequence

import msgspec
import numpy as np

from streamsig.arrays import require
from streamsig.glds.system import Stability, fit_system
from streamsig.methods.fused.embedding import softmax
from streamsig.methods.glds.descriptor import Descriptor
from streamsig.methods.glds.dictionary import Dictionary
from streamsig.methods.glds.views import takes_of
from streamsig.pose.body import Body
from streamsig.pose.recording import Recording
from streamsig.pose.stretching import condition_clip, resample
from streamsig.recognition.importance import Importance

CHUNK = 256


class ClipSystem(msgspec.Struct, frozen=True):
    """One system of a clip."""

    descriptor: Descriptor
    stability: Stability
    span: tuple[float, float]
    """The stretch that it is fitted to, as shares of the clip."""

    def basis(self, body: Body, poses: np.ndarray) -> np.ndarray:
        """(views, steps, points + 1, dims) -> (order, length)."""
        descriptor = self.descriptor
        at = np.linspace(*self.span, descriptor.steps)
        stretch = np.stack([resample(np.linspace(0, 1, len(view)), view, at) for view in poses])
        matrices, delay = descriptor.matrices(body, stretch), descriptor.delay
        if delay:
            matrices = np.concatenate([matrices[:, delay:], matrices[:, :-delay]], axis=2)
        series = np.moveaxis(matrices, 0, -1).reshape(-1, *descriptor.shape(body))
        rows = fit_system(series, descriptor.dynamics, self.stability).basis(descriptor.dynamics.blocks)
        basis = np.zeros(descriptor.basis_shape(body), np.float32)
        basis[: len(rows)] = rows
        return basis


def take_bases(
    systems: Sequence[ClipSystem], body: Body, takes: Sequence[Sequence[Recording]]
) -> list[np.ndarray]:
    """For each system, (takes, order, length). A take with too few views repeats those that it has."""
    steps, views = systems[0].descriptor.steps, systems[0].descriptor.views
    poses = [np.array([condition_clip(body, clip, steps) for clip in take], float) for take in takes]
    return [
        np.stack([system.basis(body, take[np.arange(views) % len(take)]) for take in poses])
        for system in systems
    ]


class ClipReadout(msgspec.Struct, frozen=True, eq=False):
    systems: tuple[ClipSystem, ...]
    dictionaries: tuple[Dictionary, ...]
    labels: int
    sharpness: float
    """Takes mean residuals to logits."""

    def check(self, body: Body, labels: int) -> None:
        require(0 < len(self.systems) == len(self.dictionaries), "systems")
        require(len({(s.descriptor.representation, s.descriptor.views) for s in self.systems}) == 1, "views")
        require(self.labels == labels and 0 < self.sharpness < 1e6, "labels")
        for system, dictionary in zip(self.systems, self.dictionaries, strict=True):
            system.descriptor.check(body)
            require(0 <= system.span[0] < system.span[1] <= 1, "span")
            dictionary.check(system.descriptor.basis_shape(body), labels)

    def residuals(self, bases: Sequence[np.ndarray]) -> np.ndarray:
        """(takes, labels), averaged over the systems."""
        pairs = zip(self.dictionaries, bases, strict=True)
        return np.mean([dictionary.residuals(part, self.labels) for dictionary, part in pairs], axis=0)

    def probabilities(self, body: Body, clips: Sequence[Recording]) -> np.ndarray:
        result = np.empty((len(clips), self.labels))
        takes = takes_of(clips, self.systems[0].descriptor.views)
        for first in range(0, len(takes), CHUNK):
            chunk = takes[first : first + CHUNK]
            bases = take_bases(self.systems, body, [[clips[index] for index in take] for take in chunk])
            for take, row in zip(chunk, softmax(-self.sharpness * self.residuals(bases)), strict=True):
                result[take] = row
        return result

    def importance(self, body: Body) -> list[Importance]:
        """Each joint's or bone's share of the energy of a label's atoms, times how well those stand apart."""
        joints = self.systems[0].descriptor.representation.endswith("JP")
        groups, weights = np.arange(body.points)[:, None] if joints else body.bones, []
        for system, dictionary in zip(self.systems, self.dictionaries, strict=True):
            descriptor, atoms = system.descriptor, dictionary.atoms
            repeats = descriptor.dynamics.order * descriptor.dynamics.blocks * (2 if descriptor.delay else 1)
            energy = np.square(atoms).reshape(len(atoms), repeats, len(groups), -1).sum(axis=(1, 3))
            weight = (dictionary.owners == np.arange(self.labels)[:, None]) @ energy
            weights.append(
                weight * (dictionary.separation(self.labels) / (weight.sum(axis=1) + 1e-12))[:, None]
            )
        spans = np.array([system.span for system in self.systems])
        return [Importance(True, groups, spans, np.stack(weights, axis=1))]
