"""The JSON of Microsoft's Azure Kinect body-tracking sample `offline_processor`: millimetres, y down."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import msgspec

from streamsig.capture.options import ReadOptions
from streamsig.capture.parsing.json_files import json_items
from streamsig.capture.parsing.raw import Format, RawRecording, Sighting, collect
from streamsig.capture.parsing.text import Probe
from streamsig.pose.layouts import LAYOUTS

_Point = tuple[float | None, float | None, float | None]


class _Body(msgspec.Struct):
    joint_positions: Annotated[list[_Point], msgspec.Meta(min_length=32, max_length=32)]
    body_id: int | str | None = None


class _Frame(msgspec.Struct):
    timestamp_usec: Annotated[float, msgspec.Meta(gt=-1e19, lt=1e19)]
    bodies: list[_Body] | None = None


def recognizes(probe: Probe) -> bool:
    marks = ('"k4abt_sdk_version"', '"timestamp_usec"', '"joint_positions"')
    return probe.head.lstrip().startswith("{") and any(mark in probe.head for mark in marks)


def read(path: Path, options: ReadOptions) -> Iterator[RawRecording]:
    yield RawRecording(collect(LAYOUTS["azure32"], 3, _sightings(path)))


def _sightings(path: Path) -> Iterator[Sighting]:
    for frame in json_items(path, _Frame, key="frames"):
        time = frame.timestamp_usec / 1e6
        yield from [Sighting(time, body.joint_positions, id=body.body_id) for body in frame.bodies or ()] or [
            Sighting(time)
        ]


FORMAT = Format("azure_kinect", recognizes, read, axes="y-down")
