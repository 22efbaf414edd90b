"""A folder for Numba's compiled kernels, where it can write in neither of its own."""

import os
import sys
from contextlib import suppress
from pathlib import Path


def provide_kernel_cache() -> None:
    """Without a folder to cache in, importing any kernel fails. Call it before that."""
    if os.environ.get("NUMBA_CACHE_DIR") or _is_writable(Path(__file__).parent / "__pycache__"):
        return
    import platformdirs

    if _is_writable(Path(platformdirs.user_cache_dir("numba", appauthor=False))):
        return
    os.environ["NUMBA_CACHE_DIR"] = _temporary_folder()
    if numba := sys.modules.get("numba"):
        numba.core.config.reload_config()


def _is_writable(folder: Path) -> bool:
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder.is_dir() and os.access(folder, os.W_OK)


def _temporary_folder() -> str:
    """A new one each time: Numba unpickles what it finds, so others must not be able to prepare it."""
    import atexit
    import logging
    import shutil
    import tempfile

    logging.getLogger("streamsig").warning(
        "Neither the installation nor the home folder can be written to, so each run compiles anew. "
        "Set NUMBA_CACHE_DIR to a folder that can."
    )
    folder = tempfile.mkdtemp(prefix="streamsig-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder
