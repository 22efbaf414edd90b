"""Our own format: a header of `time`, `person`, `label` and `<joint>_x`, and a row per person and frame."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import dropwhile
from pathlib import Path

import numpy as np

from streamsig.capture.names import clean_label, from_cell
from streamsig.capture.options import ReadOptions
from streamsig.capture.parsing.clocks import TimeColumn, units_a_second
from streamsig.capture.parsing.joint_names import is_known, named_layout, words
from streamsig.capture.parsing.table import Row, Table, filled, find_table, squash
from streamsig.capture.parsing.take import Format, Rows, Take, frame_rate
from streamsig.capture.parsing.text import Probe, batches, fault, shown
from streamsig.errors import StreamsigError
from streamsig.pose.clock import MAX_GAP
from streamsig.pose.layouts import Layout, layout_in_usual_order

log = logging.getLogger("streamsig")
# Each role's spellings, squashed, best first.
_ROLES = {
    "time": (
        "time",
        "times",
        "timesec",
        "timeseconds",
        "seconds",
        "timestamp",
        "timestamps",
        "datetime",
        "t",
    ),
    "milliseconds": ("timems", "timestampms", "timemilliseconds"),
    "frame": ("frame", "frameid", "framenumber", "frameindex"),
    "person": ("person", "personid", "trackid", "trackingid", "bodyid"),
    "label": ("label", "labels"),
}
_JOINT_COLUMN = re.compile(
    r"(.+?)([\s_.:/(\[-]*)"  # the joint, and what sets it off
    r"(x|y|z|confidence|conf|score|visibility|likelihood)[)\]]?"
    r"(?:\s*[(\[]\w+[)\]])?",  # a unit
    re.IGNORECASE,
)


@dataclass(frozen=True)
class _Columns:
    layout: Layout
    points: list[int]
    """Joint by joint, axis by axis."""
    confidence: dict[int, int]
    """The column of each joint that has one."""
    roles: dict[str, int]
    may_end_at: set[int]
    """The lengths of rows that cut through no joint."""


def recognizes(probe: Probe) -> bool:
    return probe.suffix != ".json" and find_table(probe, _is_header) is not None


def read(path: Path, options: ReadOptions) -> Iterator[Take]:
    if (table := find_table(Probe(path), _is_header)) is None:
        raise StreamsigError(f"{path} has no header such as `time,nose_x,nose_y`. Add one as its first line.")
    yield Take(_rows(table, _columns(table), options))


def _joint_columns(header: list[str]) -> Iterator[tuple[str, str, int]]:
    """(joint, axis or "c", column). Only a name in our exact form keeps its spelling."""
    for column, cell in enumerate(header):
        if (
            len(cell) < 200
            and not cell[-1:].isdigit()
            and (match := _JOINT_COLUMN.fullmatch(from_cell(cell.strip())))
        ):
            joint, gap, axis = match.groups()
            joint = joint + gap[:-1] if gap.endswith("_") and axis.islower() else "_".join(words(joint))
            yield joint, axis.lower() if len(axis) == 1 else "c", column


def _is_header(cells: list[str]) -> bool:
    axes = {(squash(joint), axis) for joint, axis, _ in _joint_columns(cells)}
    return any(axis == "x" and (joint, "y") in axes for joint, axis in axes)


def _columns(table: Table) -> _Columns:
    line, header = table.first
    keys = [squash(cell) for cell in header]
    roles = {}
    for role, spellings in _ROLES.items():
        if key := next((key for key in spellings if key in keys), None):
            if keys.count(key) > 1:
                raise fault(table.path, line, f"there are two columns `{key}`", "Delete or rename one.")
            roles[role] = keys.index(key)

    joints = _joints(table)
    given = named_layout(table.path, list(joints))
    layout = layout_in_usual_order(given.joints)
    by_name = dict(zip(given.joints, joints.values(), strict=True))
    places = [by_name[joint] for joint in layout.joints]
    used = {*roles.values(), *(column for axes in places for column in axes.values())}
    if unused := [cell.strip() for column, cell in enumerate(header) if column not in used and cell.strip()]:
        log.info("%s: not reading the columns %s.", table.path, shown(", ".join(unused)))
    within_joints = {end for axes in places for end in range(min(axes.values()) + 1, max(axes.values()) + 1)}
    return _Columns(
        layout,
        [axes[axis] for axes in places for axis in "xyz" if axis in axes],
        {joint: axes["c"] for joint, axes in enumerate(places) if "c" in axes},
        roles,
        set(range(len(header))) - within_joints,
    )


def _joints(table: Table) -> dict[str, dict[str, int]]:
    """Each joint's columns by axis. Other columns that happen to end in x, y or z are left alone."""
    line, header = table.first
    found: dict[str, dict[str, int]] = defaultdict(dict)
    spelling: dict[str, str] = {}
    for joint, axis, column in _joint_columns(header):
        axes = found[spelling.setdefault(joint.lower() if not is_known(joint) else squash(joint), joint)]
        if axis in axes and axis != "c":
            raise fault(table.path, line, f"{shown(header[column])} is there twice", "Delete or rename one.")
        axes.setdefault(axis, column)
    pairs = [axes for axes in found.values() if "x" in axes and "y" in axes]
    wanted = "xyz" if 2 * sum("z" in axes for axes in pairs) >= len(pairs) else "xy"
    joints = {}
    for joint, axes in found.items():
        if not (lacking := [axis for axis in wanted if axis not in axes]):
            joints[joint] = {axis: column for axis, column in axes.items() if axis in wanted + "c"}
        elif is_known(joint) and set(axes) != {"c"}:
            raise fault(
                table.path,
                line,
                f"there is no column {shown(f'{joint}_{lacking[0]}')}",
                "Add it, even if empty.",
            )
    return joints


