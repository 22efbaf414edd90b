"""The [fused] table of a config. docs/configs.md explains each key."""

from typing import Annotated, Literal, get_args

import msgspec

Family = Literal["moments", "signatures", "glds", "motifs"]
Size = Annotated[int, msgspec.Meta(ge=8, le=2048)]


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    families: Annotated[tuple[Family, ...], msgspec.Meta(min_length=1)] = get_args(Family)
    level: Annotated[int, msgspec.Meta(ge=1, le=4)] = 2
    pairs: Size = 160
    atoms: Size = 96
    motifs: Size = 512
    clip_size: Size = 288
    stream_size: Size = 160
    hidden: Size = 128
    noise: Annotated[float, msgspec.Meta(ge=0, le=5)] = 1.3

    def __post_init__(self) -> None:
        if set(self.families) == {"motifs"}:
            raise ValueError("motifs serve only clips, so `families` needs another one for streams")
