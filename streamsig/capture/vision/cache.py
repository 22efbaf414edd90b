"""Where MediaPipe's models and the landmarks of videos are kept between runs."""

import hashlib
import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """`STREAMSIG_CACHE`, or the system's place for a user's caches. It may not exist yet."""
    return Path(
        os.environ.get("STREAMSIG_CACHE") or platformdirs.user_cache_dir("streamsig", appauthor=False)
    )


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
