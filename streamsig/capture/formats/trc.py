"""TRC marker files, as OpenSim, OpenCap and Pose2Sim write them: frame, time, then x, y, z of each marker."""

import logging
from collections.abc import Iterator
from itertools import dropwhile
from pathlib import Path

from streamsig.capture.options import ReadOptions
from streamsig.capture.parsing.clocks import TimeColumn
from streamsig.capture.parsing.markers import marker_set
from streamsig.capture.parsing.raw import Format, RawRecording, Rows
from streamsig.capture.parsing.table import Table, filled, require_table, squash
from streamsig.capture.parsing.text import Probe, batches

log = logging.getLogger("streamsig")


def recognizes(probe: Probe) -> bool:
    return probe.suffix == ".trc"


def read(path: Path, options: ReadOptions) -> Iterator[RawRecording]:
    table = require_table(
        path,
        lambda cells: list(map(squash, cells[:2])) == ["frame", "time"],
        "has no line `Frame#`, `Time` and the markers' names. Export it again.",
    )
    yield RawRecording(_rows(table))


def _rows(table: Table) -> Iterator[Rows]:
    names = [name for name in filled(table.first.cells)[2:] if name]
    markers, clock, width, done = marker_set(table.path, names), TimeColumn(table, 1), 2 + 3 * len(names), 0
    body = dropwhile(
        lambda row: not row.cells[0].strip()[:1].isdigit(), table.full_rows(width, range(2, width, 3))
    )
    for rows in batches(body):
        yield markers.rows(clock.read(rows), table.numbers(rows, range(2, width)).reshape(len(rows), -1, 3))
        done += len(rows)
    title = [filled(row.cells) for row in table.title_rows()]
    settings = dict(zip(map(squash, title[-2]), title[-1], strict=False)) if len(title) > 1 else {}
    if (declared := settings.get("numframes", str(done))) != str(done):
        log.warning("%s declares %.12s frames and holds %d. Was it cut short?", table.path, declared, done)


FORMAT = Format("trc", recognizes, read, leaves_open=("axes",))
