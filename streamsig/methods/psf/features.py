"""Which path signature features a read-out uses, and where each lies in its row of terms."""

import math
from functools import cached_property
from typing import Annotated, Literal, NamedTuple

import msgspec
import numpy as np

from streamsig.arrays import require, require_indices
from streamsig.signature.chen import MAX_LEVEL, term_count, words
from streamsig.signature.intervals import dyadic_intervals
from streamsig.signature.rings import Interval

Level = Annotated[int, msgspec.Meta(ge=0, le=MAX_LEVEL)]


class Temporal(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """How paths through time become features. Level 0 leaves them out."""

    level: Level = 2
    depth: Annotated[int, msgspec.Meta(ge=1, le=8)] = 3
    """The number of dyadic scales."""
    overlap: bool = True
    invisibility_reset: bool = False

    def spans(self, steps: int) -> list[Interval]:
        return dyadic_intervals(steps, self.depth, self.overlap)

    def terms(self, dim: int) -> int:
        return term_count(dim + self.invisibility_reset, self.level)


class JointPaths(Temporal, frozen=True):
    """T-J-PSF: the path of each joint."""

    level: Level = 5
    time: Literal["both", "independent", "dependent"] = "both"
    """Which part of the time-incorporated signature is kept."""

    def path_dim(self, dim: int) -> int:
        return dim + (self.time != "independent")

    def kept_count(self, dim: int) -> int:
        return self.terms(self.path_dim(dim)) - (self.terms(dim) if self.time == "dependent" else 0)

    def kept(self, dim: int) -> slice | list[int]:
        """The terms that are kept, of a path whose axis `dim` is time."""
        if self.time != "dependent":
            return slice(None)
        every = words(dim + 1 + self.invisibility_reset, self.level)
        return [term for term, word in enumerate(every) if dim in word]


class Evolution(Temporal, frozen=True):
    """T-S-PSF: the lead-lag path of each spatial term."""

    lead_lag: Annotated[int, msgspec.Meta(ge=1, le=16)] = 3
    """The path's dimension: the term itself, and copies delayed by 1, 2, ... frames."""


class Subposes(msgspec.Struct, frozen=True, eq=False):
    """Groups of joints, each taken as a path through its joints."""

    groups: np.ndarray
    """(groups, joints in a group)."""
    level: Annotated[int, msgspec.Meta(ge=1, le=MAX_LEVEL)]
    spatial: bool
    """Whether their signatures at the sampled frames are features: S-P-PSF for pairs, S-T-PSF for triples."""
    temporal: bool
    """Whether their evolution is."""


class Block(NamedTuple):
    """A stretch of the row, of shape (frames or intervals, terms, groups)."""

    shape: tuple[int, int, int]
    groups: np.ndarray
    temporal: Temporal | None = None


class FeatureSet(msgspec.Struct, frozen=True, dict=True, eq=False):
    points: Annotated[int, msgspec.Meta(ge=1, le=4096)]
    dim: Annotated[int, msgspec.Meta(ge=2, le=4)]
    frames: Annotated[int, msgspec.Meta(ge=1, le=1000)]
    """How many frames are sampled for the spatial features."""
    coordinates: bool
    """S-J."""
    subposes: tuple[Subposes, ...]
    joint_paths: JointPaths
    evolution: Evolution
    raw_level: Level
    """The level of the signature of the whole pose as one path."""

    def __post_init__(self) -> None:
        for subposes in self.subposes:
            require_indices(subposes.groups, "groups", self.points, None, None)
            used = subposes.spatial or (subposes.temporal and self.evolution.level > 0)
            require(used and len(subposes.groups) > 0 and subposes.groups.shape[1] > 1, "subposes")

    @cached_property
    def blocks(self) -> dict[tuple[str, int], Block]:
        """In the row's order, by the paper's name and the index in `subposes`."""
        joints, blocks = np.arange(self.points)[:, None], {}
        if self.coordinates:
            blocks["S-J", 0] = Block((self.frames, self.dim, self.points), joints)
        if (paths := self.joint_paths).level:
            shape = (len(paths.spans(0)), paths.kept_count(self.dim), self.points)
            blocks["T-J-PSF", 0] = Block(shape, joints, paths)
        for index, subposes in enumerate(self.subposes):
            terms, groups = term_count(self.dim, subposes.level), subposes.groups
            if subposes.spatial:
                blocks["S-PSF", index] = Block((self.frames, terms, len(groups)), groups)
            if subposes.temporal and (lagged := self.evolution).level:
                shape = (len(lagged.spans(0)), lagged.terms(lagged.lead_lag) * terms, len(groups))
                blocks["T-S-PSF", index] = Block(shape, groups, lagged)
        if self.raw_level:
            whole = Temporal(self.raw_level, depth=1)
            blocks["raw", 0] = Block((1, whole.terms(self.points * self.dim), 1), joints.T, whole)
        return blocks

    @cached_property
    def size(self) -> int:
        return sum(math.prod(block.shape) for block in self.blocks.values())

    @property
    def lag(self) -> int:
        """How many frames before a path's first its lead-lag copies reach."""
        return self.evolution.lead_lag - 1

    def sampled(self, steps: int) -> np.ndarray:
        """The frames, of `steps + 1`, that give the spatial features. They end with the last."""
        return np.linspace(steps, 0, self.frames).round().astype(int)[::-1]

    def split(self, rows: np.ndarray) -> dict[tuple[str, int], np.ndarray]:
        """Views of (..., size) in the shape of each block."""
        views, start = {}, 0
        for key, block in self.blocks.items():
            end = start + math.prod(block.shape)
            views[key], start = rows[..., start:end].reshape(*rows.shape[:-1], *block.shape), end
        return views
