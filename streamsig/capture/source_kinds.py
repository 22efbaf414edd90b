"""The kinds of source, and which settings each of them can use."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from streamsig.errors import StreamsigError

SourceName = str | int | os.PathLike[str]
SourceKind = Literal["camera", "video", "recording", "pose feed", "performer", "model"]
MAX_CAMERA_DIGITS = 4
VIDEO_SUFFIXES = frozenset(
    [".3gp", ".avi", ".flv", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".ogv", ".webm", ".wmv"]
)


class _Setting(NamedTuple):
    option: str
    kinds: tuple[SourceKind, ...]


_SETTINGS = {
    "format": _Setting("--format", ("recording", "video")),
    "layout": _Setting("--layout", ("recording", "pose feed")),
    "fps": _Setting("--fps", ("recording", "video")),
    "axes": _Setting("--axes", ("recording", "pose feed")),
    "mirror": _Setting("--mirror", ("recording", "video", "camera", "pose feed")),
    "aspect": _Setting("--aspect", ("recording",)),
    "people": _Setting("--max-people", ("camera", "video")),
    "pose_model": _Setting("--pose-model", ("camera", "video")),
    "hand_model": _Setting("--hand-model", ("camera", "video")),
    "speed": _Setting("--speed", ("recording", "video", "performer")),
    "bind": _Setting("--bind", ("pose feed",)),
    "streams": _Setting("--stream", ("pose feed",)),
    "key": _Setting("--key", ("pose feed",)),
    "allow": _Setting("--allow", ("pose feed",)),
    "server_key": _Setting("--server-key", ("pose feed",)),
    "insecure": _Setting("--insecure", ("pose feed",)),
}


def is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES


def source_name(source: SourceName) -> str:
    return str(source) if isinstance(source, int) else os.fspath(source)


def source_kind(source: SourceName, format: str | None = None) -> SourceKind:
    """What a name stands for.

    >>> [source_kind(name) for name in (2, "talk.MOV", "talk.csv", "tcp://127.0.0.1:5555")]
    ['camera', 'video', 'recording', 'pose feed']
    """
    if "://" in (name := source_name(source)):
        return "pose feed"
    if source == "demo":
        return "performer"
    if name == "webcam" or (name.isdecimal() and len(name) <= MAX_CAMERA_DIGITS):
        return "camera"
    return file_kind(Path(name), format)


def file_kind(path: Path, format: str | None = None) -> SourceKind:
    if path.suffix.lower() == ".ssm":
        return "model"
    return "video" if format == "video" or (format is None and is_video(path)) else "recording"


def file_kinds(paths: Sequence[Path | str], format: str | None = None) -> Iterator[SourceKind]:
    """Those of the files, and of the files in the folders. In a folder, files show their own format."""
    for path in map(Path, paths):
        if path.is_dir():
            yield from (file_kind(file) for file in path.rglob("[!.]*") if file.is_file())
        else:
            yield file_kind(path, format)


def refuse_unused(settings: Mapping[str, Any], kinds: Iterable[SourceKind], people: int = 1) -> None:
    """Raise if a setting is given that none of these sources can use. `people` are looked for in any case."""
    usual = {"speed": [1], "people": [1, people]}
    given = [
        setting
        for name, setting in _SETTINGS.items()
        if settings.get(name) and settings[name] not in usual.get(name, ())
    ]
    present = sorted(set(kinds)) if given else []
    for setting in given:
        if present and not set(setting.kinds).intersection(present):
            raise StreamsigError(
                f"{setting.option} has no effect on a {' or a '.join(present)}: it is for a "
                f"{' or a '.join(setting.kinds)}. Leave it out."
            )
