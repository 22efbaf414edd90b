"""Tables of points without names, as tutorials write them: under `x1,y1,...`, `0,1,...` or no header."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from streamsig.capture.options import ReadOptions
from streamsig.capture.parsing.joint_names import numbered_layout
from streamsig.capture.parsing.packing import least_misfit, may_hold_skeleton, with_names
from streamsig.capture.parsing.pose_table import CONFIDENCE, Columns, find_roles, note_unused, read_rows
from streamsig.capture.parsing.raw import Format, RawRecording, Rows
from streamsig.capture.parsing.table import Row, Table, filled, find_table, require_table, squash
from streamsig.capture.parsing.text import BLOCK, Probe, fault
from streamsig.pose.frame import NONE

MIN_POINTS = 5
"""Fewer numbered points are more likely the corners of a box."""
_HAND = r"(?:left|right|l|r)(?:hand|h)?|(?:hand|h)[0-2]"
_AXIS_AND_NUMBER = re.compile(
    rf"({_HAND})?(?:landmark|lm|point|keypoint|kp)?(x|y|z|{CONFIDENCE})([0-9]{{1,4}})"
)
_NUMBER = re.compile(r"\s*([-+\N{MINUS SIGN}]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?|nan|)\s*", re.IGNORECASE)
_COUNT = re.compile(r"[0-9]{1,4}([.,]0*)?|\d[.,]\d+[eE]\+?0*[0-3]")
_PICTURE = re.compile(r".*\.(jpe?g|png|bmp|webp|gif|tiff?)", re.IGNORECASE)


def recognizes(probe: Probe) -> bool:
    return probe.suffix != ".json" and find_table(probe, _is_first_row) is not None


def read(path: Path, options: ReadOptions) -> Iterator[RawRecording]:
    table = require_table(
        path, _is_first_row, "has no header such as `x1,y1,x2,y2`, nor rows of points. Check --format."
    )
    if columns := _under_header(table):
        rows = read_rows(table, columns, table.full_rows(len(filled(table.first.cells))), options)
    else:
        columns, rows = _without_header(table, options)
    yield RawRecording(with_names(path, rows, options), has_open_axes=True, is_counted=columns.is_counted)


def _is_first_row(cells: list[str]) -> bool:
    return bool(_points(cells) or counted_columns(cells) or _value_ranges(filled(cells)))


def _points(header: list[str]) -> list[dict[str, int]]:
    """Each point's columns by axis, from `x1,y1,z1,v1,x2,...` in any order; `lh_x1` is a hand's."""
    points: dict[tuple[str, int], dict[str, int]] = defaultdict(dict)
    for column, cell in enumerate(header if any("x" in cell.lower() for cell in header) else ()):
        if match := _AXIS_AND_NUMBER.fullmatch(squash(cell)):
            points[match[1] or "", int(match[3])][match[2] if match[2] in "xyz" else "c"] = column
    return [points[number] for number in sorted(points)] if len(points) >= MIN_POINTS else []


def counted_columns(header: list[str]) -> list[int]:
    """The columns that are named 0, 1, 2 and so on, or from 1, in that order."""
    numbers = [
        (float(cell.replace(",", ".")), column)
        for column, cell in enumerate(filled(header))
        if _COUNT.fullmatch(cell)
    ]
    numbers.sort()
    in_a_row = all(number == numbers[0][0] + place for place, (number, _) in enumerate(numbers))
    return (
        [column for _, column in numbers]
        if len(numbers) >= 2 * MIN_POINTS and in_a_row and numbers[0][0] <= 1
        else []
    )


def _under_header(table: Table) -> Columns | None:
    line, header = table.first
    confidence = {}
    if points := _points(header):
        axes = "xyz" if "z" in points[0] else "xy"
        if lacking := next((point for point in points if not set(axes) <= set(point)), None):
            problem = f"the point of column {min(lacking.values()) + 1} lacks one of {', '.join(axes)}"
            raise fault(table.path, line, problem, "Add that column, even if empty.")
        count, values = len(points), [point[axis] for point in points for axis in axes]
        confidence = {index: point["c"] for index, point in enumerate(points) if "c" in point}
    else:
        count = len(values := counted_columns(header))
    if not values:
        return None
    roles = find_roles(table, header)
    note_unused(table, [*values, *confidence.values(), *roles.values()])
    return Columns(numbered_layout(count), values, confidence, roles)


def _value_ranges(cells: list[str]) -> list[range]:
    """Where a row's points could be: after up to two other cells, and before up to one."""
    ranges = (range(start, len(cells) - after) for start, after in ((0, 0), (1, 0), (2, 0), (0, 1), (1, 1)))
    return [
        values
        for values in ranges
        if len(values) > 4 * MIN_POINTS
        and may_hold_skeleton(len(values))
        and all(_NUMBER.fullmatch(cells[column]) for column in values)
    ]


