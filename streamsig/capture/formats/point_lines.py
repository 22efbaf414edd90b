"""Text with nothing but a line of `x y z` for each joint, frame after frame."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from streamsig.capture.options import ReadOptions
from streamsig.capture.parsing.joint_names import given_layout, numbered_layout
from streamsig.capture.parsing.packing import with_names
from streamsig.capture.parsing.raw import Format, RawRecording, Rows, UnsettledError
from streamsig.capture.parsing.text import Probe, number_blocks, number_table, numbered_lines
from streamsig.pose.frame import MAX_COORDINATE
from streamsig.pose.layouts import LAYOUTS

LINES_JUDGED = 2000
MAX_JOINTS = 150
MIN_LINES = 2 * min(map(len, LAYOUTS.values()))


def recognizes(probe: Probe) -> bool:
    return (
        probe.suffix in (".txt", ".csv") and probe.head.count("\n") >= MIN_LINES and _width(probe) is not None
    )


def read(path: Path, options: ReadOptions) -> Iterator[RawRecording]:
    width = _width(Probe(path)) or 3
    if options.layout in (None, "numbered"):
        count = _joint_count(
            path, number_table(path, list(islice(numbered_lines(path), LINES_JUDGED)), width)
        )
    else:
        count = len(given_layout(path, options, 0))
    layout = numbered_layout(count)
    rows = (
        Rows(layout, frames.astype(float), values.reshape(-1, count, width), ids=[0] * len(frames))
        for frames, values in number_blocks(path, width, lines_a_frame=count)
    )
    yield RawRecording(with_names(path, rows, options), has_open_axes=True, is_counted=True)


def _width(probe: Probe) -> int | None:
    return next((width for width in (2, 3) if probe.starts_with_numbers(width, first=r"[-+.\deE]+")), None)


def _joint_count(path: Path, points: np.ndarray) -> int:
    """The number of lines after which the points come back to nearly where they were."""
    counts = range(2, min(MAX_JOINTS, len(points) // 2) + 1)
    points = np.nan_to_num(points).clip(-MAX_COORDINATE, MAX_COORDINATE)
    steps = np.array([np.abs(points[count:] - points[:-count]).mean() for count in counts])
    if not len(steps) or not steps.min() < 0.5 * np.median(steps):
        raise UnsettledError(
            f"{path} has a point on each line, and does not show how many make a frame. Give --layout."
        )
    return counts[int(np.argmax(steps <= 1.5 * steps.min()))]


FORMAT = Format("point_lines", recognizes, read, leaves_open=("fps", "layout", "axes", "aspect"))
