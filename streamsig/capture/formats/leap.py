"""Frames of a Leap Motion Controller as its service sends them and LeapJS keeps them: a JSON list, or lines.

Its axes are ours for a sensor that lies on the desk: x to the user's right, y up and z towards them.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import numpy as np

from streamsig.capture.options import ReadOptions
from streamsig.capture.parsing.json_files import json_items, json_lines
from streamsig.capture.parsing.raw import Format, RawRecording, Sighting, collect
from streamsig.capture.parsing.text import Probe
from streamsig.pose.layouts import LAYOUTS

_Point = tuple[float, float, float]


class _Hand(msgspec.Struct):
    id: int
    type: Literal["left", "right"]
    wrist: _Point


class _Finger(msgspec.Struct, rename="camel"):
    """A thumb has one bone less, so the joints that are named like a finger's are its cmc, mcp and ip."""

    hand_id: int
    type: Annotated[int, msgspec.Meta(ge=0, le=4)]
    mcp_position: _Point
    pip_position: _Point
    dip_position: _Point
    btip_position: _Point


class _Frame(msgspec.Struct):
    timestamp: Annotated[float, msgspec.Meta(gt=-1e19, lt=1e19)] | None = None
    """Microseconds. The service's greeting and its events have none."""
    hands: list[_Hand] = []
    pointables: list[_Finger] = []


def recognizes(probe: Probe) -> bool:
    return probe.head.lstrip().startswith(("[", "{")) and '"pointables"' in probe.head


def read(path: Path, options: ReadOptions) -> Iterator[RawRecording]:
    frames = (json_items if Probe(path).head.lstrip().startswith("[") else json_lines)(path, _Frame)
    yield RawRecording(collect(LAYOUTS["hands42"], 3, _sightings(frames)))


def _sightings(frames: Iterator[_Frame]) -> Iterator[Sighting]:
    for frame in frames:
        if frame.timestamp is None:
            continue
        points = np.full((2, 21, 3), np.nan)
        for hand in frame.hands:
            joints = points[int(hand.type == "right")]
            joints[0] = hand.wrist
            for finger in frame.pointables:
                if finger.hand_id == hand.id:
                    joints[1:].reshape(5, 4, 3)[finger.type] = msgspec.structs.astuple(finger)[2:]
        yield Sighting(frame.timestamp / 1e6, points.reshape(-1, 3))


FORMAT = Format("leap", recognizes, read)
