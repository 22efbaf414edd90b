"""Tables with a row for each joint of each frame, under a header such as `frame,landmark,x,y`."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile, groupby, islice
from pathlib import Path

from streamsig.capture.names import to_person_id
from streamsig.capture.options import ReadOptions
from streamsig.capture.parsing.joint_names import named_layout, numbered_layout
from streamsig.capture.parsing.packing import with_names
from streamsig.capture.parsing.pose_table import (
    CLOCKS,
    CONFIDENCE,
    Columns,
    find_roles,
    gives_units,
    note_unused,
    read_rows,
)
from streamsig.capture.parsing.raw import Format, RawRecording
from streamsig.capture.parsing.table import Row, Table, filled, find_table, require_table, squash
from streamsig.capture.parsing.text import Probe, batches, fault, shown
from streamsig.pose.layouts import MAX_JOINTS

FIRST_ROWS = 8192
"""The rows in which every joint must have come up."""
_COLUMNS = {
    "joint": "(landmark|keypoint|joint|point|bodypart|node|marker)s?(id|index|idx|name|number|no)?",
    **{axis: f"{axis}(m|mm|px)?" for axis in "xyz"},
    "c": CONFIDENCE,
}
Joint = int | str | None


def recognizes(probe: Probe) -> bool:
    return find_table(probe, _is_header) is not None


def read(path: Path, options: ReadOptions) -> Iterator[RawRecording]:
    table = require_table(path, _is_header, "has no header such as `frame,landmark,x,y`. Check --format.")
    header = table.first.cells
    places, roles, width = _places(header), find_roles(table, header), len(filled(header))
    if not any(role in roles for role in CLOCKS):
        raise fault(
            path, table.first.line, "no column says which rows make a frame", "Name it `frame` or `time`."
        )
    note_unused(table, [*places.values(), *roles.values()])
    values = [places[key] for key in "xyzc" if key in places]
    body = _with_numbers(table, dropwhile(gives_units, table.full_rows(width)), values)
    first = list(islice(body, FIRST_ROWS))
    joints = _joints(table, first, places["joint"])
    is_numbered = isinstance(joints[0], int)
    starts = range(width, width + len(joints) * len(values), len(values))
    columns = Columns(
        numbered_layout(len(joints)) if is_numbered else named_layout(path, list(map(str, joints))),
        [start + axis for start in starts for axis in range(3 if "z" in places else 2)],
        {joint: start + len(values) - 1 for joint, start in enumerate(starts) if "c" in places},
        roles,
        has_one_row_a_frame=True,
    )
    poses = _poses(
        table, chain(first, body), roles, places["joint"], dict(zip(joints, starts, strict=True)), values
    )
    rows = read_rows(table, columns, poses, options)
    yield RawRecording(with_names(path, rows, options) if is_numbered else rows, has_open_axes=True)


def _places(header: list[str]) -> dict[str, int]:
    keys = list(enumerate(map(squash, header)))[::-1] if len(header) < 100 else []
    return {
        role: column for role, name in _COLUMNS.items() for column, key in keys if re.fullmatch(name, key)
    }


def _is_header(cells: list[str]) -> bool:
    return {"joint", "x", "y"} <= set(_places(cells))


def _with_numbers(table: Table, rows: Iterable[Row], columns: list[int]) -> Iterator[Row]:
    """Checked here, where a bad cell still has its own line and column."""
    for batch in batches(rows):
        table.numbers(batch, columns)
        yield from batch


def _joints(table: Table, rows: list[Row], column: int) -> list[Joint]:
    """Names in order of appearance, or every number up to the highest, from 0 or from 1."""
    joints = list(dict.fromkeys(to_person_id(row.cells[column]) for row in rows))
    numbers = [joint for joint in joints if isinstance(joint, int)]
    if (
        not joints
        or None in joints
        or 0 < len(numbers) < len(joints)
        or max(map(abs, numbers), default=0) > MAX_JOINTS
    ):
        problem = (
            f"the column {shown(table.first.cells[column])} must hold a name, or a small number, in every row"
        )
        raise fault(table.path, table.first.line, problem, "Fill it in.")
    return [*range(1 if min(numbers) == 1 else min(*numbers, 0), max(numbers) + 1)] if numbers else joints


def _poses(
    table: Table,
    rows: Iterable[Row],
    roles: dict[str, int],
    column: int,
    starts: dict[Joint, int],
    values: list[int],
) -> Iterator[Row]:
    """One wide row for each person and frame: the cells of its first row, then each joint's values."""
    clocks, blank = [roles[role] for role in CLOCKS if role in roles], [""] * (len(starts) * len(values))
    for _, frame in groupby(rows, key=lambda row: row.cells[clocks[-1]]):
        poses: dict[str, Row] = {}
        for line, cells in frame:
            person = cells[roles["person"]] if "person" in roles else ""
            pose = poses.get(person) or poses.setdefault(
                person, Row(line, cells[: min(starts.values())] + blank)
            )
            start = starts.get(to_person_id(cells[column]))
            if start is None or pose.cells[start]:
                problem = (
                    f"the joint {shown(cells[column])} is {'new' if start is None else 'in its frame twice'}"
                )
                raise fault(
                    table.path,
                    line,
                    problem,
                    "Sort the rows by frame, and tell people apart by a column `person`.",
                )
            pose.cells[start : start + len(values)] = [cells[value] for value in values]
        yield from poses.values()


FORMAT = Format("long_csv", recognizes, read, leaves_open=("fps", "layout", "axes", "aspect"))
