"""Labels in a file beside a recording: `start,end,label` CSV, and the files of Audacity, BORIS and ELAN."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import astuple, replace
from itertools import compress
from pathlib import Path

from streamsig.capture.formats import recognize_format
from streamsig.capture.label_names import LABEL_SUFFIXES, named_like, recording_stem, with_own_name
from streamsig.capture.label_people import names_people
from streamsig.capture.names import clean_label, from_cell, to_cell, to_person_id
from streamsig.capture.parsing import boris, elan
from streamsig.capture.parsing.clocks import seconds
from streamsig.capture.parsing.table import Row, Table, filled, find_table, split_line, squash
from streamsig.capture.parsing.text import Probe, fault, numbered_lines, shown
from streamsig.errors import StreamsigError
from streamsig.files import atomic_write
from streamsig.pose.frame import NONE
from streamsig.pose.parts import part_named
from streamsig.pose.recording import Span

AROUND_INSTANT = 0.2
"""Seconds on either side of a label that marks an instant."""
_SECONDS = "(time)?(s|sec|seconds)?"
_COLUMNS = {
    "start": f"(start|begin|onset){_SECONDS}",
    "end": f"(end|stop|offset){_SECONDS}",
    "label": "label|behaviou?r|action",
    "person": "person",
    "person_id": "personid|trackid",
    "person_number": "personnumber",
    "time": "times?",
    **boris.COLUMNS,
}
_OTHER_LABEL = re.compile(
    "(label|gesture|activity|exercise|movement|sign|pose|class|event|annotation)(s|name)?"
)
_NOT_A_LABEL = re.compile(r"|\d+|index|id|unnamed\d+|(note|comment|remark)s?|duration\w*|confidence|score")
_TIME = re.compile(r"-?\d[\d:]*([.,]\d*)?([eE][-+]?\d+)?")
_NOT_A_BOUND = re.compile("duration|length|frame|(start|begin|onset|end|stop|offset|time)(ms|milli)")


def label_path(recording: Path, suffix: str = ".csv") -> Path:
    """Where labels for a recording are written."""
    return with_own_name(recording).with_name(f"{recording_stem(recording)}.labels{suffix}")


def label_files(recording: Path) -> list[Path]:
    """The label files that belong to a recording."""
    return [file for file in named_like(recording) if is_label_file(file)]


def is_label_file(path: Path) -> bool:
    if path.suffix.lower() not in LABEL_SUFFIXES:
        return False
    if path.suffix.lower() == ".eaf" or path.stem.lower().endswith((".labels", ".label")):
        return True
    if (table := find_table(Probe(path), _is_first_row)) is None:
        return False
    # A recording's row can look like a label without a header: a time, a label, and nobody in view.
    return _is_header(table.first.cells) or recognize_format(path) is None


def labels_beside(recording: Path) -> tuple[Span, ...] | None:
    files = label_files(recording)
    versions = [read_labels(file, recording_stem(recording)) for file in files]
    if not all(same_labels(versions[0], other) for other in versions[1:]):
        raise StreamsigError(f"{' and '.join(map(str, files))} give {recording} different labels. Keep one.")
    return versions[0] if versions else None


def same_labels(a: Iterable[Span], b: Iterable[Span]) -> bool:
    first, second = (
        {(f"{span.start:.6f}", f"{span.end:.6f}", span.label) for span in spans} for spans in (a, b)
    )
    return first == second


def read_labels(path: Path, recording: str = "") -> tuple[Span, ...]:
    """`recording` is the name by which to choose among the videos of a BORIS export or an ELAN file."""
    if path.suffix.lower() == ".eaf":
        spans = [
            _span(start, end, clean_label(text))
            for start, end, text in elan.read_annotations(path, recording)
        ]
    else:
        spans = list(_table_spans(path, recording))
    distinct = {astuple(span): span for span in spans if span.label != NONE}
    return tuple(sorted(distinct.values(), key=lambda span: (span.start, span.end, span.label)))


def _table_spans(path: Path, recording: str) -> Iterator[Span]:
    if (table := find_table(Probe(path), _is_first_row)) is None:
        for line, _ in numbered_lines(path):
            raise fault(
                path, line, "these are not labels", "Start the file with the header `start,end,label`."
            )
        return
    if _is_header(table.first.cells):
        columns = _columns(table.first.cells)
        columns["label"] = columns["label"] if "label" in columns else _label_column(table, columns)
        if "part" in (keys := list(map(squash, table.first.cells))):
            columns["part"] = keys.index("part")
        rows = list(table.full_rows(width := len(filled(table.first.cells)), range(2, width)))
    else:
        _require_only_a_title_above(table)
        columns = {"start": 0, "end": 1, "label": 2}
        rows = [Row(line, [*cells, "", ""]) for line, cells in _rows_without_header(table)]
    if swallowing := next((row for row in rows if "\n" in row.cells[columns["label"]].strip()), None):
        raise fault(path, swallowing.line, "a label takes in the next line", "Close or delete its quote.")
    rows = [row for row in rows if not _marks_nothing(row, columns)]
    table.learn_decimal_mark(
        [row.cells[columns[key]] for row in rows for key in ("start", "end") if key in columns]
    )
    for observation in boris.own_observations(table, rows, columns, recording):
        spans = (_intervals if "end" in columns else _paired)(table, observation, columns)
        yield from boris.on_video_clock(table, observation, columns, list(spans), recording)


def _rows_without_header(table: Table) -> Iterator[Row]:
    """Audacity quotes nothing, and puts a label's frequencies on a line that starts with a backslash."""
    if table.delimiter != "\t":
        return table.rows(with_first=True)
    lines = (numbered for numbered in numbered_lines(table.path) if numbered[0] >= table.first.line)
    return (Row(line, split_line(text, "\t")) for line, text in lines if not text.startswith(("\\", "# ")))


