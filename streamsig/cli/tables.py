"""Tables on a terminal."""

from collections.abc import Container, Iterable, Sequence

import click
from rich.cells import cell_len

from streamsig.capture.names import printable


def print_table(
    header: Sequence[str], rows: Iterable[Iterable[object]], best: Container[tuple[int, int]] = ()
) -> None:
    """Names on the left and figures on the right. The cells at the (row, column)s in `best` stand out."""
    lines = [[printable(str(cell)) for cell in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for row, cells in enumerate(lines, -1):
        padded = []
        for column, (cell, width) in enumerate(zip(cells, widths, strict=True)):
            gap = " " * (width - cell_len(cell))
            cell = click.style(cell, "cyan" if (row, column) in best else None, bold=row < 0)
            padded.append(gap + cell if column else cell + gap)
        click.echo("  " + "  ".join(padded))
