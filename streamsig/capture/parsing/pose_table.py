"""A table with a row for each pose: the columns of times, people and labels, and reading its rows."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import dropwhile
from typing import Any

import numpy as np

from streamsig.capture.names import clean_label, from_cell, to_person_id
from streamsig.capture.options import ReadOptions
from streamsig.capture.parsing.clocks import TimeColumn, units_a_second
from streamsig.capture.parsing.plain_table import plain_rows
from streamsig.capture.parsing.raw import Rows, frame_rate
from streamsig.capture.parsing.table import Row, Table, squash
from streamsig.capture.parsing.text import batches, fault, shown
from streamsig.pose.clock import MAX_GAP
from streamsig.pose.layouts import Layout

log = logging.getLogger("streamsig")
CONFIDENCE = "confidence|conf|score|visibility|vis|likelihood|v|c"
"""A pattern for what tools call a joint's confidence."""
CLOCKS = ("time", "milliseconds", "frame")
# Each role's spellings, squashed, best first.
_ROLES = {
    "time": "time times timesec timeseconds seconds timestamp timestamps datetime t",
    "milliseconds": "timems timestampms timemilliseconds",
    "frame": "frame frameid framenumber frameindex frameidx frameno framenum framenr framecount",
    "person": "person personid trackid trackingid bodyid track personindex personidx individual animal",
    "label": "label labels",
}
_CLEANERS: dict[str, Callable[[str], Any]] = {
    "person": to_person_id,
    "label": lambda cell: clean_label(from_cell(cell.strip())),
}
_TOTALS = ("total", "totals", "grandtotal", "sum", "average", "mean")
_TUTORIALS_LABEL = "class classname classid gesture action pose poseclass exercise target"


@dataclass(frozen=True)
class Columns:
    layout: Layout
    points: list[int]
    """Joint by joint, axis by axis."""
    confidence: dict[int, int]
    """The column of each joint that has one."""
    roles: dict[str, int]
    has_one_row_a_frame: bool = False
    """Then, without a column of ids, all rows are one person's, however far the pose jumps."""

    @property
    def is_counted(self) -> bool:
        """Whether the rows have nothing but their order for a time."""
        return not any(role in self.roles for role in CLOCKS)


def find_roles(table: Table, header: Sequence[str], *, is_ours: bool = False) -> dict[str, int]:
    """The column for each of `_ROLES` that has one. In our own CSV, only `label` holds labels."""
    keys, roles = [squash(cell) for cell in header], {}
    for role, spellings in _ROLES.items():
        spellings += f" {_TUTORIALS_LABEL}" if role == "label" and not is_ours else ""
        if key := next((key for key in spellings.split() if key in keys), None):
            if keys.count(key) > 1:
                raise fault(
                    table.path, table.first.line, f"there are two columns `{key}`", "Delete or rename one."
                )
            roles[role] = keys.index(key)
    return roles


def note_unused(table: Table, used: Iterable[int]) -> None:
    used = set(used)
    if unused := [
        cell.strip() for column, cell in enumerate(table.first.cells) if column not in used and cell.strip()
    ]:
        log.info("%s: not reading the columns %s.", table.path, shown(", ".join(unused)))


