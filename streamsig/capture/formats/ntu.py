"""NTU RGB+D 60 and 120 (Shahroudy and others, 2016; Liu and others, 2019): `.skeleton` files."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from streamsig.capture.options import ReadOptions
from streamsig.capture.parsing.raw import Format, RawRecording, Sighting, collect
from streamsig.capture.parsing.text import Probe, fault, number_table, numbered_lines, shown
from streamsig.errors import StreamsigError
from streamsig.pose.layouts import LAYOUTS

FPS = 30
MUTUAL_ACTIONS = (*range(50, 61), *range(106, 121))
NAME = re.compile(r"S(\d{3})C(\d{3})P(\d{3})R(\d{3})A(\d{3})")


def recognizes(probe: Probe) -> bool:
    return probe.suffix == ".skeleton"


def read(path: Path, options: ReadOptions) -> Iterator[RawRecording]:
    yield described(
        RawRecording(collect(LAYOUTS["kinect25"], 3, _sightings(path, options.fps or FPS))), path.stem
    )


def described(raw: RawRecording, name: str) -> RawRecording:
    """The recording with all that a name such as S001C002P003R001A050 tells."""
    if (match := NAME.match(name)) is None:
        return raw
    setup, view, subject, repetition, action = (str(int(number)) for number in match.groups())
    tags = {**raw.tags, "setup": setup, "view": view, "repetition": repetition, "action": action}
    people = 2 if int(action) in MUTUAL_ACTIONS else 1
    return replace(raw, label=f"A{match[5]}", subject=subject, tags=tags, dataset="ntu", people=people)


def _sightings(path: Path, fps: float) -> Iterator[Sighting]:
    lines = numbered_lines(path)

    def following(count: int) -> list[tuple[int, str]]:
        if len(found := list(islice(lines, count))) < count:
            raise StreamsigError(f"{path} ends before its last frame. Copy it again.")
        return found

    def leading_number(fields: int, what: str, pattern: str = r"[0-9]{1,20}") -> int:
        [(number, line)] = following(1)
        words = line.split()
        if len(words) != fields or not re.fullmatch(pattern, words[0]):
            raise fault(path, number, f"expected {what}, found {shown(line.strip())}", "Copy the file again.")
        return int(words[0])

    for frame in range(leading_number(1, "the number of frames")):
        bodies = leading_number(1, "the number of bodies")
        for _ in range(bodies):
            person = leading_number(10, "a body's id and nine values")
            joints = number_table(path, following(leading_number(1, "25 joints", "25")), 12)
            yield Sighting(frame / fps, joints[:, :3], joints[:, 11] / 2, person)
        if not bodies:
            yield Sighting(frame / fps)


FORMAT = Format("ntu", recognizes, read)
