"""PRECOG (Jardim, 2016): Kinect streams of punches and kicks, with a label on every frame."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from streamsig.capture.options import ReadOptions
from streamsig.capture.parsing.raw import Format, RawRecording, Rows, one_body
from streamsig.capture.parsing.text import Probe, number_blocks
from streamsig.errors import StreamsigError
from streamsig.pose.frame import NONE
from streamsig.pose.layouts import LAYOUTS

LABELS = (
    *(NONE, "right_punch", "left_punch", "front_right_kick", "front_left_kick"),
    *("side_right_kick", "side_left_kick", "back_fist", "elbow_strike"),
)


def recognizes(probe: Probe) -> bool:
    return re.sub(r"\W", "", probe.first_line[:200]).lower().startswith("hipcenterspineshouldercenterhead")


def read(path: Path, options: ReadOptions) -> Iterator[RawRecording]:
    name = re.match(r"seq(\d+)_(\d+)", path.stem, re.IGNORECASE)
    subject, tags = (str(int(name[2])), {"script": name[1]}) if name else (None, {})
    yield RawRecording(_rows(path, options.fps or 30), subject=subject, tags=tags, dataset="precog")


def _rows(path: Path, fps: float) -> Iterator[Rows]:
    for frames, table in number_blocks(path, 61, skip=1):
        if not (known := np.isin(table[:, 60], range(len(LABELS)))).all():
            raise StreamsigError(f"{path}, line {frames[known.argmin()] + 2}: make the label one of 0 to 8.")
        labels = [LABELS[int(code)] for code in table[:, 60]]
        yield one_body(LAYOUTS["kinect20"], frames / fps, table[:, :60].reshape(-1, 20, 3), labels=labels)


FORMAT = Format("precog", recognizes, read)
