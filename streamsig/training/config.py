"""Configs: what to train, as validated TOML."""

import re
import tomllib
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from streamsig.errors import StreamsigError, suggestion
from streamsig.methods.fused.fitting.settings import Settings as FusedSettings
from streamsig.methods.glds.fitting.settings import Settings as GldsSettings
from streamsig.methods.psf.fitting.settings import Settings as PsfSettings
from streamsig.pose.parts import Part

_PACKAGE = Path(__file__).parents[1]
# A wheel holds the configs inside the package; a checkout has them beside it.
BUILT_IN = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"


class BodySettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The [body] table. docs/configs.md explains each key."""

    joints: Literal["auto", "all"] | tuple[str, ...] = "auto"
    dims: Literal["auto", 2, 3] = "auto"
    people: Literal[1, 2] = 1
    rate: Annotated[float, msgspec.Meta(ge=2, le=120)] = 15.0
    face_front: Literal["always", "never"] = "always"
    mirror: Literal["auto", "always", "never"] = "auto"
    mirror_pairs: tuple[tuple[str, str], ...] = ()


class RehearsalSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The [rehearsal] table."""

    effort: Annotated[float, msgspec.Meta(ge=0.1, le=20)] = 1.0
    near_misses: Annotated[float, msgspec.Meta(ge=0, le=1)] = 0.7


class LabelSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A table under [labels], or in a data set's `labels.toml`."""

    either_hand: bool = False
    sensitivity: Annotated[float, msgspec.Meta(ge=0, le=1)] = 0.5
    part: Part | None = None
    """None: the part that acts in its examples."""


class Config(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    method: Literal["fused", "psf", "glds"] = "fused"
    body: BodySettings = msgspec.field(default_factory=BodySettings)
    rehearsal: RehearsalSettings = msgspec.field(default_factory=RehearsalSettings)
    fused: FusedSettings = msgspec.field(default_factory=FusedSettings)
    psf: PsfSettings = msgspec.field(default_factory=PsfSettings)
    glds: GldsSettings = msgspec.field(default_factory=GldsSettings)
    labels: dict[str, LabelSettings] = msgspec.field(default_factory=dict)

    def label(self, name: str) -> LabelSettings:
        return self.labels.get(name, LabelSettings())

    def changed(self, **tables: dict[str, Any]) -> "Config":
        """A validated copy with other values.

        >>> Config().changed(body={"people": 2}).body.people
        2
        """
        values = msgspec.to_builtins(self)
        return _validate({**values, **{name: values[name] | keys for name, keys in tables.items()}}, "config")

    def for_people(self, asked: int | None, in_data: int) -> "Config":
        """With the number of people that the user asked for, else that of the config or the data."""
        return self.changed(body={"people": asked or max(self.body.people, in_data)})

    def in_use(self) -> dict[str, Any]:
        """The tables that its method reads."""
        values = msgspec.to_builtins(self)
        return {key: values[key] for key in ("method", "body", "rehearsal", "labels", self.method)}


ConfigLike = str | PathLike[str] | dict[str, Any] | Config


def load_config(config: ConfigLike = "default") -> Config:
    """A built-in config by name, a TOML file, or its content as a dictionary."""
    if isinstance(config, Config):
        return config
    if isinstance(config, dict):
        return _validate(config, "config")
    built_in = {path.stem: path for path in sorted(BUILT_IN.glob("*.toml"))}
    path = built_in.get(str(config), Path(config))
    if not path.is_file():
        raise StreamsigError(
            f"{config} is neither a file nor a built-in config. {suggestion(path.stem, built_in)}"
        )
    return _validate(_read_toml(path), str(path))


def load_label_settings(path: Path) -> dict[str, LabelSettings]:
    """A data set's file of settings, which has a table for each label."""
    return _validate({"labels": _read_toml(path)}, str(path)).labels


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, UnicodeError, tomllib.TOMLDecodeError) as error:
        raise StreamsigError(f"{path} cannot be read as TOML in UTF-8: {error}") from error


def _validate(values: dict[str, Any], source: str) -> Config:
    try:
        return msgspec.convert(values, Config)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at `$.")
        path = place.rstrip("`").replace("[...]", "[*]").split(".") if place else []
        raise StreamsigError(f"{source}: {_explain(problem, path)}") from None


def _explain(problem: str, path: list[str]) -> str:
    kind: Any = msgspec.inspect.type_info(Config)
    for key in path:
        kind = next(
            (field.type for field in getattr(kind, "fields", ()) if field.name == key.partition("[")[0]), None
        )
        kind = getattr(kind, "item_type", getattr(kind, "value_type", kind)) if "[" in key else kind
    if unknown := re.search(r"unknown field `(.*)`", problem):
        keys = _keys(msgspec.inspect.type_info(Config), [])
        elsewhere = [key for key in keys if key.rpartition(".")[2] == unknown[1]]
        advice = suggestion(unknown[1], [field.name for field in getattr(kind, "fields", ())])
        if elsewhere:
            advice = f"It belongs {' or '.join(_table_of(key) for key in elsewhere)}."
        return f"unknown key `{'.'.join([*path, unknown[1]])}`. {advice}"
    choices = [value for part in getattr(kind, "types", [kind]) for value in getattr(part, "values", ())]
    advice = f" Choose from: {', '.join(map(repr, choices))}." if choices else ""
    return f"`{'.'.join(path)}`: {problem}.{advice}" if path else problem


def _keys(kind: Any, path: list[str]) -> list[str]:
    fields = getattr(kind, "fields", ())
    return [key for f in fields for key in [".".join([*path, f.name]), *_keys(f.type, [*path, f.name])]]


def _table_of(key: str) -> str:
    table = key.rpartition(".")[0]
    return f"under [{table}]" if table else "above the first table"
