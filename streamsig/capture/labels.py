"""Labels in a file beside a recording: `start,end,label` CSV, and the exports of Audacity and BORIS."""

import csv
import os
import re
from collections.abc import Iterable, Iterator
from itertools import takewhile
from pathlib import Path, PureWindowsPath
from typing import IO, Protocol

from streamsig.capture.formats import recognize_format
from streamsig.capture.names import clean_label, from_cell, to_cell
from streamsig.capture.parsing.clocks import TimeColumn
from streamsig.capture.parsing.table import Row, Table, filled, find_table, squash
from streamsig.capture.parsing.text import Probe, fault, numbered_lines, shown
from streamsig.errors import StreamsigError
from streamsig.files import atomic_write
from streamsig.pose.frame import NONE
from streamsig.pose.recording import Span

AROUND_INSTANT = 0.2
"""Seconds on either side of a label that marks an instant."""
_SUFFIXES = (".csv", ".txt", ".tsv")
_MARKS = (".labels", "_labels", "-labels", ".events")
_SECONDS = "(time)?(s|sec|seconds)?"
_COLUMNS = {
    "start": f"(start|begin|onset){_SECONDS}",
    "end": f"(end|stop|offset){_SECONDS}",
    "label": "label|behaviou?r|action",
    "person": "person",
    "time": "times?",
    "status": "status|behaviou?rtype",
    "observation": "observationid",
    "media": "mediafile(name|path)?",
    "subject": "subject",
}
_TIME = re.compile(r"-?\d[\d:]*([.,]\d*)?([eE][-+]?\d+)?")
_NOT_A_BOUND = re.compile("duration|length|frame|(start|begin|onset|end|stop|offset|time)(ms|milli)")


def label_path(recording: Path, suffix: str = ".csv") -> Path:
    """Where labels for a recording are looked for first."""
    recording = _named(recording)
    return recording.with_name(f"{_stem(recording)}.labels{suffix}")


def _named(path: Path) -> Path:
    return path.resolve() if path.name in ("", "..") else path


def _stem(recording: Path) -> str:
    return recording.name if recording.is_dir() else recording.stem


def label_files(recording: Path) -> list[Path]:
    """The label files that belong to a recording."""
    recording = _named(recording)
    stems = dict.fromkeys([_stem(recording), recording.name])
    names = [f"{stem}{mark}{suffix}" for stem in stems for mark in (*_MARKS, "") for suffix in _SUFFIXES]
    folder = f"{recording.parent}/"  # paths as text: this runs for every file of a data set
    files = [
        recording.parent / name
        for name in names
        if name != recording.name and os.access(folder + name, os.F_OK)
    ]
    return [file for file in files if is_label_file(file)]


def is_label_file(path: Path) -> bool:
    if path.suffix.lower() not in _SUFFIXES:
        return False
    if path.stem.endswith(".labels"):
        return True
    if (table := find_table(Probe(path), _is_first_row)) is None:
        return False
    # A recording's row can look like a label without a header: a time, a label, and nobody in view.
    return _is_header(table.first.cells) or recognize_format(path) is None


def labels_beside(recording: Path) -> tuple[Span, ...] | None:
    files = label_files(recording)
    versions = [read_labels(file, _stem(recording)) for file in files]
    if not all(same_labels(versions[0], other) for other in versions[1:]):
        raise StreamsigError(f"{' and '.join(map(str, files))} give {recording} different labels. Keep one.")
    return versions[0] if versions else None


def same_labels(a: Iterable[Span], b: Iterable[Span]) -> bool:
    first, second = (
        {(f"{span.start:.6f}", f"{span.end:.6f}", span.label) for span in spans} for spans in (a, b)
    )
    return first == second


def read_labels(path: Path, recording: str = "") -> tuple[Span, ...]:
    """`recording` is the name by which to choose among the observations of a BORIS export."""
    if (table := find_table(Probe(path), _is_first_row)) is None:
        for line, _ in numbered_lines(path):
            raise fault(
                path, line, "these are not labels", "Start the file with the header `start,end,label`."
            )
        return ()
    columns = _columns(table.first.cells)
    if _is_header(table.first.cells):
        rows = list(table.full_rows(width := len(filled(table.first.cells)), range(2, width)))
    else:
        _require_only_a_title_above(table)
        columns = {"start": 0, "end": 1, "label": 2}
        # Audacity puts a label's frequencies on a line that starts with a backslash.
        rows = [
            Row(line, [*cells, "", ""]) for line, cells in table.rows(with_first=True) if cells[0] != "\\"
        ]
    rows = _own_rows(table, [row for row in rows if not _marks_nothing(row, columns)], columns, recording)
    table.learn_decimal_mark(
        [row.cells[columns[key]] for row in rows for key in ("start", "end") if key in columns]
    )
    spans = _intervals(table, rows, columns) if "end" in columns else _paired(table, rows, columns)
    return tuple(sorted(set(spans), key=lambda span: (span.start, span.end, span.label)))


def _columns(header: list[str]) -> dict[str, int]:
    keys = list(enumerate(map(squash, header)))[::-1]
    return {
        role: column for role, name in _COLUMNS.items() for column, key in keys if re.fullmatch(name, key)
    }


def _is_header(cells: list[str]) -> bool:
    roles = set(_columns(cells)) if len(cells) < 200 else set()
    return "label" in roles and ({"start", "end"} <= roles or {"time", "status"} <= roles)


