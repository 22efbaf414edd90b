"""MediaPipe's 33 landmarks as pandas saves them: columns 0 to 131 of x, y, z and visibility."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from streamsig.capture.options import ReadOptions
from streamsig.capture.parsing.table import Table, filled, find_table
from streamsig.capture.parsing.take import Format, Rows, Take, frame_rate, one_body
from streamsig.capture.parsing.text import Probe, batches
from streamsig.errors import StreamsigError
from streamsig.pose.layouts import LAYOUTS

log = logging.getLogger("streamsig")
LAYOUT = LAYOUTS["mediapipe33"]
USUAL_ASPECT = 4 / 3
_HIPS = [LAYOUT.index("left_hip"), LAYOUT.index("right_hip")]


def recognizes(probe: Probe) -> bool:
    return find_table(probe, _is_header) is not None


def read(path: Path, options: ReadOptions) -> Iterator[Take]:
    if (table := find_table(Probe(path), _is_header)) is None:
        raise StreamsigError(f"{path} has no header of the numbers 0 to 131. Check --format.")
    yield Take(_rows(table, frame_rate(path, options), options.aspect))


def _is_header(cells: list[str]) -> bool:
    return {number for number in _numbers(cells) if number is not None} == set(range(132))


def _numbers(header: list[str]) -> list[float | None]:
    return [
        float(cell) if re.fullmatch(r"\d+(\.\d*)?([eE][-+]?\d+)?", cell) else None for cell in filled(header)
    ]


def _rows(table: Table, fps: float, aspect: float | None) -> Iterator[Rows]:
    header, done = _numbers(table.first.cells), 0
    columns = [header.index(number) for number in range(132)]
    for rows in batches(table.full_rows(len(header))):
        joints = table.numbers(rows, columns).reshape(-1, 33, 4)
        if aspect is None and (np.abs(joints[:, _HIPS, :3]) > 0).any():
            aspect = _aspect(table.path, joints)
        points = joints[..., :3] / [1, aspect or 1, 1]
        yield one_body(LAYOUT, (done + np.arange(len(rows))) / fps, points, joints[..., 3])
        done += len(rows)


def _aspect(path: Path, joints: np.ndarray) -> float:
    """World landmarks, which are centred between the hips, and pixels have one unit on all axes."""
    middle = np.nanmax(np.abs(joints[:, _HIPS, :2].mean(axis=1)), initial=0)
    if not 0.05 < middle < 20:
        return 1.0
    log.info("%s: taking the picture to be 4:3. If it was not, give --aspect, such as 16:9.", path)
    return USUAL_ASPECT


FORMAT = Format("mediapipe_csv", recognizes, read, axes="image", leaves_open=("fps",))
