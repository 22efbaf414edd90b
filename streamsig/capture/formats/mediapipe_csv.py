"""MediaPipe's 33 landmarks as pandas saves them: columns 0 to 131 of x, y, z and visibility."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from streamsig.capture.formats import numbered_csv
from streamsig.capture.options import ReadOptions
from streamsig.capture.parsing.raw import Format, RawRecording
from streamsig.capture.parsing.table import find_table
from streamsig.capture.parsing.text import Probe


def recognizes(probe: Probe) -> bool:
    return find_table(probe, lambda cells: len(numbered_csv.counted_columns(cells)) == 132) is not None


def read(path: Path, options: ReadOptions) -> Iterator[RawRecording]:
    [raw] = numbered_csv.read(path, replace(options, layout=options.layout or "mediapipe33"))
    yield replace(raw, has_open_axes=False)


FORMAT = Format("mediapipe_csv", recognizes, read, axes="image", leaves_open=("fps", "aspect"))
