"""The [glds] table of a config. docs/glds.md explains each key."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from streamsig.glds.subspace import MAX_ORDER
from streamsig.glds.system import Stability
from streamsig.methods.glds.descriptor import MAX_STEPS, MAX_VIEWS, Representation

Origin = Literal["rest", "mean", "zero"]
Order = Annotated[int, Meta(ge=1, le=MAX_ORDER)]
Steps = Annotated[int, Meta(ge=3, le=MAX_STEPS)]
Share = Annotated[float, Meta(ge=0, le=1)]
Atoms = Annotated[int, Meta(ge=1, le=10_000)]


class ExtraSystem(Struct, frozen=True, forbid_unknown_fields=True):
    order: Order
    origin: Origin = "mean"
    span: tuple[Share, Share] = (0.0, 1.0)

    def __post_init__(self) -> None:
        if self.span[0] >= self.span[1]:
            raise ValueError("`span` must end after it starts")


class StreamSettings(Struct, frozen=True, forbid_unknown_fields=True):
    windows: Annotated[tuple[Steps, ...], Meta(min_length=1, max_length=8)] = (8, 24)
    order: Order = 4
    blocks: Order = 3
    origin: Origin = "rest"
    atoms: Atoms = 120
    training_steps: Annotated[int, Meta(ge=1000, le=1_000_000)] = 30_000

    def __post_init__(self) -> None:
        if self.order >= min(self.windows):
            raise ValueError("`order` must be less than each of `windows`")


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    representation: Representation = "3RB"
    views: Annotated[int, Meta(ge=2, le=MAX_VIEWS)] = 3
    steps: Steps = 32
    origin: Origin = "rest"
    delay: Annotated[int, Meta(ge=0)] = 0
    decomposition: Literal["tucker", "svd"] = "tucker"
    ranks: tuple[Annotated[int, Meta(ge=1, le=1_000_000)], ...] = ()
    order: Order = 5
    blocks: Order = 8
    stability: Stability = "constraints"
    extra: Annotated[tuple[ExtraSystem, ...], Meta(max_length=32)] = ()
    classifier: Literal["sparse", "nearest"] = "sparse"
    penalty: Annotated[float, Meta(gt=0, le=1)] = 0.05
    atoms: Atoms = 2000
    rounds: Annotated[int, Meta(ge=0, le=100)] = 4
    stream: StreamSettings = field(default_factory=StreamSettings)

    def __post_init__(self) -> None:
        axes = int(self.representation[0]) - 1
        if self.ranks and self.decomposition == "svd":
            raise ValueError('`ranks` are for `decomposition = "tucker"`; leave them out')
        if self.ranks and len(self.ranks) != axes:
            raise ValueError(f"`ranks` for {self.representation} must hold {axes} numbers, or none for full")
        if max([self.order, *(system.order for system in self.extra)]) >= self.steps - self.delay:
            raise ValueError("`order` must be less than `steps` minus `delay`")
