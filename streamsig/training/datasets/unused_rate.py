"""Refusing an `--fps` that no input would follow, because all have times of their own."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from streamsig.capture.options import ReadOptions
from streamsig.errors import StreamsigError
from streamsig.training.datasets.discovery import DataFile, find_files
from streamsig.training.datasets.loading import without_repeated_notes

TOLERANCE = 0.15
"""The share by which a file's own rate may differ from `--fps`, which then only repeats it."""


def refuse_unused_rate(paths: Iterable[Path], options: ReadOptions) -> None:
    """Raise unless `fps` sets or repeats the rate of at least one file. Only their starts are read."""
    file = None
    with without_repeated_notes(0):
        for file in (found for path in paths for found in find_files(path, options)[0]):
            if _follows_rate(file):
                return
    if file:
        raise StreamsigError(
            f"--fps has no effect: {file.path} has times of its own. Leave it out, or correct those times."
        )


def _follows_rate(file: DataFile) -> bool:
    """A file that needs the rate does. So does a broken one, whose error comes when it is read in full."""
    if not (fps := file.options.fps):
        return False
    try:
        own, given = _first_times(file, None), _first_times(file, fps)
    except StreamsigError:
        return True
    if len(own) < 2 or not np.array_equal(own, given):
        return True
    return bool(abs(1 / np.median(np.diff(own)) - fps) <= TOLERANCE * fps)


def _first_times(file: DataFile, fps: float | None) -> np.ndarray:
    """Empty for a video, and for rows that are only counted."""
    raw = next(file.format.read(file.path, replace(file.options, fps=fps)), None)
    rows = None if raw is None or raw.is_counted else next(iter(raw.rows), None)
    return np.empty(0) if rows is None else np.unique(rows.times)
