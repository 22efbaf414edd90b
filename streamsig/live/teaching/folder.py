"""The data set that takes are added to."""

import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from streamsig.capture.names import clean_label, from_folder_name, to_folder_name
from streamsig.capture.writing import write_recording
from streamsig.errors import StreamsigError
from streamsig.pose.frame import NONE, Frame

MAX_NAME_BYTES = 200


def parse_labels(text: str) -> list[str]:
    """The actions in a comma-separated list. `none` is the rest take, which needs naming only on its own.

    >>> parse_labels("wave, thumbs up,wave,none"), parse_labels("none")
    (['wave', 'thumbs up'], [])
    """
    if not text.replace(",", "").strip():
        raise StreamsigError("Name at least one action, as in --labels wave,clap,bow, or `none`.")
    return [label for label in dict.fromkeys(map(clean_label, text.split(","))) if label != NONE]


class TakeFolder:
    """`<root>/<label>/take_001.csv` and so on, or the same under `<root>/<subject>`.

    All that can go wrong with names and rights is found out at once, before anyone has performed.
    """

    def __init__(self, root: Path, labels: Sequence[str], subject: str | None = None) -> None:
        self._root = root / folder_name(subject) if subject else root
        try:
            self._root.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=self._root).close()
            known = {clean_label(from_folder_name(path.name)): path for path in self._root.iterdir()}
        except OSError as error:
            raise StreamsigError(f"Cannot write takes into {self._root}: {error.strerror}.") from error
        for label in labels:
            # macOS and Windows would put both into one folder.
            if twin := next(
                (name for name in known if name != label and name.lower() == label.lower()), None
            ):
                raise StreamsigError(
                    f"The labels {label!r} and {twin!r} differ only in case. Use one of them."
                )
            if known.setdefault(label, self._root / folder_name(label)).is_file():
                raise StreamsigError(
                    f"{known[label]} is a file, where the takes of {label!r} belong. Move it."
                )
        self._folders = {NONE: self._root / NONE} | known

    def save(self, label: str, frames: Sequence[Frame], replacing: Path | None = None) -> Path:
        """Write a take after those that are there, or in place of one. It is on disk whole, or not at all."""
        folder = self._folders[label]
        try:
            folder.mkdir(exist_ok=True)
            taken = [re.match(r"take_(\d{1,9})", path.name, re.IGNORECASE) for path in folder.iterdir()]
        except OSError as error:
            raise StreamsigError(f"Cannot write takes into {folder}: {error.strerror}.") from error
        number = 1 + max((int(match[1]) for match in taken if match), default=0)
        path = replacing or folder / f"take_{number:03}.csv"
        write_recording(path, frames)
        return path


def folder_name(text: str) -> str:
    if len((name := to_folder_name(text)).encode(errors="replace")) > MAX_NAME_BYTES:
        raise StreamsigError(f"{text[:30]!r}... is too long for a folder's name. Shorten it.")
    return name