def _columns(header: list[str]) -> dict[str, int]:
    keys = list(enumerate(map(squash, header)))[::-1]
    return {
        role: column for role, name in _COLUMNS.items() for column, key in keys if re.fullmatch(name, key)
    }


def _label_column(table: Table, columns: dict[str, int]) -> int:
    """Where no column is called `label`: the one that is called something like it, or the only one left."""
    keys = {
        column: squash(cell)
        for column, cell in enumerate(table.first.cells)
        if column not in columns.values()
    }
    others = [column for column, key in keys.items() if key]
    likely = [column for column in others if _OTHER_LABEL.fullmatch(keys[column])]
    candidates = likely or [column for column in others if not _NOT_A_LABEL.fullmatch(keys[column])] or others
    if len(candidates) != 1:
        problem = "cannot tell which column holds the labels"
        raise fault(table.path, table.first.line, problem, "Name it `label`.")
    return candidates[0]


def _is_header(cells: list[str]) -> bool:
    roles = set(_columns(cells)) if len(cells) < 200 else set()
    if "label" in roles:
        return {"start", "end"} <= roles or {"time", "status"} <= roles
    return {"start", "end"} <= roles and not any(
        squash(cell).endswith("x") for cell in cells if cell != "index"
    )


def _is_first_row(cells: list[str]) -> bool:
    given = filled(cells)
    return (len(given) == 3 and any(_TIME.fullmatch(cell) for cell in given[:2])) or _is_header(cells)


def _require_only_a_title_above(table: Table) -> None:
    """Without our header, the columns are taken to be start, end and label. No line may say otherwise."""
    for line, row in table.title_rows():
        cells = [cell.strip('" ') for cell in filled(row)]
        if len(cells) < 3:
            continue
        if all(map(_TIME.fullmatch, cells[:2])) or any(_NOT_A_BOUND.search(squash(c)) for c in cells[:2]):
            way_out = "Start the file with the header `start,end,label`, and give both times in seconds."
            raise fault(
                table.path, line, f"{shown(table.delimiter.join(cells))} is not start, end and label", way_out
            )


def _marks_nothing(row: Row, columns: dict[str, int]) -> bool:
    """A row that lacks a time has its label where the end belongs, and must not pass as unlabelled."""
    end = row.cells[columns["end"]] if "end" in columns else ""
    return _label(row, columns) == NONE and not end.strip()[:1].isalpha()


def _label(row: Row, columns: dict[str, int]) -> str:
    return clean_label(from_cell(row.cells[columns["label"]].strip()))


def _span(start: float, end: float, label: str) -> Span:
    margin = AROUND_INSTANT if start == end else 0.0
    return Span(start - margin, end + margin, label)


def _intervals(table: Table, rows: list[Row], columns: dict[str, int]) -> Iterator[Span]:
    starts, ends = (seconds(table, rows, columns[role]) for role in ("start", "end"))
    for row, start, end in zip(rows, starts, ends, strict=True):
        if end < start:
            raise fault(table.path, row.line, f"the label ends at {end:g}, before its start at {start:g}")
        part = part_named(row.cells[columns["part"]]) if "part" in columns else None
        yield _of_person(replace(_span(start, end, _label(row, columns)), part=part), table, row, columns)


def _of_person(span: Span, table: Table, row: Row, columns: dict[str, int]) -> Span:
    """A value under `person` may be an id or our number. Only the recording can tell, so it fills both."""
    role = next((role for role in ("person_id", "person_number", "person") if role in columns), None)
    if role is None or (value := to_person_id(row.cells[columns[role]])) is None:
        return span
    if role == "person_number" and isinstance(value, str):
        raise fault(
            table.path, row.line, f"{shown(value)} is not a number", "For ids, name the column `person_id`."
        )
    return replace(
        span,
        person=value if isinstance(value, int) and role != "person_id" else None,
        person_id=None if role == "person_number" else value,
    )


def _paired(table: Table, rows: list[Row], columns: dict[str, int]) -> Iterator[Span]:
    """BORIS's tabular export has a row for each START, STOP or POINT."""
    begun: dict[tuple[str, str], tuple[float, int]] = {}
    events = zip(seconds(table, rows, columns["time"]), rows, strict=True)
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


def write_labels(path: Path, spans: Iterable[Span]) -> None:
    """Audacity's form for a `.txt`, else CSV, whose header says if people go by ids or by our numbers."""
    spans, audacity = sorted(spans, key=lambda span: span.start), path.suffix.lower() == ".txt"
    by_id = any(span.person_id is not None for span in spans) and all(span.person is None for span in spans)
    kept = [True] * 3 + ([] if audacity else [names_people(spans), any(span.part for span in spans)])
    with atomic_write(path, text=True) as file:
        writer = csv.writer(file, delimiter="\t" if audacity else ",", lineterminator="\n")
        if not audacity:
            writer.writerow(
                compress(["start", "end", "label", "person_id" if by_id else "person_number", "part"], kept)
            )
        for span in spans:
            person = span.person_id if by_id else span.person
            who = to_cell(person) if isinstance(person, str) else person
            cells = [f"{span.start:.6f}", f"{span.end:.6f}", to_cell(span.label), who, span.part]
            writer.writerow(compress(cells, kept))
