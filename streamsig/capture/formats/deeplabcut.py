"""DeepLabCut's CSV: header rows `scorer`, `individuals` if there are several, `bodyparts` and `coords`."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from streamsig.capture.options import ReadOptions
from streamsig.capture.parsing.clocks import TimeColumn
from streamsig.capture.parsing.joint_names import named_layout
from streamsig.capture.parsing.raw import Format, RawRecording, Rows, frame_rate
from streamsig.capture.parsing.table import Table, filled, find_table, require_table, squash
from streamsig.capture.parsing.text import Probe, batches, fault, shown

log = logging.getLogger("streamsig")
Animals = dict[str, dict[str, dict[str, int]]]
"""The column for each individual, body part and coordinate."""


def recognizes(probe: Probe) -> bool:
    return find_table(probe, _is_header) is not None


def read(path: Path, options: ReadOptions) -> Iterator[RawRecording]:
    table = require_table(path, _is_header, "has no header row `bodyparts`. Check --format.")
    yield RawRecording(_rows(table, frame_rate(path, options)))


def _is_header(cells: list[str]) -> bool:
    return _index_column(cells) is not None


def _index_column(cells: list[str]) -> int | None:
    """The column with the names of the header rows, and below them the frame numbers."""
    return next(
        (column for column, cell in enumerate(cells) if squash(cell) in ("individuals", "bodyparts")), None
    )


def _animals(table: Table, header: dict[str, list[str]]) -> Animals:
    parts, coords = header.get("bodyparts", []), header.get("coords", [])
    owners = header.get("individuals", [""] * len(parts))
    if not 2 < len(coords) <= min(len(parts), len(owners)):
        problem = "the header needs rows `bodyparts` and `coords` of one length"
        raise fault(table.path, table.first.line, problem, "Export it again.")
    animals: Animals = defaultdict(lambda: defaultdict(dict))
    for column, coordinate in enumerate(map(squash, coords)):
        if coordinate in ("x", "y", "z", "likelihood"):
            axes = animals[owners[column]][parts[column]]
            if axes.setdefault(coordinate, column) != column:
                raise fault(
                    table.path, table.first.line, f"{shown(parts[column])} is there twice", "Rename one."
                )
    if len(animals) > 1 and (fixed := animals.pop("single", None)):
        log.info("%s: leaving out %s, which belong to no individual.", table.path, shown(", ".join(fixed)))
    return animals


def _rows(table: Table, fps: float) -> Iterator[Rows]:
    index = _index_column(table.first.cells) or 0
    top = islice(table.rows(with_first=True), 3 if squash(table.first.cells[index]) == "individuals" else 2)
    header = {squash(cells[index]): filled(cells) for _, cells in top if index < len(cells)}
    animals = _animals(table, header)
    parts = list(dict.fromkeys(part for animal in animals.values() for part in animal))
    layout = named_layout(table.path, parts)
    given = {axis for animal in animals.values() for axes in animal.values() for axis in axes}
    dims = 3 if "z" in given else 2
    wanted = [*"xyz"[:dims], *{"likelihood"} & given]
    try:
        columns = [animal[part][axis] for animal in animals.values() for part in parts for axis in wanted]
    except KeyError as error:
        raise fault(
            table.path, table.first.line, f"a body part lacks its {error}", "Export it again."
        ) from None

    clock, width = TimeColumn(table, index), len(header["coords"])
    body = table.full_rows(width, range(1, width, len(wanted)), with_first=True)
    for rows in batches(islice(body, len(header), None)):
        values = table.numbers(rows, columns).reshape(-1, len(parts), len(wanted))
        times = np.repeat(clock.read(rows) / fps, len(animals))
        confidence = values[..., dims] if len(wanted) > dims else None
        yield Rows(layout, times, values[..., :dims], confidence, [name or 0 for name in animals] * len(rows))


FORMAT = Format("deeplabcut", recognizes, read, axes="image", leaves_open=("fps",))
