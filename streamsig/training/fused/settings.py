"""The [fused] table of a config."""

import msgspec


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass
