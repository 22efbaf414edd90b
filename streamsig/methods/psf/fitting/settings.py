"""The [psf] table of a config. docs/psf.md explains each key; the defaults are the paper's."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from streamsig.methods.psf.features import Evolution, JointPaths, Level
from streamsig.methods.psf.stream import Window

Count = Annotated[int, Meta(ge=1)]
Length = Annotated[float, Meta(ge=0, le=1e6)]
Rate = Annotated[float, Meta(gt=0, le=1000)]


class Table(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class SubposeSettings(Table, frozen=True):
    size: Annotated[int, Meta(ge=2)]
    level: Annotated[int, Meta(ge=1, le=16)]
    spatial: bool = True
    temporal: bool = True


class ClipSettings(Table, frozen=True):
    centre: Literal["clip", "frame"] = "clip"
    order: Literal["position", "movement"] = "position"
    align: bool = False
    confidence: bool = False
    two_stage: bool = False
    noise: Annotated[float, Meta(ge=0, le=1)] = 0.01
    noisy_copies: Annotated[int, Meta(ge=0, le=100)] = 1


class NetworkSettings(Table, frozen=True):
    hidden: Count = 64
    drop_connect: Annotated[float, Meta(ge=0, le=0.999)] = 0.95
    input_length: Length = 25.0
    epochs: Count = 300
    batch: Count = 30
    momentum: Annotated[float, Meta(ge=0, le=0.99)] = 0.7
    learning_rate: Rate = 0.005
    decay: Annotated[float, Meta(ge=0, le=10)] = 0.005


class StreamSettings(Table, frozen=True):
    window: Window = 32
    windows: Count = 12_000
    input_length: Length = 70.0


class Settings(Table, frozen=True):
    frames: Annotated[int, Meta(ge=1, le=1000)] = 10
    coordinates: bool = True
    subposes: tuple[SubposeSettings, ...] = (
        SubposeSettings(size=2, level=2),
        SubposeSettings(size=3, level=3),
    )
    joint_paths: JointPaths = field(default_factory=JointPaths)
    evolution: Evolution = field(default_factory=Evolution)
    raw_level: Level = 0
    max_terms: Count = 1_500_000
    memory_gb: Annotated[float, Meta(gt=0, le=1e6)] = 10.0
    clip: ClipSettings = field(default_factory=ClipSettings)
    network: NetworkSettings = field(default_factory=NetworkSettings)
    stream: StreamSettings = field(default_factory=StreamSettings)

    def __post_init__(self) -> None:
        depth = max(paths.depth if paths.level else 1 for paths in (self.joint_paths, self.evolution))
        if self.stream.window < (shortest := 1 << depth - 1):
            raise ValueError(f"a `depth` of {depth} needs a `stream.window` of {shortest} steps or more")
