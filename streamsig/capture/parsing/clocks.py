"""Reading a column of times, and noticing when it is not in seconds."""

import logging
import math
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from streamsig.capture.parsing.raw import UnsettledError
from streamsig.capture.parsing.table import Row, Table
from streamsig.capture.parsing.text import fault, shown
from streamsig.errors import StreamsigError

log = logging.getLogger("streamsig")
MAX_FPS = 1500
MIN_MILLISECONDS = 4.0
"""A smaller step of whole numbers is a count of frames."""
_UNITS = {"milliseconds": 1e3, "microseconds": 1e6, "ticks of 100 ns": 1e7, "nanoseconds": 1e9}
_CLOCK_FACE = re.compile(r"(?:(\d{1,6}):)?(\d{1,6}):([0-5]\d(?:[.,]\d+)?)")


class TimeColumn:
    """Numbers, `h:mm:ss.fff`, or ISO dates, which count from the first."""

    def __init__(self, table: Table, column: int) -> None:
        self._table, self._column = table, column
        self.first_date: datetime | None = None

    def read(self, rows: Sequence[Row]) -> np.ndarray:
        if ":" in "".join([row.cells[self._column] for row in rows]):
            times = np.array([self._spelled_out(row) for row in rows])
        else:
            times = self._table.numbers(rows, [self._column])[:, 0]
        if not (sound := np.abs(times) < 1e19).all():
            raise fault(self._table.path, rows[int(sound.argmin())].line, "the time is missing")
        return times

    def _spelled_out(self, row: Row) -> float:
        text = row.cells[self._column].strip()
        if ":" not in text:
            return self._table.number(row, self._column)
        if face := _CLOCK_FACE.fullmatch(text):
            return 3600 * int(face[1] or 0) + 60 * int(face[2]) + float(face[3].replace(",", "."))
        try:
            date = datetime.fromisoformat(text)
        except ValueError:
            way_out = "Give seconds, or ISO dates such as 2025-03-01T12:00:00.033."
            raise fault(self._table.path, row.line, f"{shown(text)} is not a time", way_out) from None
        date = date if date.tzinfo else date.replace(tzinfo=UTC)
        self.first_date = self.first_date or date
        return (date - self.first_date).total_seconds()


def seconds(table: Table, rows: Sequence[Row], column: int) -> list[float]:
    """A column of times within a recording."""
    clock = TimeColumn(table, column)
    times = clock.read(rows).tolist() if rows else []
    if clock.first_date:
        raise fault(table.path, rows[0].line, "these are dates", "Give seconds since the recording's start.")
    return times


def units_a_second(path: Path, times: np.ndarray, fps: float | None, usual: float = 1.0) -> float:
    """Judge a clock by the first times of one person. `usual` is what its format has."""
    steps = np.diff(times)
    if len(steps) > 8 and np.mean(steps < 0) > 0.25:
        raise StreamsigError(f"{path}: the times do not rise. Sort the rows by time, oldest first.")
    if len(steps) > 8 and np.mean(steps == 0) > 0.8:
        raise StreamsigError(
            f"{path}: many frames have the same time. Export the times with their fractions of a second, "
            "or delete that column and give --fps."
        )
    if not (steps > 0).any():
        return usual
    step = float(np.quantile(steps[steps > 0], 0.4, method="lower"))
    if usual > 1 and 5 <= usual / step <= 100:
        return usual
    if step < 1 / MAX_FPS and len(steps) > 8:
        raise StreamsigError(f"{path}: frames are {step:.3g} apart, which cannot be seconds. Give seconds.")
    if step < 1 or (step < MIN_MILLISECONDS and not step.is_integer()):
        return 1.0
    if step < MIN_MILLISECONDS or (fps and step.is_integer() and step * fps < 400):
        if fps is None:
            raise UnsettledError(
                f"{path}: the times rise by {step:g}, like frame numbers. Give their rate with --fps "
                "(1 if they are seconds, 1000 if milliseconds)."
            )
        return fps
    name, units = min(_UNITS.items(), key=lambda unit: abs(math.log(unit[1] / step / (fps or 30))))
    log.warning(
        "%s: the times rise by %g, so they are read as %s: %.3g fps. If that is wrong, give --fps.",
        *(path, step, name, units / step),
    )
    return units
