"""Reading text files, and plain tables of numbers as programs write them."""

import re
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import IO, TypeVar

import numpy as np

from streamsig.errors import StreamsigError

Item = TypeVar("Item")
BLOCK = 256
"""Frames read at a time: enough to vectorise, few enough for the first to come at once."""
HEAD = 120_000
TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".json")
_SEPARATORS = str.maketrans(',;"', "   ")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn the failures of reading `path` into messages."""
    try:
        yield
    except UnicodeDecodeError:
        raise StreamsigError(
            f'{path} is not UTF-8 text. Save it as UTF-8 ("CSV UTF-8" in a spreadsheet).'
        ) from None
    except OSError as error:
        raise StreamsigError(f"Cannot read {error.filename or path}: {error.strerror or error}.") from error


@contextmanager
def open_text(path: Path) -> Iterator[IO[str]]:
    with reading(path), path.open(encoding="utf-8-sig", newline="") as file:
        yield file


def fault(
    path: Path, line: int, problem: str, way_out: str = "Correct or delete that line."
) -> StreamsigError:
    return StreamsigError(f"{path}, line {line}: {problem}. {way_out}")


def shown(text: str) -> str:
    """A piece of a file, short and harmless enough for a message."""
    return repr(text if len(text) <= 40 else text[:40] + "...")


def batches(items: Iterable[Item], size: int = BLOCK) -> Iterator[list[Item]]:
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that hold anything, counted from 1."""
    with open_text(path) as file:
        for number, line in enumerate(file, 1):
            if line.strip(' \t\r\n,;"'):
                yield number, line


def number_table(path: Path, lines: list[tuple[int, str]], width: int) -> np.ndarray:
    """(lines, width) from numbers that are set apart by spaces, commas or semicolons."""
    texts = "".join([line for _, line in lines]).translate(_SEPARATORS).splitlines()
    try:
        table = np.loadtxt(texts, comments=None, ndmin=2)
        if table.shape == (len(lines), width):
            return table
    except ValueError:
        pass
    return np.array([numbers_in(path, number, line, width) for number, line in lines])


def numbers_in(path: Path, number: int, line: str, width: int) -> list[float]:
    words = line.translate(_SEPARATORS).split()
    if len(words) != width:
        raise fault(path, number, f"expected {width} numbers with decimal points, found {len(words)} values")
    values = []
    for word in words:
        try:
            values.append(float(word))
        except ValueError:
            raise fault(path, number, f"{shown(word)} is not a number") from None
    return values


def number_blocks(
    path: Path, width: int, *, lines_a_frame: int = 1, skip: int = 0, timed: bool = False
) -> Generator[tuple[np.ndarray, np.ndarray], None, None]:
    """Frame indices and their numbers, (frames, lines_a_frame * width). If `timed`, the first is a time."""
    done = 0
    for lines in batches(islice(numbered_lines(path), skip, None), BLOCK * lines_a_frame):
        table = number_table(path, lines, width)
        if len(lines) % lines_a_frame:
            problem = f"the file ends within a frame of {lines_a_frame} lines"
            raise fault(path, lines[-1][0], problem, "Copy it again, or delete that frame.")
        if timed and not (sound := np.abs(table[:, 0]) < 1e19).all():
            raise fault(path, lines[int(sound.argmin())][0], "the time is not a number")
        table = table.reshape(-1, lines_a_frame * width)
        yield np.arange(done, done + len(table)), table
        done += len(table)


@dataclass(frozen=True)
class Probe:
    """A look at the start of a file, from which formats tell whether it is theirs."""

    path: Path

    @cached_property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @cached_property
    def head(self) -> str:
        if self.path.is_dir():
            return ""
        with reading(self.path), self.path.open(encoding="utf-8-sig", errors="replace") as file:
            return file.read(HEAD)

    @cached_property
    def first_line(self) -> str:
        return self.head.lstrip().partition("\n")[0]

    def starts_with_numbers(self, count: int, first: str = r"\d+") -> bool:
        """Whether the first line is `count` numbers, the first of which matches the pattern `first`."""
        words = self.first_line.translate(_SEPARATORS).split()
        return (
            len(words) == count
            and re.fullmatch(first, words[0]) is not None
            and all(re.fullmatch(r"[-+.\deE]+|(?i:nan)", word) for word in words)
        )
