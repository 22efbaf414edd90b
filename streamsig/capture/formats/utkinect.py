"""UTKinect-Action3D (Xia, Chen and Aggarwal, 2012): Kinect streams, with spans in `actionLabel.txt`."""

import re
from collections.abc import Iterator
from pathlib import Path

from streamsig.capture.options import ReadOptions
from streamsig.capture.parsing.raw import Format, RawRecording, Rows, one_body
from streamsig.capture.parsing.text import Probe, fault, number_blocks, numbered_lines
from streamsig.pose.layouts import LAYOUTS
from streamsig.pose.recording import Span

FRAME_NUMBERS_A_SECOND = 60
_TYPOS = {("s03_e01", "push", 2556): 3556}
"""As distributed, this push swallows the throw before it."""


def recognizes(probe: Probe) -> bool:
    return probe.starts_with_numbers(61) and "," not in probe.first_line


def read(path: Path, options: ReadOptions) -> Iterator[RawRecording]:
    rate = options.fps or FRAME_NUMBERS_A_SECOND
    name = re.search(r"s(\d\d)_e(\d\d)", path.stem)
    if name is None:
        yield RawRecording(_rows(path, rate))
        return
    spans, tags = _spans(path, name[0], rate), {"repetition": str(int(name[2]))}
    yield RawRecording(
        _rows(path, rate), spans=spans, subject=str(int(name[1])), tags=tags, dataset="utkinect"
    )


def _rows(path: Path, rate: float) -> Iterator[Rows]:
    for _, table in number_blocks(path, 61, timed=True):
        yield one_body(LAYOUTS["kinect20"], table[:, 0] / rate, table[:, 1:].reshape(-1, 20, 3))


def _spans(path: Path, name: str, rate: float) -> tuple[Span, ...] | None:
    files = (folder / "actionLabel.txt" for folder in path.absolute().parents[:2])
    if (labels := next(filter(Path.is_file, files), None)) is None:
        return None
    spans, section = [], None
    for number, line in numbered_lines(labels):
        if ":" not in line:
            section = line.strip()
        elif section == name and "NaN" not in line:
            if not (entry := re.fullmatch(r"\s*(\w+):\s*(\d{1,9})\s+(\d{1,9})\s*", line)):
                raise fault(labels, number, "expected a label and two frame numbers, such as `walk: 252 390`")
            start = _TYPOS.get((name, entry[1], int(entry[2])), int(entry[2]))
            spans.append(Span(start / rate, int(entry[3]) / rate, entry[1]))
    return tuple(sorted(spans, key=lambda span: span.start)) or None


FORMAT = Format("utkinect", recognizes, read)