def _without_header(table: Table, options: ReadOptions) -> tuple[Columns, Iterator[Rows]]:
    """The cells around the points are told apart by their values: names, counts, times and classes."""
    cells = filled(table.first.cells)
    sample = [
        row for row in islice(table.rows(with_first=True), BLOCK) if len(filled(row.cells)) == len(cells)
    ]
    values, others = _reading(table, sample)
    # A row of points with a bad cell is no title, and must be read to be mended or refused.
    earlier = (row for row in table.title_rows() if sum(map(_is_number, row.cells)) > 4 * MIN_POINTS)
    table.first = next(earlier, table.first)
    roles = {role: column for column, role in others.items() if role in ("time", "label")}
    is_named_only = list(others.items()) == [(0, "name")]
    if is_named_only:
        values, roles = range(2, len(cells) + 1), {"label": 1}
    columns = Columns(numbered_layout(len(values)), list(values), {}, roles)
    if not is_named_only:
        return columns, read_rows(table, columns, table.full_rows(len(cells), with_first=True), options)
    body = _with_class_cell(table.full_rows(len(cells) + 1, [len(cells)], with_first=True))
    return columns, map(_unlabelled_without_class, read_rows(table, columns, body, options))


def _reading(table: Table, sample: list[Row]) -> tuple[range, dict[int, str]]:
    """The columns whose points are most like a body, and the roles of the others."""
    cells, readings = filled(table.first.cells), []
    for values in _value_ranges(cells) if sample else ():
        others = [column for column in range(len(cells)) if column not in values]
        roles = {column: _role([row.cells[column].strip() for row in sample]) for column in others}
        if "value" not in roles.values():  # a coordinate beside the points: they were cut in the wrong place
            points = table.numbers(sample, values)[..., None]
            poses = Rows(numbered_layout(len(values)), np.zeros(len(sample)), points)
            readings.append((least_misfit(poses), values, roles))
    if not readings:
        problem = f"cannot tell which of the {len(cells)} columns are points"
        raise fault(table.path, table.first.line, problem, "Put a header above them, such as `x1,y1,x2,y2`.")
    return min(readings, key=lambda reading: reading[0])[1:]


def _is_number(cell: str) -> bool:
    return bool(cell.strip() and _NUMBER.fullmatch(cell))


def _role(cells: list[str]) -> str:
    """What a column without a header holds."""
    if all(_NUMBER.fullmatch(cell) for cell in cells):
        numbers = np.array(
            [cell.replace(",", ".").replace("\N{MINUS SIGN}", "-") or "nan" for cell in cells], float
        )
        steps, is_whole = np.diff(numbers), bool((numbers[np.isfinite(numbers)] % 1 == 0).all())
        if len(steps) > 1 and (steps > 0).all():
            return "name" if is_whole and np.median(steps) < 4 else "time"
        return "label" if is_whole and not (np.abs(numbers) >= 100).any() else "value"
    return "name" if _PICTURE.fullmatch(cells[0]) or 8 < len(cells) == len(set(cells)) else "label"


def _with_class_cell(rows: Iterable[Row]) -> Iterator[Row]:
    """MediaPipe's pose classification notebook writes a class after the picture's name in some rows only."""
    for line, (name, *cells) in rows:
        yield Row(
            line, [name, "", *cells[:-1]] if _NUMBER.fullmatch(cells[0]) and not cells[-1] else [name, *cells]
        )


def _unlabelled_without_class(rows: Rows) -> Rows:
    labels = ["" if label == NONE else label for label in rows.labels or ()]
    return replace(rows, labels=labels if any(labels) else None)


FORMAT = Format("numbered_csv", recognizes, read, leaves_open=("fps", "layout", "axes", "aspect"))
