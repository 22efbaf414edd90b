"""MMPose's predictions for a video: JSON frames of instances, alone or under `instance_info`."""

import re
from collections.abc import Iterator
from pathlib import Path

import msgspec

from streamsig.capture.options import ReadOptions
from streamsig.capture.parsing.joint_names import named_layout, numbered_layout
from streamsig.capture.parsing.json_files import json_items
from streamsig.capture.parsing.packing import with_names
from streamsig.capture.parsing.raw import Format, RawRecording, Sighting, collect, frame_rate
from streamsig.capture.parsing.text import Probe
from streamsig.errors import StreamsigError
from streamsig.pose.layouts import LAYOUTS, Layout

LIFTED_AXES = "x,z,y"
"""The 3D demo stands people up along z, and reverses the picture's x."""
# Layouts that MMPose spells otherwise, by their first joint and their length.
_LAYOUTS = {("root", 17): LAYOUTS["h36m17"], ("wrist", 21): LAYOUTS["hand21"]}


class _Instance(msgspec.Struct):
    keypoints: list[list[float | None]]
    keypoint_scores: list[float | None] | None = None
    track_id: int | None = None


class _Frame(msgspec.Struct):
    frame_id: int
    instances: list[_Instance]


def recognizes(probe: Probe) -> bool:
    return probe.suffix == ".json" and '"frame_id"' in probe.head and '"instances"' in probe.head


def read(path: Path, options: ReadOptions) -> Iterator[RawRecording]:
    head = Probe(path).head
    key = None if head.lstrip().startswith("[") else "instance_info"
    first = next(
        (one for frame in json_items(path, _Frame, key) for one in frame.instances if one.keypoints), None
    )
    if first is None or (dims := len(first.keypoints[0])) not in (2, 3):
        raise StreamsigError(f"{path}: nobody is in view in any frame.")
    named, count = _named_layout(path, head), len(first.keypoints)
    layout = named or numbered_layout(count)
    rows = collect(layout, dims, _sightings(path, key, (len(layout), dims), frame_rate(path, options)))
    yield RawRecording(
        rows if named else with_names(path, rows, options), axes=LIFTED_AXES if dims == 3 else None
    )


def _named_layout(path: Path, head: str) -> Layout | None:
    if not (listing := re.search(r'"keypoint_id2name"\s*:\s*\{([^}]*)\}', head)):
        return None
    names = re.findall(r':\s*"([^"]*)"', listing[1])
    return _LAYOUTS.get(("".join(names[:1]), len(names))) or named_layout(path, names)


def _sightings(path: Path, key: str | None, shape: tuple[int, int], fps: float) -> Iterator[Sighting]:
    count, dims = shape
    for frame in json_items(path, _Frame, key):
        time = min(frame.frame_id, 1 << 53) / fps
        for one in frame.instances:
            scores = one.keypoint_scores
            if list(map(len, one.keypoints)) != [dims] * count or (
                scores is not None and len(scores) != count
            ):
                raise StreamsigError(
                    f"{path}: somebody in frame {frame.frame_id} does not have {count} joints."
                )
            yield Sighting(time, one.keypoints, scores, None if one.track_id in (None, -1) else one.track_id)
        if not frame.instances:
            yield Sighting(time)


FORMAT = Format("mmpose", recognizes, read, axes="image", leaves_open=("fps", "layout"))