def _is_first_row(cells: list[str]) -> bool:
    given = filled(cells)
    return (len(given) == 3 and any(_TIME.fullmatch(cell) for cell in given[:2])) or _is_header(cells)


def _require_only_a_title_above(table: Table) -> None:
    """Without our header, the columns are taken to be start, end and label. No line may say otherwise."""
    for line, text in takewhile(lambda numbered: numbered[0] < table.first.line, numbered_lines(table.path)):
        cells = [cell.strip('" ') for cell in filled(text.split(table.delimiter))]
        if len(cells) < 3:
            continue
        if all(map(_TIME.fullmatch, cells[:2])) or any(_NOT_A_BOUND.search(squash(c)) for c in cells[:2]):
            way_out = "Start the file with the header `start,end,label`, and give both times in seconds."
            raise fault(table.path, line, f"{shown(text.strip())} is not start, end and label", way_out)


def _marks_nothing(row: Row, columns: dict[str, int]) -> bool:
    """A row that lacks a time has its label where the end belongs, and must not pass as unlabelled."""
    end = row.cells[columns["end"]] if "end" in columns else ""
    return _label(row, columns) == NONE and not end.strip()[:1].isalpha()


def _own_rows(table: Table, rows: list[Row], columns: dict[str, int], recording: str) -> list[Row]:
    if (
        "observation" not in columns
        or len({clean_label(row.cells[columns["observation"]]) for row in rows}) < 2
    ):
        return rows
    naming = [columns[role] for role in ("observation", "media") if role in columns]
    own = [
        row
        for row in rows
        if any(recording in (row.cells[c].strip(), PureWindowsPath(row.cells[c]).stem) for c in naming)
    ]
    if not own:
        raise StreamsigError(
            f"{table.path} holds several observations, and none is called {shown(recording)}. "
            "Export only that one."
        )
    return own


def _label(row: Row, columns: dict[str, int]) -> str:
    return clean_label(from_cell(row.cells[columns["label"]].strip()))


def _span(start: float, end: float, label: str, person: int | None = None) -> Span:
    margin = AROUND_INSTANT if start == end else 0.0
    return Span(start - margin, end + margin, label, person)


def _seconds(table: Table, rows: list[Row], column: int) -> list[float]:
    clock = TimeColumn(table, column)
    times = clock.read(rows).tolist() if rows else []
    if clock.first_date:
        raise fault(table.path, rows[0].line, "these are dates", "Give seconds since the recording's start.")
    return times


def _intervals(table: Table, rows: list[Row], columns: dict[str, int]) -> Iterator[Span]:
    starts, ends = (_seconds(table, rows, columns[role]) for role in ("start", "end"))
    for row, start, end in zip(rows, starts, ends, strict=True):
        if end < start:
            raise fault(table.path, row.line, f"the label ends at {end:g}, before its start at {start:g}")
        cell = row.cells[columns["person"]].strip() if "person" in columns else ""
        person = re.fullmatch("([0-9]{1,3})([.,]0*)?", cell)  # pandas writes 1.0 in a column with gaps
        yield _span(start, end, _label(row, columns), int(person[1]) if person else None)


def _paired(table: Table, rows: list[Row], columns: dict[str, int]) -> Iterator[Span]:
    """BORIS's tabular export has a row for each START, STOP or POINT."""
    begun: dict[tuple[str, str], tuple[float, int]] = {}
    events = zip(_seconds(table, rows, columns["time"]), rows, strict=True)
    for time, row in sorted(
        events, key=lambda event: (event[0], squash(event[1].cells[columns["status"]]) != "stop")
    ):
        label, status = _label(row, columns), squash(row.cells[columns["status"]])
        key = (row.cells[columns["subject"]].strip() if "subject" in columns else "", label)
        if status == "point":
            yield _span(time, time, label)
        elif status == "start" and key not in begun:
            begun[key] = time, row.line
        elif status == "stop" and key in begun:
            yield _span(begun.pop(key)[0], time, label)
        else:
            raise fault(table.path, row.line, f"{shown(label)} needs a POINT, or a START and then a STOP")
    for (_, label), (_, line) in begun.items():
        raise fault(table.path, line, f"{shown(label)} starts and never stops", "Add its STOP.")


class Labelled(Protocol):
    """A span, or the `end` message of an event."""

    @property
    def start(self) -> float: ...
    @property
    def end(self) -> float | None: ...
    @property
    def label(self) -> str: ...
    @property
    def person(self) -> int | None: ...


def write_labels(path: Path, events: Iterable[Labelled]) -> None:
    """Audacity's form for a `.txt`, else CSV, which has a column `person` if there are several."""
    with atomic_write(path, text=True) as file:
        print_labels(file, events, audacity=path.suffix.lower() == ".txt")


def print_labels(file: IO[str], events: Iterable[Labelled], *, audacity: bool = False) -> None:
    rows = sorted(events, key=lambda event: event.start)
    width = 4 if any(event.person for event in rows) and not audacity else 3
    writer = csv.writer(file, delimiter="\t" if audacity else ",", lineterminator="\n")
    if not audacity:
        writer.writerow(["start", "end", "label", "person"][:width])
    for event in rows:
        writer.writerow(
            [f"{event.start:.6f}", f"{event.end:.6f}", to_cell(event.label), event.person][:width]
        )
