"""OpenPose's `--write_json`: a folder with a file for each frame."""

import os
import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import msgspec
import numpy as np

from streamsig.capture.options import ReadOptions
from streamsig.capture.parsing.fingers import with_fingers
from streamsig.capture.parsing.joint_names import OPENPOSE18, numbered_layout
from streamsig.capture.parsing.json_files import read_json
from streamsig.capture.parsing.packing import Packing, find_packing
from streamsig.capture.parsing.raw import Format, RawRecording, Rows, Sighting, collect, frame_rate
from streamsig.capture.parsing.sampling import look_ahead
from streamsig.capture.parsing.text import Probe, reading
from streamsig.errors import StreamsigError

HAND_JOINTS = 21
_NAME = re.compile(r"(.*?)([0-9]{1,17})([^0-9]*\.json)")


class _Person(msgspec.Struct):
    pose_keypoints_2d: list[float | None] = []
    pose_keypoints: list[float | None] = []
    """The name before version 1.3."""
    hand_left_keypoints_2d: list[float | None] = []
    hand_right_keypoints_2d: list[float | None] = []
    person_id: list[int] | int = -1

    @property
    def body(self) -> list[float | None]:
        return self.pose_keypoints_2d or self.pose_keypoints

    @property
    def id(self) -> int | None:
        given = self.person_id if isinstance(self.person_id, int) else max(self.person_id, default=-1)
        return given if given >= 0 else None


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
            _rows(path, frames, options), clip_name=prefix.strip("_.- ") if len(videos) > 1 else None
        )


def _frame_names(folder: Path) -> Iterator[re.Match]:
    with reading(folder), os.scandir(folder) as entries:
        for entry in entries:
            if not entry.name.startswith(".") and (name := _NAME.fullmatch(entry.name)) and entry.is_file():
                yield name


Frames = Iterator[tuple[int, Path, list[_Person]]]


def _frames(folder: Path, prefix: str, numbers: np.ndarray, suffix: str) -> Frames:
    """Each frame's number, file and people."""
    for number in numbers:
        file = folder / f"{prefix}{str(number)[1:]}{suffix}"
        yield int(str(number)[1:]), file, [person for person in read_json(file, _Frame).people if person.body]


def _rows(path: Path, frames: Callable[[], Frames], options: ReadOptions) -> Iterator[Rows]:
    """With `--hand`, OpenPose gives everyone both hands, of zeros where it sees none."""
    if (first := next((people[0] for _, _, people in frames() if people), None)) is None:
        raise StreamsigError(f"{path}: nobody is in view in any frame.")
    count, has_hands = len(first.body) // 3, bool(first.hand_left_keypoints_2d)
    sightings = _sightings(frames(), count, has_hands, frame_rate(path, options))
    sample, blocks = look_ahead(collect(numbered_layout(count + 2 * HAND_JOINTS * has_hands), 2, sightings))
    if sample is None:
        raise StreamsigError(f"{path}: nobody is in view in any frame.")
    packing = Packing(OPENPOSE18, 2, 2) if count == 18 else find_packing(path, _body(sample, count), options)
    for rows in blocks:
        body = packing.unpack(_body(rows, count))
        if has_hands:
            confidence = np.zeros(rows.points.shape[:2]) if rows.confidence is None else rows.confidence
            hands = np.dstack([rows.points, confidence])[:, count:]
            body = with_fingers(body, hands.reshape(-1, 2, HAND_JOINTS, 3))
        yield body


def _body(rows: Rows, count: int) -> Rows:
    confidence = None if rows.confidence is None else rows.confidence[:, :count]
    return replace(rows, layout=numbered_layout(count), points=rows.points[:, :count], confidence=confidence)


def _sightings(frames: Frames, count: int, has_hands: bool, fps: float) -> Iterator[Sighting]:
    for number, file, people in frames:
        for person in people:
            parts: list[tuple[Sequence[float | None], int]] = [(person.body, count)]
            for hand in (person.hand_left_keypoints_2d, person.hand_right_keypoints_2d) if has_hands else ():
                parts.append((hand or [None] * 3 * HAND_JOINTS, HAND_JOINTS))
            for values, joints in parts:
                if len(values) != 3 * joints:
                    raise StreamsigError(
                        f"{file}: a person has {len(values)} values, not {3 * joints}. Delete that file."
                    )
            rows = np.array([value for values, _ in parts for value in values], float).reshape(-1, 3)
            points = np.where(rows.any(axis=1, keepdims=True), rows[:, :2], np.nan)
            yield Sighting(number / fps, points, rows[:, 2], person.id)
        if not people:
            yield Sighting(number / fps)


FORMAT = Format("openpose", recognizes, read, axes="image", leaves_open=("fps", "layout"))
