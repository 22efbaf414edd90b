"""Loading NumPy's files without running code from them."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from streamsig.capture.parsing.text import reading
from streamsig.errors import StreamsigError

MAX_UNPACKED = 16 * 2**30
"""Bytes in a `.npz` file, which has to be unpacked in memory."""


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


def array_names(path: Path) -> set[str]:
    with decoding(path, "NumPy"), zipfile.ZipFile(path) as archive:
        return {name.removesuffix(".npy") for name in archive.namelist()}


def load_arrays(path: Path) -> dict[str, np.ndarray]:
    """The arrays of a `.npz` by name, or that of a `.npy`, mapped from the disk, as `points`."""
    with decoding(path, "NumPy"):
        if not zipfile.is_zipfile(path):
            return {"points": np.lib.format.open_memmap(path, mode="r")}
        with np.load(path, allow_pickle=False) as archive:
            if sum(member.file_size for member in archive.zip.infolist()) > MAX_UNPACKED:
                raise StreamsigError(f"{path} unpacks to over {MAX_UNPACKED >> 30} GB. Split it.")
            return {name: np.asarray(archive[name]) for name in archive.files}
