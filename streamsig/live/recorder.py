"""Keeping the poses that a run used, so that `streamsig detect` finds the same events in them."""

import os
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import IO

from streamsig.capture.names import to_folder_name
from streamsig.capture.writing import RecordingWriter
from streamsig.errors import StreamsigError
from streamsig.live.updates import Update
from streamsig.pose.frame import Frame
from streamsig.pose.layouts import Layout

MAX_STEM_BYTES = 200


def poses_used(update: Update) -> Update:
    """Without the picture or the rows that were not used, and with our person numbers as ids."""
    if (frame := update.frame) is None:
        return update
    people = {row: person for row, person in enumerate(update.persons) if person is not None}
    rows, ids = list(people), tuple(people.values())
    confidence = None if frame.confidence is None else frame.confidence[rows]
    return Update(update.stream, Frame(frame.time, frame.layout, frame.points[rows], confidence, ids))


@dataclass
class _Tape:
    """One stream's recording. Its file is open only while the stream is there."""

    path: Path | None = None
    skeleton: tuple[Layout, int] | None = None
    time: float | None = None
    waiting: deque[Frame] = field(default_factory=lambda: deque(maxlen=3))
    """A file opens with a person. Of the empty frames before, a clock would remember only two."""


class Recorder:
    """A file for each stream, and a new one if its skeleton changes. It never overwrites."""

    def __init__(self, folder: Path) -> None:
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise StreamsigError(f"--record cannot make the folder {folder}: {error.strerror}.") from error
        if not os.access(folder, os.W_OK):
            raise StreamsigError(f"Cannot write in {folder}. Give --record another folder.")
        self._folder = folder
        self._tapes: dict[str, _Tape] = {}
        self._open: dict[str, tuple[IO[str], RecordingWriter]] = {}

    def write(self, update: Update) -> None:
        """Take an update from `poses_used`."""
        tape = self._tapes.setdefault(update.stream, _Tape())
        # A frame that repeats a time was not used, and would read back as more people.
        if update.frame is not None and update.frame.time != tape.time:
            self._write(update.stream, tape, update.frame)
        if update.gone:
            self._close(update.stream)
            if tape.path is None:
                del self._tapes[update.stream]

    def close(self) -> None:
        for stream in list(self._open):
            self._close(stream)

    def _write(self, stream: str, tape: _Tape, frame: Frame) -> None:
        tape.time = frame.time
        tape.waiting.append(frame)
        if len(frame.points):
            if tape.path is None or tape.skeleton != (frame.layout, frame.points.shape[2]):
                self._close(stream)
                tape.skeleton, tape.path = (frame.layout, frame.points.shape[2]), self._new_path(stream)
            if stream not in self._open:
                opened = tape.path.open("a", encoding="utf-8", newline="")
                # A sender may add confidence at any time, so its columns are always there.
                self._open[stream] = (
                    opened,
                    RecordingWriter(opened, header=not opened.tell(), confidence=True),
                )
        if stream in self._open:
            file, writer = self._open[stream]
            while tape.waiting:
                writer.write(tape.waiting.popleft())
            file.flush()

    def _new_path(self, stream: str) -> Path:
        stem = to_folder_name(stream).encode()[:MAX_STEM_BYTES].decode(errors="ignore")
        names = (f"{stem}.csv" if number == 1 else f"{stem}-{number}.csv" for number in count(1))
        while True:
            with suppress(FileExistsError):
                (path := self._folder / next(names)).touch(exist_ok=False)
                return path

    def _close(self, stream: str) -> None:
        if stream in self._open:
            self._open.pop(stream)[0].close()
