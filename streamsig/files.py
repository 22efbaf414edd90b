"""Writing a file so that a crash or a full disk leaves the earlier one intact."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from streamsig.errors import StreamsigError


@contextmanager
def atomic_write(path: Path, *, text: bool = False) -> Iterator[IO[Any]]:
    """Yield a hidden file beside `path` that takes its place once it is whole and on disk."""
    partial = path.with_name(f".{os.urandom(6).hex()}.partial")
    try:
        with partial.open("x", encoding="utf-8", newline="") if text else partial.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise StreamsigError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        if partial.exists():
            partial.unlink()