def _rows(table: Table, columns: _Columns, options: ReadOptions) -> Iterator[Rows]:
    layout, roles = columns.layout, columns.roles
    clock = _Clock(table, roles, options)
    body = table.full_rows(len(filled(table.first.cells)), columns.may_end_at)
    for rows in batches(dropwhile(_gives_units, body)):
        points = table.numbers(rows, columns.points).reshape(len(rows), len(layout), -1)
        confidence = ids = labels = None
        if columns.confidence:
            confidence = np.full(points.shape[:2], np.nan)
            confidence[:, list(columns.confidence)] = table.numbers(rows, list(columns.confidence.values()))
        if "person" in roles:
            ids = [_person(row.cells[roles["person"]]) for row in rows]
        if "label" in roles:
            labels = [clean_label(from_cell(row.cells[roles["label"]].strip())) for row in rows]
        yield Rows(layout, clock.read(rows, points, ids), points, confidence, ids, labels)


def _gives_units(row: Row) -> bool:
    return not any(re.search(r"\d|^\s*nan\s*$", cell, re.IGNORECASE) for cell in row.cells)


def _person(cell: str) -> int | str | None:
    text = from_cell(cell.strip())
    if whole := re.fullmatch(r"(0|-?[1-9][0-9]{0,30})([.,]0*)?", text):
        return int(whole[1])
    return text or None


class _Clock:
    """Seconds from the column of times or of frame numbers, or else from counting each person's rows."""

    def __init__(self, table: Table, roles: dict[str, int], options: ReadOptions) -> None:
        self._path, self._fps = table.path, options.fps
        role = next((role for role in ("time", "milliseconds", "frame") if role in roles), None)
        self._column = None if role is None else TimeColumn(table, roles[role])
        self._units = (
            None if role == "time" else 1e3 if role == "milliseconds" else frame_rate(table.path, options)
        )
        self._counts: Counter[int | str | None] = Counter()
        self._latest: float | None = -np.inf

    def read(self, rows: list[Row], points: np.ndarray, ids: list[int | str | None] | None) -> np.ndarray:
        people = ids or [None] * len(rows)
        values = self._count(people) if self._column is None else self._column.read(rows)
        if self._units is None:
            seen = np.flatnonzero(~np.isnan(points).all(axis=(1, 2))).tolist()
            own = [row for row in seen if people[row] == people[seen[0]]]
            sample = values[own] if len(own) > 4 else values
            if len(own) <= 4 or (people[own[0]] is None and 0 < np.diff(sample).max() < 1):
                sample = sample[np.r_[True, np.diff(sample) != 0]]  # several people may share a time
            self._units = units_a_second(self._path, sample, self._fps)
            if self._column is not None and (date := self._column.first_date):
                log.info("%s: times count from %s.", self._path, date.isoformat())
        times = values / self._units
        self._notice_steps_back(rows, times)
        return times

    def _count(self, people: list[int | str | None]) -> np.ndarray:
        frames = []
        for person in people:
            frames.append(self._counts[person])
            self._counts[person] += 1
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


FORMAT = Format("csv", recognizes, read, leaves_open=("fps", "axes"))
