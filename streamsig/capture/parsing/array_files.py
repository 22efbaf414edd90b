"""Reading NumPy's files piece by piece, and without running code from them."""

import math
import zipfile
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np

from streamsig.capture.parsing.text import reading
from streamsig.errors import StreamsigError

MAX_LOADED = 4 * 2**30
"""Bytes of an array that has to be in memory at once."""


@contextmanager
def decoding(path: Path, kind: str) -> Iterator[None]:
    """Libraries for binary formats raise errors of every class on a damaged file."""
    try:
        with reading(path):
            yield
    except StreamsigError:
        raise
    except Exception as error:
        reason = ascii(str(error)[:200])[1:-1] or type(error).__name__
        raise StreamsigError(f"{path} is not a sound {kind} file ({reason}). Export it again.") from error


@dataclass(frozen=True)
class StoredArray:
    """An array in a `.npy` file, or a member of a `.npz`."""

    path: Path
    member: str | None
    shape: tuple[int, ...]
    by_columns: bool
    dtype: np.dtype
    offset: int
    """Where the values begin, after the header."""

    def load(self) -> np.ndarray:
        with self._values() as file:
            return self._read(file, self.shape)

    def blocks(self, size: int) -> Generator[np.ndarray, None, None]:
        """`size` rows at a time."""
        starts = range(0, self.shape[0], size)
        if self.by_columns:  # a row is scattered over the whole file
            whole = self.load()
            yield from (whole[start : start + size] for start in starts)
            return
        with self._values() as file:
            for start in starts:
                yield self._read(file, (min(size, self.shape[0] - start), *self.shape[1:]))

    @contextmanager
    def _values(self) -> Iterator[IO[bytes]]:
        if self.dtype.kind not in "biufSU":
            raise StreamsigError(
                f"{self.path} holds Python objects, which are never loaded because they can run code. "
                "Save arrays of numbers or text."
            )
        with _opened(self.path, self.member) as file:
            file.seek(self.offset)
            yield file

    def _read(self, file: IO[bytes], shape: tuple[int, ...]) -> np.ndarray:
        if (size := math.prod(shape) * self.dtype.itemsize) > MAX_LOADED:
            raise StreamsigError(f"{self.path} has an array of over {MAX_LOADED >> 30} GB. Split it.")
        return np.frombuffer(file.read(size), self.dtype).reshape(
            shape, order="F" if self.by_columns else "C"
        )


def stored_arrays(path: Path) -> dict[str, StoredArray]:
    """The arrays of a `.npz` by name, or that of a `.npy` as `points`."""
    members: dict[str, str | None] = {"points": None}
    with decoding(path, "NumPy"):
        if path.suffix.lower() != ".npy":
            with zipfile.ZipFile(path) as archive:
                members = {name[:-4]: name for name in archive.namelist() if name.endswith(".npy")}
    arrays = {}
    for name, member in members.items():
        with _opened(path, member) as file:
            arrays[name] = StoredArray(path, member, *_header(file), file.tell())
    return arrays


@contextmanager
def _opened(path: Path, member: str | None) -> Iterator[IO[bytes]]:
    with decoding(path, "NumPy"):
        if member is None:
            with path.open("rb") as file:
                yield file
        else:
            with zipfile.ZipFile(path) as archive, archive.open(member) as unpacked:
                yield unpacked


def _header(file: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype]:
    if np.lib.format.read_magic(file) == (1, 0):
        return np.lib.format.read_array_header_1_0(file)
    return np.lib.format.read_array_header_2_0(file)
