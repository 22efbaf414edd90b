"""C3D motion capture, through the `c3d` library. Only the markers are read."""

import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from streamsig.capture.options import ReadOptions
from streamsig.capture.parsing.array_files import decoding
from streamsig.capture.parsing.extras import import_extra
from streamsig.capture.parsing.markers import marker_set
from streamsig.capture.parsing.raw import Format, RawRecording, Rows
from streamsig.capture.parsing.text import BLOCK, Probe, reading

log = logging.getLogger("streamsig")
_COMPUTED = ("ANGLES", "FORCES", "MOMENTS", "POWERS", "SCALARS", "REACTIONS")
"""Lists of the points that hold a model's results, and no place."""


def recognizes(probe: Probe) -> bool:
    return probe.suffix == ".c3d"


def read(path: Path, options: ReadOptions) -> Iterator[RawRecording]:
    library = import_extra("c3d", "c3d", path)
    with _quietly(path), path.open("rb") as file:
        axes = _axes(library.Reader(file))
    if axes is None and not options.axes:
        log.info("%s: taking z to be up. If it is not, give --axes, such as y-up.", path)
    yield RawRecording(_rows(path, library), axes=axes or "z-up")


@contextmanager
def _quietly(path: Path) -> Iterator[None]:
    """The library warns of what most files lack, such as analog data."""
    with decoding(path, "C3D"), warnings.catch_warnings(action="ignore"):
        yield


def _texts(reader: Any, name: str) -> list[str]:
    parameter = reader.get(f"POINT:{name}")
    return [] if parameter is None else [text.strip() for text in np.ravel(parameter.string_array)]


def _axes(reader: Any) -> str | None:
    """The file names the axes that point right and up on a screen. The third is their cross product."""
    right, up = ("".join(_texts(reader, name)).lower() for name in ("X_SCREEN", "Y_SCREEN"))
    if not re.fullmatch(r"[-+]([xyz])[-+](?!\1)[xyz]", right + up):
        return None
    third = np.cross(*(int(axis[0] + "1") * np.eye(3)["xyz".index(axis[1])] for axis in (right, up)))
    return f"{right},{up},{'-' if third.sum() < 0 else ''}{'xyz'[np.abs(third).argmax()]}".replace("+", "")


def _rows(path: Path, library: Any) -> Iterator[Rows]:
    with reading(path), path.open("rb") as file:
        with _quietly(path):
            reader = library.Reader(file)
            computed = {name for kind in _COMPUTED for name in _texts(reader, kind)}
            names = [*_texts(reader, "LABELS"), *_texts(reader, "LABELS2")][: reader.point_used]
            frames, fps, declared = reader.read_frames(), float(reader.point_rate), reader.frame_count
            if not 0 < fps < 1e6:
                raise ValueError(f"its frame rate is {fps}")
        markers, done = marker_set(path, ["" if name in computed else name for name in names]), 0
        while True:
            with _quietly(path):
                batch = [(number, points) for number, points, _ in islice(frames, BLOCK)]
                numbers = np.array([row[0] for row in batch])
                values = np.array([row[1] for row in batch], float)
            if not batch:
                break
            is_seen = values[..., 3:4] >= 0  # the residual
            yield markers.rows((numbers - 1) / fps, np.where(is_seen, values[..., :3], np.nan))
            done += len(batch)
    if done != declared:
        log.warning("%s declares %d frames and holds %d. Was it cut short?", path, declared, done)


FORMAT = Format("c3d", recognizes, read, axes="z-up", leaves_open=("axes",))
