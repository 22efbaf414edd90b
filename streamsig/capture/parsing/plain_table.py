"""Reading a long table with Arrow, for as long as it holds nothing but numbers and simple text.

At the first chunk that holds anything else, `Table.rows` takes over. So all rules for odd files, and all
messages about them, are there.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from streamsig.capture.parsing.table import Table, filled, split_line
from streamsig.capture.parsing.text import BLOCK, HEAD, reading

LEAST_BYTES = 1 << 18
"""A shorter file is read in less time than Arrow takes to import."""
CHUNK_LINES, MOST_BYTES = 3 * BLOCK, 1 << 26
LAST_LINES = 8
"""At least these are left to `Table.rows`: a row of totals or one that is cut short would be among them."""


class PlainRows(NamedTuple):
    lines: range
    numbers: np.ndarray
    """(rows, columns) float64, NaN for an empty cell."""
    texts: list[list[str]]
    """The cells of each column of text."""


def plain_rows(table: Table, numbers: Sequence[int], texts: Sequence[int]) -> Iterator[PlainRows]:
    """These columns, in the blocks that `batches` makes. It moves `table.start` past what it has read.

    The first of `numbers` holds the times.
    """
    line, parse = table.first.line + 1, None
    for chunk, count, end in _chunks(table):
        if (mark := table.decimal_mark or _decimal_mark(table, chunk, numbers)) is None:
            return
        parse = parse or _parser(table, mark, numbers, texts)
        if (parsed := parse(chunk)) is None or len(parsed[0]) != count:
            return
        table.decimal_mark, lines = mark, range(line, line + count)
        for rows in (slice(first, first + BLOCK) for first in range(0, count, BLOCK)):
            yield PlainRows(lines[rows], parsed[0][rows], [column[rows] for column in parsed[1]])
        table.start = end, (line := lines.stop)


def _chunks(table: Table) -> Iterator[tuple[bytes, int, int]]:
    """Whole blocks of the lines below the header, with their number and the byte at which they end."""
    with reading(table.path), table.path.open("rb") as file:
        head = b"".join(file.readline(HEAD) for _ in range(table.first.line))
        offset, size = len(head), LEAST_BYTES
        is_whole = head.count(b"\n") == len(head.splitlines()) == table.first.line
        while is_whole and table.path.stat().st_size >= LEAST_BYTES and size <= MOST_BYTES:
            file.seek(offset)
            data = file.read(size)
            ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
            count = min((len(ends) - LAST_LINES) // BLOCK * BLOCK, CHUNK_LINES)
            if count < CHUNK_LINES and len(data) == size:
                size += size // 4
            elif count > 0:
                length = int(ends[count - 1]) + 1
                yield data[:length], count, (offset := offset + length)
            else:
                return


def _parser(
    table: Table, decimal_mark: str, numbers: Sequence[int], texts: Sequence[int]
) -> Callable[[bytes], tuple[np.ndarray, list[list[str]]] | None]:
    """It gives None wherever `Table.full_rows` and `Table.numbers` might read a chunk differently."""
    import pyarrow
    from pyarrow import csv

    names, width = list(map(str, range(len(table.first.cells)))), len(filled(table.first.cells))
    others = sorted(set(range(len(names))) - set(numbers))
    types = dict.fromkeys(names, pyarrow.dictionary(pyarrow.int32(), pyarrow.string()))
    types |= {names[column]: pyarrow.float64() for column in numbers}
    options = (
        csv.ReadOptions(use_threads=False, block_size=MOST_BYTES, column_names=names),
        csv.ParseOptions(delimiter=table.delimiter),
        csv.ConvertOptions(column_types=types, null_values=["", "NA"], decimal_point=decimal_mark),
    )

    def parse(chunk: bytes) -> tuple[np.ndarray, list[list[str]]] | None:
        try:
            [batch] = csv.read_csv(pyarrow.py_buffer(chunk), *options).to_batches()
        except ValueError:
            return None
        words = {column: batch[column].dictionary.to_pylist() for column in others}
        values = np.asarray(batch.select(numbers).to_tensor(null_to_nan=True))
        if (
            not (abs(values[:, 0]) < 1e19).all()
            or (b'"' in chunk and chunk.count(b'"') % 2)
            or any('"' in word or "# " in word for each in words.values() for word in each)
            or any(word.strip() for column in range(width, len(names)) for word in words[column])
        ):
            return None
        return values, [np.array(words[it], object)[batch[it].indices.to_numpy()].tolist() for it in texts]

    return parse


def _decimal_mark(table: Table, chunk: bytes, numbers: Sequence[int]) -> str | None:
    rows = (
        split_line(line.decode(errors="replace"), table.delimiter)
        for line in chunk.split(b"\n", BLOCK)[:BLOCK]
    )
    trial = replace(table)
    trial.learn_decimal_mark(row[column] for row in rows for column in numbers if column < len(row))
    return trial.decimal_mark