def read_rows(
    table: Table, columns: Columns, body: Iterable[Row], options: ReadOptions, *, is_as_written: bool = False
) -> Iterator[Rows]:
    """Times are in seconds, or in frames if `columns.is_counted`.

    `is_as_written` says that `body` is the table's own `full_rows`, so that a long one may be read faster.
    """
    clock, count = _Clock(table, columns.roles, options), len(columns.points)
    sure, texts = list(columns.confidence.values()), [role for role in _CLEANERS if role in columns.roles]
    cleaners = [lru_cache(_CLEANERS[role]) for role in texts]

    def block(
        lines: Sequence[int], numbers: np.ndarray, cells: list[list[str]], times: np.ndarray | None
    ) -> Rows:
        points, confidence = numbers[:, :count].reshape(len(lines), len(columns.layout), -1), None
        if sure:
            confidence = np.full(points.shape[:2], np.nan)
            confidence[:, list(columns.confidence)] = numbers[:, count:]
        read = {role: list(map(clean, own)) for role, clean, own in zip(texts, cleaners, cells, strict=True)}
        is_alone = columns.has_one_row_a_frame or columns.is_counted
        ids = read.get("person", [0] * len(lines) if is_alone else None)
        return Rows(
            columns.layout,
            clock.seconds(lines, times, points, ids),
            points,
            confidence,
            ids,
            read.get("label"),
        )

    places = [columns.roles[role] for role in texts]
    if is_as_written and clock.place is not None:
        for lines, numbers, cells in plain_rows(table, [clock.place, *columns.points, *sure], places):
            yield block(lines, numbers[:, 1:], cells, numbers[:, 0])
    for rows in batches(_without_total(table, body if table.start else dropwhile(gives_units, body))):
        numbers = np.hstack([table.numbers(rows, each) for each in (columns.points, sure) if each])
        cells = [[row.cells[place] for row in rows] for place in places]
        yield block(
            [row.line for row in rows], numbers, cells, clock.column.read(rows) if clock.column else None
        )


def _without_total(table: Table, rows: Iterable[Row]) -> Iterator[Row]:
    """Without a column of times, a spreadsheet's last row of sums would pass for a pose."""
    before = last = None
    for row in rows:
        if last:
            yield last
        before, last = last, row
    if last and before and last.cells[0] != before.cells[0] and squash(last.cells[0]) in _TOTALS:
        log.warning("%s, line %d: leaving out the row %s.", table.path, last.line, shown(last.cells[0]))
    elif last:
        yield last


def gives_units(row: Row) -> bool:
    return not any(re.search(r"\d|^\s*nan\s*$", cell, re.IGNORECASE) for cell in row.cells)


class _Clock:
    """Seconds from the column of times or of frame numbers, or else a count of each person's rows."""

    def __init__(self, table: Table, roles: dict[str, int], options: ReadOptions) -> None:
        self._path, self._fps = table.path, options.fps
        role = next((role for role in CLOCKS if role in roles), None)
        self.place = None if role is None else roles[role]
        self.column = None if role is None else TimeColumn(table, roles[role])
        units = {"time": None, "milliseconds": 1e3, None: 1.0}
        self._units = frame_rate(table.path, options) if role == "frame" else units[role]
        self._counts: Counter[int | str | None] = Counter()
        self._latest: float | None = -np.inf

    def seconds(
        self,
        lines: Sequence[int],
        values: np.ndarray | None,
        points: np.ndarray,
        ids: list[int | str | None] | None,
    ) -> np.ndarray:
        """`values` are those of the `column` in these lines, if there is one."""
        people = ids or [None] * len(lines)
        if values is None:
            return self._count(lines, people)
        if self._units is None:
            seen = np.flatnonzero(~np.isnan(points).all(axis=(1, 2))).tolist()
            own = [row for row in seen if people[row] == people[seen[0]]]
            sample = values[own] if len(own) > 4 else values
            if len(own) <= 4 or (people[own[0]] is None and 0 < np.diff(sample).max() < 1):
                sample = sample[np.r_[True, np.diff(sample) != 0]]  # several people may share a time
            self._units = units_a_second(self._path, sample, self._fps)
            if date := self.column and self.column.first_date:
                log.info("%s: times count from %s.", self._path, date.isoformat())
        times = values / self._units
        self._notice_steps_back(lines, times)
        return times

    def _count(self, lines: Sequence[int], people: list[int | str | None]) -> np.ndarray:
        frames = []
        for person in people:
            frames.append(self._counts[person])
            self._counts[person] += 1
        self._notice_steps_back(lines, np.array(frames) / (self._fps or 30))
        return np.array(frames, float)

    def _notice_steps_back(self, lines: Sequence[int], times: np.ndarray) -> None:
        if self._latest is None:
            return
        back = times - np.concatenate([[self._latest], times[:-1]]) < -MAX_GAP
        self._latest = None if back.any() else times[-1]
        if back.any():
            log.warning(
                "%s, line %d: the time steps back, which is read as a restart. If the rows are sorted by "
                "person or label, sort them by time.",
                *(self._path, lines[back.argmax()]),
            )
