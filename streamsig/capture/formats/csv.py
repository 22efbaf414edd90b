"""Our own format: a header of `time`, `person`, `label` and `<joint>_x`, and a row per person and frame."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from streamsig.capture.names import from_cell
from streamsig.capture.options import ReadOptions
from streamsig.capture.parsing.joint_names import in_numbered_order, is_known, named_layout, words
from streamsig.capture.parsing.packing import with_names
from streamsig.capture.parsing.pose_table import (
    CLOCKS,
    CONFIDENCE,
    Columns,
    find_roles,
    note_unused,
    read_rows,
)
from streamsig.capture.parsing.raw import Format, RawRecording
from streamsig.capture.parsing.table import Table, filled, find_table, require_table, squash
from streamsig.capture.parsing.text import Probe, fault, shown
from streamsig.pose.layouts import Layout, layout_in_usual_order

_JOINT_COLUMN = re.compile(
    r"(.+?)([\s_.:/(\[-]*)"  # the joint, and what sets it off
    rf"({CONFIDENCE}|x|y|z)[)\]]?"
    r"(?:\s*[(\[]\w+[)\]])?",  # a unit
    re.IGNORECASE,
)
_SLEAP = {"track", "frameidx"}


def recognizes(probe: Probe) -> bool:
    return probe.suffix != ".json" and find_table(probe, _is_header) is not None


def read(path: Path, options: ReadOptions) -> Iterator[RawRecording]:
    table = require_table(
        path, _is_header, "has no header such as `time,nose_x,nose_y`. Add one as its first line."
    )
    header, joints = table.first.cells, _joints(table)
    numbered = in_numbered_order(list(joints))
    is_ours = not numbered and _has_our_header(table, joints)
    given = named_layout(path, numbered or list(joints))
    layout = layout_in_usual_order(given.joints)
    by_name = dict(zip(given.joints, numbered or joints, strict=True))
    places = [joints[by_name[joint]] for joint in layout.joints]
    columns = _columns(table, layout, places, is_ours)
    within_joints = {end for axes in places for end in range(min(axes.values()) + 1, max(axes.values()) + 1)}
    body = table.full_rows(len(filled(header)), set(range(len(header))) - within_joints)
    rows = read_rows(table, columns, body, options, is_as_written=True)
    yield RawRecording(
        with_names(path, rows, options, or_as_is=True) if numbered else rows,
        axes="image" if _SLEAP.issubset(map(squash, header)) else None,
        has_open_axes=not is_ours,
        may_be_ours=not numbered and not columns.is_counted,
        is_counted=columns.is_counted,
    )


def _has_our_header(table: Table, joints: dict[str, dict[str, int]]) -> bool:
    """Confidences have our name, and there are either times or no columns but ours."""
    header = table.first.cells
    roles = find_roles(table, header, is_ours=True)
    has_others = len(roles) + sum(map(len, joints.values())) < len(filled(header))
    return (any(role in CLOCKS for role in roles) or not has_others) and all(
        squash(header[axes["c"]]).endswith("confidence") for axes in joints.values() if "c" in axes
    )


def _joint_columns(header: list[str]) -> Iterator[tuple[str, str, int]]:
    """(joint, axis or "c", column)."""
    for column, cell in enumerate(header):
        if len(cell) < 200 and not cell[-1:].isdigit() and (named := _joint_and_axis(cell)):
            yield *named, column


@lru_cache(maxsize=4096)  # the files of a data set share their header
def _joint_and_axis(cell: str) -> tuple[str, str] | None:
    """Only a name in our exact form keeps its spelling."""
    if not (match := _JOINT_COLUMN.fullmatch(from_cell(cell.strip()))):
        return None
    joint, gap, axis = match.groups()
    joint = joint + gap[:-1] if gap.endswith("_") and axis.islower() else "_".join(words(joint))
    return joint, axis.lower() if axis.lower() in "xyz" else "c"


def _is_header(cells: list[str]) -> bool:
    axes = {(squash(joint), axis) for joint, axis, _ in _joint_columns(cells)}
    return any(axis == "x" and (joint, "y") in axes for joint, axis in axes)


def _columns(table: Table, layout: Layout, places: list[dict[str, int]], is_ours: bool) -> Columns:
    roles = find_roles(table, table.first.cells, is_ours=is_ours)
    note_unused(table, [*roles.values(), *(column for axes in places for column in axes.values())])
    points = [axes[axis] for axes in places for axis in "xyz" if axis in axes]
    return Columns(
        layout, points, {joint: axes["c"] for joint, axes in enumerate(places) if "c" in axes}, roles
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
        if axis not in axes or _is_letter(header[axes[axis]]):
            axes[axis] = column
    pairs = [axes for axes in found.values() if "x" in axes and "y" in axes]
    wanted = "xyz" if 2 * sum("z" in axes for axes in pairs) >= len(pairs) else "xy"
    lettered = [axes for axes in pairs if "c" in axes and _is_letter(header[axes["c"]])]
    if 2 * len(lettered) < len(pairs):  # a few such columns hold something else, such as a velocity
        for axes in lettered:
            del axes["c"]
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


def _is_letter(confidence_column: str) -> bool:
    """`nose_v` or `nose_c`, which give way to a confidence that is spelled out."""
    return confidence_column.strip()[-1:].lower() in "vc"


FORMAT = Format("csv", recognizes, read, leaves_open=("fps", "axes"))
