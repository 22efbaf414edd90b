"""Which files in a folder are named as a recording's labels."""

import os
import re
import time
from collections import defaultdict
from functools import lru_cache
from pathlib import Path

LABEL_SUFFIXES = (".csv", ".txt", ".tsv", ".eaf")
_MARKED = re.compile(r"(.+)[._ -](labels?|events|annotations?|audacity|boris)", re.IGNORECASE)
_SETTLED_SECONDS = 2
"""A folder that changed more recently may change again without getting a new time."""


def with_own_name(path: Path) -> Path:
    """`.` and `..` are folders whose names are not spelled out."""
    return path.resolve() if path.name in ("", "..") else path


def recording_stem(recording: Path) -> str:
    return with_own_name(recording).name if recording.is_dir() else recording.stem


def named_like(recording: Path) -> list[Path]:
    """The files beside a recording whose names would make them its labels, in any letter case."""
    recording = with_own_name(recording)
    try:
        changed = recording.parent.stat().st_mtime
        listing = _index if time.time() - changed > _SETTLED_SECONDS else _index.__wrapped__
        index = listing(recording.parent.absolute(), changed)
    except OSError:
        return []
    owners = (recording_stem(recording), recording.name)
    names = {
        name for owner in owners for key in (owner, f"/{owner.casefold()}") for name in index.get(key, ())
    }
    return [recording.parent / name for name in sorted(names - {recording.name})]


@lru_cache(maxsize=8)
def _index(folder: Path, changed: float) -> dict[str, list[str]]:
    """File names by the recording they name, or by `/` and its folded name if none is spelled that way.

    So `A.labels.csv` belongs to `a.mp4` only where there is no `A.mp4`.
    """
    files = {name: os.path.splitext(name) for name in os.listdir(folder)}  # noqa: PTH122, PTH208 (speed)
    spellings: dict[str, set[str]] = defaultdict(set)
    for name, (stem, _) in files.items():
        spellings[stem].add(name)
        spellings[name].add(name)
    index = defaultdict(list)
    for name, (stem, suffix) in files.items():
        if suffix.lower() in LABEL_SUFFIXES:
            for owner in (stem, marked[1]) if (marked := _MARKED.fullmatch(stem)) else (stem,):
                index[owner if spellings[owner] - {name} else f"/{owner.casefold()}"].append(name)
    return index
