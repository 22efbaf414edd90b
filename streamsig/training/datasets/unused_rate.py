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
    source = None
    with without_repeated_notes(0):
        for source in (found for path in paths for found in find_files(path, options)[0]):
            if _follows_rate(source):
                return
    if source:
        raise StreamsigError(
            f"--fps has no effect: {source.path} has times of its own. Leave it out, or correct those times."
        )


def _follows_rate(source: DataFile) -> bool:
    """A file that needs the rate does. So does a broken one, whose error comes when it is read in full."""
    if not (fps := source.options.fps):
        return False
    try:
        own, given = _first_times(source, None), _first_times(source, fps)
    except StreamsigError:
        return True
    if len(own) < 2 or not np.array_equal(own, given):
        return True
    return bool(abs(1 / np.median(np.diff(own)) - fps) <= TOLERANCE * fps)


def _first_times(source: DataFile, fps: float | None) -> np.ndarray:
    """Empty for a video, and for rows that are only counted."""
    take = next(source.format.read(source.path, replace(source.options, fps=fps)), None)
    rows = None if take is None or take.is_counted else next(iter(take.rows), None)
    return np.empty(0) if rows is None else np.unique(rows.times)
