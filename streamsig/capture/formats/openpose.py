"""OpenPose's `--write_json`: a folder with a file for each frame."""

import os
import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import msgspec
import numpy as np

from streamsig.capture.options import ReadOptions
from streamsig.capture.parsing.joint_names import OPENPOSE18, numbered_layout
from streamsig.capture.parsing.json_files import read_json
from streamsig.capture.parsing.packing import with_names
from streamsig.capture.parsing.raw import Format, RawRecording, Rows, Sighting, collect, frame_rate
from streamsig.capture.parsing.text import Probe, reading
from streamsig.errors import StreamsigError
from streamsig.pose.layouts import Layout

_NAME = re.compile(r"(.*?)([0-9]{1,17})([^0-9]*\.json)")


class _Person(msgspec.Struct):
    pose_keypoints_2d: list[float | None] = []
    pose_keypoints: list[float | None] = []
    """The name before version 1.3."""
    person_id: list[int] | int = -1


class _Frame(msgspec.Struct):
    people: list[_Person]


def recognizes(probe: Probe) -> bool:
    if probe.path.is_dir():
        return any(recognizes(Probe(probe.path / name[0])) for name in islice(_frame_names(probe.path), 3))
    if probe.suffix != ".json":
        return False
    return '"pose_keypoints' in probe.head or bool(re.search(r'"people"\s*:\s*\[\s*\]', probe.head[:200]))


def read(path: Path, options: ReadOptions) -> Iterator[RawRecording]:
    if not path.is_dir():
        raise StreamsigError(
            f"{path} is one frame of OpenPose's output. Give the folder that holds them all."
        )
    # Ten hours are a million files, so only their numbers are kept. A leading 1 preserves leading zeros.
    videos: dict[tuple[str, str], array] = defaultdict(lambda: array("q"))
    for name in _frame_names(path):
        videos[name[1], name[3]].append(int("1" + name[2]))
    for (prefix, suffix), numbers in sorted(videos.items()):
        frames = partial(_frames, path, prefix, np.sort(numbers), suffix)
        yield RawRecording(
            _rows(path, frames, options), part=prefix.strip("_.- ") if len(videos) > 1 else None
        )


def _frame_names(folder: Path) -> Iterator[re.Match]:
    with reading(folder), os.scandir(folder) as entries:
        for entry in entries:
            if not entry.name.startswith(".") and (name := _NAME.fullmatch(entry.name)) and entry.is_file():
                yield name


Frames = Iterator[tuple[int, Path, list[tuple[list[float | None], int | None]]]]


def _frames(folder: Path, prefix: str, numbers: np.ndarray, suffix: str) -> Frames:
    """Each frame's number and file, and its people's values and ids."""
    for number in numbers:
        file = folder / f"{prefix}{str(number)[1:]}{suffix}"
        people = []
        for person in read_json(file, _Frame).people:
            given = (
                person.person_id if isinstance(person.person_id, int) else max(person.person_id, default=-1)
            )
            if values := person.pose_keypoints_2d or person.pose_keypoints:
                people.append((values, given if given >= 0 else None))
        yield int(str(number)[1:]), file, people


def _rows(path: Path, frames: Callable[[], Frames], options: ReadOptions) -> Iterator[Rows]:
    count = next((len(people[0][0]) // 3 for _, _, people in frames() if people), None)
    if count is None:
        raise StreamsigError(f"{path}: nobody is in view in any frame.")
    layout = OPENPOSE18 if count == 18 else numbered_layout(count)
    rows = collect(layout, 2, _sightings(frames(), layout, frame_rate(path, options)))
    yield from rows if count == 18 else with_names(path, rows, options)


def _sightings(frames: Frames, layout: Layout, fps: float) -> Iterator[Sighting]:
    for number, file, people in frames:
        for values, person in people:
            if len(values) != 3 * len(layout):
                raise StreamsigError(
                    f"{file}: a person has {len(values)} values, not {3 * len(layout)}. Delete that file."
                )
            joints = np.array(values, float).reshape(-1, 3)
            points = np.where(joints.any(axis=1, keepdims=True), joints[:, :2], np.nan)
            yield Sighting(number / fps, points, joints[:, 2], person)
        if not people:
            yield Sighting(number / fps)


FORMAT = Format("openpose", recognizes, read, axes="image", leaves_open=("fps", "layout"))
