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
from streamsig.live.sinks.background import BackgroundSink
from streamsig.live.updates import Update
from streamsig.pose.frame import Frame
from streamsig.pose.layouts import Layout

MAX_STEM_BYTES = 200


@dataclass
class _Recording:
    """One stream's recording. Its file is open only while the stream is there."""

    path: Path | None = None
    skeleton: tuple[Layout, int] | None = None
    time: float | None = None
    waiting: deque[Frame] = field(default_factory=lambda: deque(maxlen=3))
    """A file opens with a person. Of the empty frames before, a clock would remember only two."""


class RecorderSink(BackgroundSink[Update]):
    """A file for each stream, and a new one if its skeleton changes. It never overwrites."""

    def __init__(self, folder: str | Path) -> None:
        folder = Path(folder)
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise StreamsigError(f"--record cannot make the folder {folder}: {error.strerror}.") from error
        if not os.access(folder, os.W_OK):
            raise StreamsigError(f"Cannot write in {folder}. Give --record another folder.")
        self._folder = folder
        self._recordings: dict[str, _Recording] = {}
        self._open: dict[str, tuple[IO[str], RecordingWriter]] = {}
        super().__init__(str(folder))

    def select(self, update: Update) -> None:
        if update.frame or update.gone:
            self.put(Update(update.stream, update.poses, gone=update.gone), vital=update.gone)

    def write(self, update: Update) -> None:
        recording = self._recordings.setdefault(update.stream, _Recording())
        # A frame that repeats a time was not used, and would read back as more people.
        if update.frame is not None and update.frame.time != recording.time:
            self._write(update.stream, recording, update.frame)
        if update.gone:
            self._close(update.stream)
            if recording.path is None:
                del self._recordings[update.stream]

    def finish(self) -> None:
        for stream in list(self._open):
            self._close(stream)

    def _write(self, stream: str, recording: _Recording, frame: Frame) -> None:
        recording.time = frame.time
        recording.waiting.append(frame)
        if len(frame.points):
            if recording.path is None or recording.skeleton != (frame.layout, frame.points.shape[2]):
                self._close(stream)
                recording.skeleton = (frame.layout, frame.points.shape[2])
                recording.path = self._new_path(stream)
            if stream not in self._open:
                opened = recording.path.open("a", encoding="utf-8", newline="")
                # A sender may add confidence at any time, so its columns are always there.
                self._open[stream] = (
                    opened,
                    RecordingWriter(opened, header=not opened.tell(), confidence=True),
                )
        if stream in self._open:
            file, writer = self._open[stream]
            while recording.waiting:
                writer.write(recording.waiting.popleft())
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
