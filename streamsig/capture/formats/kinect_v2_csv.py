"""Kinect v2 dumps: no header; ticks of 100 ns, then 25 times x, y, z and the tracking state."""

import re
from collections.abc import Iterator
from pathlib import Path

from streamsig.capture.options import ReadOptions
from streamsig.capture.parsing.clocks import TimeColumn, units_a_second
from streamsig.capture.parsing.raw import Format, RawRecording, Rows, one_body
from streamsig.capture.parsing.table import Table, filled, find_table, require_table
from streamsig.capture.parsing.text import Probe, batches
from streamsig.pose.layouts import LAYOUTS


def recognizes(probe: Probe) -> bool:
    return find_table(probe, _is_frame) is not None


def read(path: Path, options: ReadOptions) -> Iterator[RawRecording]:
    table = require_table(
        path, _is_frame, "has no row of a time and 25 times x, y, z, state. Check --format."
    )
    yield RawRecording(_rows(table, options))


def _is_frame(cells: list[str]) -> bool:
    cells = filled(cells)
    return (
        len(cells) == 101 and sum(bool(re.fullmatch(r"[012]([.,]0+)?", state)) for state in cells[4::4]) > 20
    )


def _rows(table: Table, options: ReadOptions) -> Iterator[Rows]:
    clock, units = TimeColumn(table, 0), None
    for rows in batches(table.full_rows(101, with_first=True)):
        joints, ticks = table.numbers(rows, range(1, 101)).reshape(-1, 25, 4), clock.read(rows)
        units = units or units_a_second(table.path, ticks, options.fps, usual=1e7)
        yield one_body(LAYOUTS["kinect25"], ticks / units, joints[..., :3], joints[..., 3] / 2)


FORMAT = Format("kinect_v2_csv", recognizes, read)
