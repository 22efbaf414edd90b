"""Finding MediaPipe's pose model, which its package does not hold."""

import hashlib
import logging
import os
import time
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from streamsig.capture.vision.cache import cache_folder
from streamsig.capture.vision.pose_model_wheel import build_from_wheel
from streamsig.errors import StreamsigError
from streamsig.files import atomic_write
from streamsig.progress import displayed

log = logging.getLogger("streamsig")

URL = (
    "https://storage.googleapis.com/mediapipe-models/pose_landmarker/"
    "pose_landmarker_full/float16/1/pose_landmarker_full.task"
)
SHA256 = "5134a3aad27a58b93da0088d431f366da362b44e3ccfbe3462b3827a839011b1"
SILENCE_SECONDS = 5.0
DOWNLOAD_SECONDS = 180.0
MAX_BYTES = 32 << 20
CHUNK = 1 << 16


def find_pose_model(given: Path | None = None) -> Path:
    """The user's file, else the cached one, else Google's, else one built from Google's wheel."""
    if named := given or os.environ.get("STREAMSIG_POSE_MODEL"):
        if not Path(named).is_file():
            source = "--pose-model" if given else "STREAMSIG_POSE_MODEL"
            raise StreamsigError(
                f"{named} is not a file. Correct {source}, or drop it to have a model fetched."
            )
        return Path(named)
    path = cache_folder() / "pose_landmarker_full.task"
    if not path.is_file():
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise StreamsigError(
                f"Cannot keep the pose model in {path.parent}: {error.strerror}. "
                "Set STREAMSIG_CACHE to a folder that you can write to."
            ) from error
        model = _fetch()
        with atomic_write(path) as file:
            file.write(model)
    return path


def _fetch() -> bytes:
    if os.environ.get("STREAMSIG_NO_GOOGLE", "") in ("", "0"):
        log.info("Downloading MediaPipe's pose model from Google, once.")
        try:
            return _download()
        except (OSError, HTTPException) as error:
            log.warning("The download failed: %s.", error)
    log.info("Building the pose model from MediaPipe's wheel (a download of 36 MB), once.")
    try:
        return build_from_wheel()
    except OSError as error:
        raise StreamsigError(
            f"Cannot get MediaPipe's pose model: {error}\n"
            f"Download {URL} on any machine, and name it with --pose-model FILE or STREAMSIG_POSE_MODEL."
        ) from error


def _download() -> bytes:
    model, deadline = bytearray(), time.monotonic() + DOWNLOAD_SECONDS
    with urlopen(URL, timeout=SILENCE_SECONDS) as response:
        total = -(-response.length // CHUNK) if response.length else None
        for _ in displayed(range(MAX_BYTES // CHUNK), "Pose model", total):
            goal = len(model) + CHUNK
            while len(model) < goal and (piece := response.read1(goal - len(model))):
                model += piece
                if time.monotonic() > deadline:
                    raise TimeoutError("it is too slow")
            if len(model) < goal:
                break
    if hashlib.sha256(model).hexdigest() != SHA256:
        raise OSError("the file has the wrong checksum")
    return bytes(model)
