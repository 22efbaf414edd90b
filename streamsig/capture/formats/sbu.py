"""SBU Kinect Interaction (Yun and others, 2012): `<pair>/<class>/<take>/skeleton_pos.txt`, two people."""

import re
from collections.abc import Iterator
from pathlib import Path

from streamsig.capture.options import ReadOptions
from streamsig.capture.parsing.raw import Format, RawRecording, Rows, several_bodies
from streamsig.capture.parsing.text import Probe, number_blocks
from streamsig.pose.layouts import LAYOUTS

LABELS = (
    *("approaching", "departing", "kicking", "pushing"),
    *("shaking_hands", "hugging", "exchanging", "punching"),
)


def recognizes(probe: Probe) -> bool:
    return probe.suffix == ".txt" and probe.starts_with_numbers(91)


def read(path: Path, options: ReadOptions) -> Iterator[RawRecording]:
    place = re.search(r"(?:(s\d\ds\d\d)/)?0([1-8])/\d+/[^/]+$", path.absolute().as_posix())
    label, pair = (LABELS[int(place[2]) - 1], place[1]) if place else (None, None)
    rows, tags = _rows(path, options.fps or 15), {"pair": pair} if pair else {}
    yield RawRecording(rows, label=label, subject=pair, tags=tags, dataset="sbu" if pair else "own", people=2)


def _rows(path: Path, fps: float) -> Iterator[Rows]:
    for _, table in number_blocks(path, 91, timed=True):
        normalised = table[:, 1:].reshape(-1, 2, 15, 3)
        metres = [1.28, 0.96, 0] + normalised * [-2.56, -1.92, 1.28]  # the authors' conversion
        metres[~normalised.any(axis=3)] = 0
        yield several_bodies(LAYOUTS["sbu15"], table[:, 0] / fps, metres)


FORMAT = Format("sbu", recognizes, read)
