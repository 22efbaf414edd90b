"""Kinectron's recordings of a Kinect v2: a JSON list of bodies, or of frames of bodies, with times in ms."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import msgspec

from streamsig.capture.options import ReadOptions
from streamsig.capture.parsing.json_files import json_items
from streamsig.capture.parsing.raw import Format, RawRecording, Sighting, collect, frame_rate
from streamsig.capture.parsing.text import Probe
from streamsig.errors import StreamsigError
from streamsig.pose.layouts import LAYOUTS


class _Joint(msgspec.Struct, rename="camel"):
    camera_x: float | None
    camera_y: float | None
    camera_z: float | None
    tracking_state: float | None = None


class _Record(msgspec.Struct):
    joints: list[_Joint] = []
    id: int | str | None = msgspec.field(default=None, name="trackingId")
    tracked: bool = True
    bodies: "list[_Record] | None" = None
    record_timestamp: Annotated[float, msgspec.Meta(gt=-1e19, lt=1e19)] | None = None


def recognizes(probe: Probe) -> bool:
    return probe.head.lstrip().startswith("[") and ('"cameraX"' in probe.head or '"bodyIndex"' in probe.head)


def read(path: Path, options: ReadOptions) -> Iterator[RawRecording]:
    yield RawRecording(collect(LAYOUTS["kinect25"], 3, _sightings(path, options)))


def _sightings(path: Path, options: ReadOptions) -> Iterator[Sighting]:
    frame = -1
    in_frame: set[int | str | None] = set()
    for number, record in enumerate(json_items(path, _Record), 1):
        if number == 1 or record.bodies is not None or record.id in in_frame:
            frame, in_frame = frame + 1, set()
        in_frame.add(record.id)
        stamp = record.record_timestamp
        time = frame / frame_rate(path, options) if stamp is None else stamp / 1e3
        bodies = [body for body in record.bodies or [record] if body.tracked and body.joints]
        for body in bodies:
            if len(body.joints) != 25:
                raise StreamsigError(
                    f"{path}: record {number} has {len(body.joints)} joints, not 25. Delete it."
                )
            points = [(joint.camera_x, joint.camera_y, joint.camera_z) for joint in body.joints]
            states = [
                None if joint.tracking_state is None else joint.tracking_state / 2 for joint in body.joints
            ]
            yield Sighting(time, points, states, body.id)
        if not bodies:
            yield Sighting(time)


FORMAT = Format("kinectron", recognizes, read, leaves_open=("fps",))
