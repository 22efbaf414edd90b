"""Writing frames as our CSV, with every digit."""

import csv
from array import array
from collections.abc import Iterable
from pathlib import Path
from typing import IO

import msgspec
import numpy as np

from streamsig.capture.names import to_cell
from streamsig.errors import StreamsigError
from streamsig.files import atomic_write
from streamsig.pose.frame import MIN_CONFIDENCE, Frame


class RecordingWriter:
    """Writes one stream, a frame at a time. The first frame with a person in it decides the columns.

    `confidence` asks for those columns even if that frame has none; `header=False` continues a file.
    """

    def __init__(
        self, file: IO[str], *, header: bool = True, confidence: bool = False, delimiter: str = ","
    ) -> None:
        self._writer = csv.writer(file, delimiter=delimiter, lineterminator="\n")
        self._needs_header, self._has_confidence = header, confidence
        self._first: Frame | None = None
        self._empty_times = array("d")

    def write(self, frame: Frame) -> None:
        if not len(frame.points):
            if self._first is None:
                self._empty_times.append(frame.time)
            else:
                self._write_nobody(frame.time)
            return
        first = self._first or self._begin(frame)
        if (frame.layout, frame.points.shape[2]) != (first.layout, first.points.shape[2]):
            raise StreamsigError(f"The skeleton changes at {frame.time:g} s, and a file holds only one.")
        values = frame.points
        if self._has_confidence:
            confidence = np.full(values.shape[:2], np.nan) if frame.confidence is None else frame.confidence
            values = np.dstack([values, confidence])
        elif frame.confidence is not None:  # without the columns, a doubtful joint must not read as sure
            values = np.where(frame.confidence[..., None] < MIN_CONFIDENCE, np.nan, values)
        for row, numbers in enumerate(values.reshape(len(values), -1).tolist()):
            person = "" if frame.ids is None else frame.ids[row]
            cells = [float(frame.time), to_cell(person) if isinstance(person, str) else person]
            if first.labels is not None:
                cells.append("" if frame.labels is None else to_cell(frame.labels[row]))
            # JSON has the shortest digits that read back exactly, as `repr` has, in a tenth of the time.
            self._writer.writerow(
                cells + msgspec.json.encode(numbers).decode()[1:-1].replace("null", "").split(",")
            )

    def _begin(self, frame: Frame) -> Frame:
        self._first = frame
        self._has_confidence |= frame.confidence is not None
        axes = [*"xyz"[: frame.points.shape[2]], *["confidence"] * self._has_confidence]
        header = ["time", "person", *["label"] * (frame.labels is not None)]
        header += [to_cell(f"{joint}_{axis}") for joint in frame.layout.joints for axis in axes]
        self._padding = [""] * (len(header) - 1)
        if self._needs_header:
            self._writer.writerow(header)
        for time in self._empty_times:
            self._write_nobody(time)
        del self._empty_times[:]
        return frame

    def _write_nobody(self, time: float) -> None:
        self._writer.writerow([float(time), *self._padding])

    @property
    def has_begun(self) -> bool:
        """Whether anybody has been seen. Until then nothing is written."""
        return self._first is not None


def write_recording(path: str | Path, frames: Iterable[Frame]) -> None:
    """Write a whole file, or none. A `.tsv` gets tabs."""
    with atomic_write(path := Path(path), text=True) as file:
        writer = RecordingWriter(file, delimiter="\t" if path.suffix.lower() == ".tsv" else ",")
        for frame in frames:
            writer.write(frame)
        if not writer.has_begun:
            raise StreamsigError(f"Nobody is in view in any frame, so {path} is not written.")
