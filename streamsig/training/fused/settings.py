"""The [fused] table of a config. docs/configs.md explains each key."""

from typing import Annotated, Literal, get_args

import msgspec

Family = Literal["moments", "signatures", "glds", "motifs"]
Size = Annotated[int, msgspec.Meta(ge=8, le=2048)]


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    families: Annotated[tuple[Family, ...], msgspec.Meta(min_length=1)] = get_args(Family)
    level: Annotated[int, msgspec.Meta(ge=1, le=4)] = 2
    pairs: Size = 160
    atoms: Size = 256
    motifs: Size = 384
    clip_size: Size = 448
    stream_size: Size = 192
    hidden: Size = 128
    noise: Annotated[float, msgspec.Meta(ge=0, le=5)] = 1.15
