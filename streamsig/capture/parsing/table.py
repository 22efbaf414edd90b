"""Tables as spreadsheets and people save them: any delimiter, decimal commas, a title, empty rows."""

import csv
import logging
import math
import re
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from streamsig.capture.parsing.text import Probe, fault, numbered_lines, open_text, shown
from streamsig.errors import StreamsigError

log = logging.getLogger("streamsig")
TITLE_LINES = 40
"""How far down a header may stand."""
_END = "\uffff"
"""Put after the last line. It ends up in a cell only if a quote is still open."""
_MISSING = {"", "-", "na", "n/a", "#n/a", "null", "none"}
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}([.,'\s])\d{3}(?:\1\d{3})*(?P<fraction>(?!\1)[.,]\d*)?")


class Row(NamedTuple):
    line: int
    cells: list[str]


@lru_cache(maxsize=4096)  # the files of a data set share their header
def squash(name: str) -> str:
    """A column's name without case, spacing and punctuation.

    >>> squash(" Start (s)")
    'starts'
    """
    return re.sub(r"[\W_]", "", name.lower())


@dataclass
class Table:
    path: Path
    delimiter: str
    first: Row
    """The row by which the table was found: its header, if it has one."""
    decimal_mark: str | None = None
    """Known once a number has shown it."""
    start: tuple[int, int] | None = None
    """The byte and the line at which `rows` begins, if those before have been read in another way."""

    def rows(self, *, with_first: bool = False) -> Iterator[Row]:
        """The rows below the first, without empty ones, comments and repeats of the header."""
        offset, skipped = (
            (self.start[0], self.start[1] - 1) if self.start else (0, self.first.line - with_first)
        )
        with open_text(self.path) as file:
            file.seek(offset)
            lines = chain(islice(file, 0 if offset else skipped, None), [_END])
            reader = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True)
            line = skipped + 1
            try:
                for cells in reader:
                    if cells == [_END]:
                        return
                    if cells and cells[-1].endswith(_END):
                        if "\n" in cells[-1].removesuffix(_END).rstrip():
                            raise csv.Error("a quoted cell takes in the rest of the file")
                        cells[-1] = cells[-1].removesuffix(_END)
                    is_comment = cells and cells[0].startswith("# ")
                    if (
                        any(map(str.strip, cells))
                        and not is_comment
                        and (with_first or cells != self.first.cells)
                    ):
                        yield Row(line, cells)
                    line = skipped + reader.line_num + 1
            except csv.Error as error:
                raise fault(self.path, line, str(error), "Look for a quote that is not closed.") from None

    def title_rows(self) -> list[Row]:
        """The lines above the first row."""
        lines = takewhile(lambda numbered: numbered[0] < self.first.line, numbered_lines(self.path))
        return [Row(line, split_line(text, self.delimiter)) for line, text in lines]

    def full_rows(
        self, width: int, may_end_at: Container[int] = (), *, with_first: bool = False
    ) -> Iterator[Row]:
        """Rows of `width` cells. Spreadsheets drop empty cells at the end, so a row may end early."""
        rows = self.rows(with_first=with_first)
        for line, cells in rows:
            problem = f"expected {width} cells, found {len(cells)}"
            if any(map(str.strip, cells[width:])) or any(
                "\n" in cell for cell in cells[-1:] if len(cells) < width
            ):
                raise fault(self.path, line, problem, "Look for a stray delimiter or quote there.")
            if len(cells) < width and len(cells) not in may_end_at:
                if next(rows, None) is not None:
                    raise fault(self.path, line, problem, "Leave an empty cell for each missing value.")
                log.warning("%s, line %d: the last row is cut short, and is left out.", self.path, line)
                return
            yield Row(line, cells + [""] * (width - len(cells)))

    def numbers(self, rows: Sequence[Row], columns: Sequence[int]) -> np.ndarray:
        """(rows, columns) float64, NaN for an empty cell."""
        cells = [row.cells[column] or "nan" for row in rows for column in columns]
        self.learn_decimal_mark(cells)
        text = "\0".join(cells)
        try:
            if self.decimal_mark == "," and "." not in text:
                values = np.array(text.replace(",", ".").split("\0"), float)
            elif self.decimal_mark != "," and "_" not in text:
                values = np.array(cells, float)
            else:
                raise ValueError
            return values.reshape(len(rows), len(columns))
        except ValueError:
            return np.array([[self.number(row, column) for column in columns] for row in rows])

    def learn_decimal_mark(self, cells: Iterable[str]) -> None:
        """`0,5` and `1.234,5` show it; `1,234` does not."""
        if self.decimal_mark is None:
            telling = (
                re.search(r"([.,])\d*([eE][-+]?\d+)?\s*$", cell) for cell in cells if not _is_ambiguous(cell)
            )
            self.decimal_mark = next((found[1] for found in telling if found), None)

    def number(self, row: Row, column: int) -> float:
        text = row.cells[column].strip().removeprefix("'").replace("\N{MINUS SIGN}", "-")
        if text.lower() in _MISSING:
            return math.nan
        grouped = _THOUSANDS.fullmatch(text)
        if grouped and (grouped["fraction"] or not _is_ambiguous(text)):
            text = text.replace(grouped[1], "")
        elif grouped and grouped[1] != (self.decimal_mark or ("," if self.delimiter == ";" else ".")):
            problem = f"{shown(text)} could be a fraction or a number of thousands"
            raise fault(self.path, row.line, problem, "Save the file with one decimal mark and no grouping.")
        try:
            if "_" in text or (grouped and not grouped["fraction"] and row.cells[column].count(".") > 1):
                raise ValueError  # 2.907.105 is what a spreadsheet makes of 2.907105 in the wrong language
            return float(text.replace(",", "."))
        except ValueError:
            problem = f"{shown(row.cells[column])} in column {column + 1} is not a number"
            raise fault(self.path, row.line, problem, "Correct it, or empty the cell.") from None


def split_line(text: str, delimiter: str) -> list[str]:
    """The cells of one line. Quotes that do not enclose whole cells are text.

    >>> split_line('1,"a,b"', ","), split_line('1,"big" wave', ",")
    (['1', 'a,b'], ['1', '"big" wave'])
    """
    try:
        return next(csv.reader([text], delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        return text.rstrip("\r\n").split(delimiter)


def _is_ambiguous(cell: str) -> bool:
    return re.fullmatch(r"[-+]?[1-9]\d{0,2}[.,]\d{3}", cell.strip()) is not None


def find_table(probe: Probe, is_first: Callable[[list[str]], bool]) -> Table | None:
    """The table that starts at the first row which, split by some delimiter, passes `is_first`."""
    for line, text in enumerate(probe.head.split("\n", TITLE_LINES)[:TITLE_LINES], 1):
        for delimiter in sorted(filter(text.__contains__, "\t;,|"), key=text.count, reverse=True):
            try:
                cells = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
            except csv.Error:
                continue
            if is_first(cells):
                return Table(probe.path, delimiter, Row(line, cells))
    return None


def require_table(path: Path, is_first: Callable[[list[str]], bool], problem: str) -> Table:
    """As `find_table`. `problem` follows the path in the error if there is none."""
    if (table := find_table(Probe(path), is_first)) is None:
        raise StreamsigError(f"{path} {problem}")
    return table


def filled(cells: list[str]) -> list[str]:
    """The cells up to the last that holds anything, stripped."""
    last = max((index for index, cell in enumerate(cells) if cell.strip()), default=-1)
    return [cell.strip() for cell in cells[: last + 1]]
