"""MSRC-12 (Fothergill and others, 2012): Kinect streams, with labelled instants in a `.tagstream` file."""

import re
from collections.abc import Iterator
from pathlib import Path

from streamsig.capture.labels import AROUND_INSTANT
from streamsig.capture.options import ReadOptions
from streamsig.capture.parsing.raw import Format, RawRecording, Rows, one_body
from streamsig.capture.parsing.text import Probe, fault, number_blocks, numbered_lines
from streamsig.pose.layouts import LAYOUTS
from streamsig.pose.recording import Span

LABELS = (
    *("lift_outstretched_arms", "duck", "push_right", "goggles", "wind_it_up", "shoot"),
    *("bow", "throw", "had_enough", "change_weapon", "beat_both", "kick"),
)
TICKS_A_SECOND = 49_875_000
_NAME = re.compile(r"p\d_\d_(\d+)a?_p(\d+)", re.IGNORECASE)


def recognizes(probe: Probe) -> bool:
    return probe.starts_with_numbers(81) and "," not in probe.first_line


def read(path: Path, options: ReadOptions) -> Iterator[RawRecording]:
    name = _NAME.match(path.stem)
    subject, tags = (str(int(name[2])), {"action": name[1]}) if name else (None, {})
    yield RawRecording(_rows(path), spans=_spans(path), subject=subject, tags=tags, dataset="msrc12")


def _rows(path: Path) -> Iterator[Rows]:
    for _, table in number_blocks(path, 81, timed=True):
        yield one_body(LAYOUTS["kinect20"], table[:, 0] / 1e6, table[:, 1:].reshape(-1, 20, 4)[..., :3])


def _spans(path: Path) -> tuple[Span, ...] | None:
    # One tag file is distributed with a small first letter.
    files = (
        path.with_name(f"{stem}.tagstream") for stem in (path.stem, path.stem[0].lower() + path.stem[1:])
    )
    if (tags := next(filter(Path.is_file, files), None)) is None:
        return None
    instants = []
    for number, line in numbered_lines(tags):
        tag = re.match(r"\s*(\d{1,20})\s*;\s*G(1[0-2]|[1-9])\b", line)
        if tag:
            instants.append((int(tag[1]) / TICKS_A_SECOND, LABELS[int(tag[2]) - 1]))
        elif not line.startswith("XQPCTick"):
            raise fault(tags, number, "expected a tick and a gesture, such as `139167732109;G12 Kick`")
    return tuple(
        Span(time - AROUND_INSTANT, time + AROUND_INSTANT, label) for time, label in sorted(instants)
    )


FORMAT = Format("msrc12", recognizes, read)
