"""Finding MediaPipe's pose and hand models, which its package does not hold."""

import hashlib
import logging
import os
import time
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path
from typing import Literal, NamedTuple
from urllib.request import urlopen

from streamsig.capture.options import ReadOptions
from streamsig.capture.vision.cache import cache_folder
from streamsig.capture.vision.model_wheel import Network, build_from_wheel
from streamsig.errors import StreamsigError
from streamsig.files import atomic_write
from streamsig.progress import displayed

log = logging.getLogger("streamsig")

SILENCE_SECONDS = 5.0
DOWNLOAD_SECONDS = 180.0
MAX_BYTES = 32 << 20
CHUNK = 1 << 16
HOST = "https://storage.googleapis.com/mediapipe-models"


@dataclass(frozen=True)
class ModelFile:
    """One of MediaPipe's landmarker models, and the places that it can be had from."""

    kind: Literal["pose", "hand"]
    url: str
    sha256: str
    networks: tuple[Network, Network]
    """Its detector and its landmark network in MediaPipe's wheel."""

    def find(self, given: Path | None = None) -> Path:
        """The user's file, else the cached one, else Google's, else one built from Google's wheel."""
        if named := given or os.environ.get(self._variable):
            if not Path(named).is_file():
                source = f"--{self.kind}-model" if given else self._variable
                raise StreamsigError(
                    f"{named} is not a file. Correct {source}, or drop it to have a model fetched."
                )
            return Path(named)
        path = cache_folder() / self.url.rpartition("/")[2]
        if not path.is_file():
            try:
                path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            except OSError as error:
                raise StreamsigError(
                    f"Cannot keep the {self.kind} model in {path.parent}: {error.strerror}. "
                    "Set STREAMSIG_CACHE to a folder that you can write to."
                ) from error
            model = self._fetch()
            with atomic_write(path) as file:
                file.write(model)
        return path

    @property
    def _variable(self) -> str:
        return f"STREAMSIG_{self.kind.upper()}_MODEL"

    def _fetch(self) -> bytes:
        if os.environ.get("STREAMSIG_NO_GOOGLE", "") in ("", "0"):
            log.info("Downloading MediaPipe's %s model from Google, once.", self.kind)
            try:
                return _download(self)
            except (OSError, HTTPException) as error:
                log.warning("The download failed: %s.", error)
        log.info("Building the %s model from MediaPipe's wheel (a download of 36 MB), once.", self.kind)
        try:
            return build_from_wheel(self.networks)
        except OSError as error:
            raise StreamsigError(
                f"Cannot get MediaPipe's {self.kind} model: {error}\nDownload {self.url} on any machine, "
                f"and name it with --{self.kind}-model FILE or {self._variable}."
            ) from error


POSE_MODEL = ModelFile(
    "pose",
    f"{HOST}/pose_landmarker/pose_landmarker_full/float16/1/pose_landmarker_full.task",
    "5134a3aad27a58b93da0088d431f366da362b44e3ccfbe3462b3827a839011b1",
    (
        Network("pose_detector", "pose_detection/pose_detection", 127.5, 127.5),
        Network("pose_landmarks_detector", "pose_landmark/pose_landmark_full"),
    ),
)
HAND_MODEL = ModelFile(
    "hand",
    f"{HOST}/hand_landmarker/hand_landmarker/float16/1/hand_landmarker.task",
    "fbc2a30080c3c557093b5ddfc334698132eb341044ccee322ccf8bcf3607cde1",
    (
        Network("hand_detector", "palm_detection/palm_detection_full"),
        Network("hand_landmarks_detector", "hand_landmark/hand_landmark_full"),
    ),
)


class Models(NamedTuple):
    """The files that finding landmarks needs. One that it does not need is None."""

    pose: Path | None
    hand: Path | None


def find_models(options: ReadOptions) -> Models:
    track = options.track or "body"
    return Models(
        POSE_MODEL.find(options.pose_model) if "body" in track else None,
        HAND_MODEL.find(options.hand_model) if "hands" in track else None,
    )


def _download(file: ModelFile) -> bytes:
    model, deadline = bytearray(), time.monotonic() + DOWNLOAD_SECONDS
    with urlopen(file.url, timeout=SILENCE_SECONDS) as response:
        total = -(-response.length // CHUNK) if response.length else None
        for _ in displayed(range(MAX_BYTES // CHUNK), f"{file.kind.title()} model", total):
            goal = len(model) + CHUNK
            while len(model) < goal and (piece := response.read1(goal - len(model))):
                model += piece
                if time.monotonic() > deadline:
                    raise TimeoutError("it is too slow")
            if len(model) < goal:
                break
    if hashlib.sha256(model).hexdigest() != file.sha256:
        raise OSError("the file has the wrong checksum")
    return bytes(model)
