"""AlphaPose's results: a JSON list of detections, each with its picture's name and x, y, score a joint."""

import re
from collections.abc import Iterator
from datetime import datetime
from itertools import chain
from pathlib import Path

import msgspec

from streamsig.capture.options import ReadOptions
from streamsig.capture.parsing.joint_names import numbered_layout
from streamsig.capture.parsing.json_files import json_items
from streamsig.capture.parsing.packing import with_names
from streamsig.capture.parsing.raw import Format, RawRecording, Rows, Sighting, collect, frame_rate
from streamsig.capture.parsing.text import Probe, shown
from streamsig.errors import StreamsigError

_DATE = re.compile(r"(\d{4}-\d\d-\d\d)[T _](\d\d)[_:-](\d\d)[_:-](\d\d\.\d+)")
_FRAME_NUMBER = re.compile(r"([0-9]{1,12})\D*$")


class _Detection(msgspec.Struct):
    image_id: int | str
    keypoints: list[float | None]
    idx: float | list | None = None
    """The person's id from 1 up if AlphaPose tracked people; otherwise zero or a list."""


def recognizes(probe: Probe) -> bool:
    return probe.head.lstrip().startswith("[") and '"image_id"' in probe.head and '"keypoints"' in probe.head


def read(path: Path, options: ReadOptions) -> Iterator[RawRecording]:
    yield RawRecording(with_names(path, _rows(path, options), options))


def _rows(path: Path, options: ReadOptions) -> Iterator[Rows]:
    detections = json_items(path, _Detection)
    if first := next(detections, None):
        count = max(len(first.keypoints) // 3, 1)
        yield from collect(
            numbered_layout(count), 2, _sightings(path, chain([first], detections), count, options)
        )


def _sightings(
    path: Path, detections: Iterator[_Detection], count: int, options: ReadOptions
) -> Iterator[Sighting]:
    first_date, latest = None, 0.0
    for detection in detections:
        name, values = str(detection.image_id), detection.keypoints
        if len(values) != 3 * count:
            raise StreamsigError(
                f"{path}: a person in {shown(name)} has {len(values)} values, not {3 * count}."
            )
        if date := _date(name):
            first_date = first_date or date
            time = (date - first_date).total_seconds()
        elif number := _FRAME_NUMBER.search(name.rpartition(".")[0] or name):
            time = int(number[1]) / frame_rate(path, options)
        else:
            time = -1
        if time < latest:
            raise StreamsigError(
                f"{path}: the picture {shown(name)} does not follow the one before it. Run AlphaPose on a "
                "video, or on pictures that are numbered in order."
            )
        latest, person = time, detection.idx
        is_tracked = isinstance(person, float) and 1 <= person < 1e15
        points = list(zip(values[::3], values[1::3], strict=True))
        yield Sighting(
            time, points, values[2::3], int(person) if isinstance(person, float) and is_tracked else None
        )


def _date(name: str) -> datetime | None:
    try:
        return (
            datetime.fromisoformat("{}T{}:{}:{}".format(*date.groups()))
            if (date := _DATE.search(name))
            else None
        )
    except ValueError:
        return None


FORMAT = Format("alphapose", recognizes, read, axes="image", leaves_open=("fps", "layout"))
