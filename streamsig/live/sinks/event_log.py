"""Events in a file: JSON Lines, or CSV if its name ends in .csv."""

import csv
import io
import json
import os
from collections.abc import Sequence
from pathlib import Path

from streamsig.capture.names import to_cell
from streamsig.errors import StreamsigError
from streamsig.live.sinks.background import BackgroundSink
from streamsig.live.updates import Update
from streamsig.recognition.messages import Event

FIRST_COLUMNS = (
    *("type", "stream", "person", "partner", "label", "confidence"),
    *("time", "start", "end", "reason", "id", "run", "seq"),
)
"""Every CSV of events begins with these. One that exists keeps the columns that it has."""
COLUMNS = (*FIRST_COLUMNS, "count", "range", "part")


class EventLogSink(BackgroundSink[Event]):
    """Adds to what earlier runs wrote, a whole line at a time."""

    def __init__(self, path: str | Path) -> None:
        path = Path(path)
        self._as_csv = path.suffix.lower() == ".csv"
        self._columns: Sequence[str] = COLUMNS
        try:
            lead_in = self._lead_in(path)
            self._file = path.open("a", encoding="utf-8", newline="")
        except OSError as error:
            raise StreamsigError(f"Cannot write {path}: {error.strerror}.") from error
        self._file.write(lead_in)
        super().__init__(str(path))

    def select(self, update: Update) -> None:
        for event in update.events:
            self.put(event, vital=True)

    def write(self, event: Event) -> None:
        message = event.message()
        self._file.write(
            _row([message.get(key) for key in self._columns]) if self._as_csv else json.dumps(message) + "\n"
        )
        self._file.flush()

    def finish(self) -> None:
        self._file.close()

    def _lead_in(self, path: Path) -> str:
        """What must come before the first event: a header, or the end of a line that a crash cut short."""
        if not path.is_file() or not path.stat().st_size:
            return _row(list(COLUMNS)) if self._as_csv else ""
        with path.open("rb") as file:
            opening = (",".join(FIRST_COLUMNS) if self._as_csv else '{"v"').encode()
            if file.read(len(opening)) != opening:
                raise StreamsigError(f"{path} holds something other than events. Give --events a new file.")
            self._columns = (opening + file.readline(1000)).decode(errors="replace").strip().split(",")
            file.seek(-1, os.SEEK_END)
            return "" if file.read() == b"\n" else "\n"


def _row(cells: list[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(to_cell(cell) if isinstance(cell, str) else cell for cell in cells)
    return line.getvalue()
