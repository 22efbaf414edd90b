"""A table with a row for each pose: the columns of times, people and labels, and reading its rows."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import dropwhile

import numpy as np

from streamsig.capture.names import clean_label, from_cell, to_person_id
from streamsig.capture.options import ReadOptions
from streamsig.capture.parsing.clocks import TimeColumn, units_a_second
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


def read_rows(table: Table, columns: Columns, body: Iterable[Row], options: ReadOptions) -> Iterator[Rows]:
    """Times are in seconds, or in frames if `columns.is_counted`."""
    layout, roles = columns.layout, columns.roles
    clock = _Clock(table, roles, options)
    for rows in batches(_without_total(table, dropwhile(gives_units, body))):
        points = table.numbers(rows, columns.points).reshape(len(rows), len(layout), -1)
        confidence = labels = None
        ids: list[int | str | None] | None = None
        if columns.confidence:
            confidence = np.full(points.shape[:2], np.nan)
            confidence[:, list(columns.confidence)] = table.numbers(rows, list(columns.confidence.values()))
        if "person" in roles:
            ids = [to_person_id(row.cells[roles["person"]]) for row in rows]
        elif columns.has_one_row_a_frame or columns.is_counted:
            ids = [0] * len(rows)
        if "label" in roles:
            labels = [clean_label(from_cell(row.cells[roles["label"]].strip())) for row in rows]
        yield Rows(layout, clock.read(rows, points, ids), points, confidence, ids, labels)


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
        self._column = None if role is None else TimeColumn(table, roles[role])
        units = {"time": None, "milliseconds": 1e3, None: 1.0}
        self._units = frame_rate(table.path, options) if role == "frame" else units[role]
        self._counts: Counter[int | str | None] = Counter()
        self._latest: float | None = -np.inf

    def read(self, rows: list[Row], points: np.ndarray, ids: list[int | str | None] | None) -> np.ndarray:
        people = ids or [None] * len(rows)
        if self._column is None:
            return self._count(rows, people)
        values = self._column.read(rows)
        if self._units is None:
            seen = np.flatnonzero(~np.isnan(points).all(axis=(1, 2))).tolist()
            own = [row for row in seen if people[row] == people[seen[0]]]
            sample = values[own] if len(own) > 4 else values
            if len(own) <= 4 or (people[own[0]] is None and 0 < np.diff(sample).max() < 1):
                sample = sample[np.r_[True, np.diff(sample) != 0]]  # several people may share a time
            self._units = units_a_second(self._path, sample, self._fps)
            if date := self._column.first_date:
                log.info("%s: times count from %s.", self._path, date.isoformat())
        times = values / self._units
        self._notice_steps_back(rows, times)
        return times

    def _count(self, rows: list[Row], people: list[int | str | None]) -> np.ndarray:
        frames = []
        for person in people:
            frames.append(self._counts[person])
            self._counts[person] += 1
        self._notice_steps_back(rows, np.array(frames) / (self._fps or 30))
        return np.array(frames, float)

    def _notice_steps_back(self, rows: list[Row], times: np.ndarray) -> None:
        if self._latest is None:
            return
        back = np.diff(times, prepend=self._latest) < -MAX_GAP
        self._latest = None if back.any() else times[-1]
        if back.any():
            log.warning(
                "%s, line %d: the time steps back, which is read as a restart. If the rows are sorted by "
                "person or label, sort them by time.",
                *(self._path, rows[int(back.argmax())].line),
            )
