"""The pose message: a frame as a topic and JSON, and back. Nothing in it is believed unchecked."""

from typing import Annotated

import msgspec
import numpy as np
from msgspec import Meta

from streamsig.capture.network.topics import checked_name
from streamsig.capture.options import ReadOptions
from streamsig.capture.parsing.axes import to_our_axes, unmirror
from streamsig.capture.parsing.joint_names import feed_layout
from streamsig.errors import StreamsigError
from streamsig.pose.frame import Frame
from streamsig.pose.layouts import LAYOUTS, MAX_JOINTS, Layout, get_layout

VERSION = 1
MAX_BYTES = 1 << 20
MAX_PEOPLE = 100

Number = Annotated[float, Meta(ge=-1e9, le=1e9)]
Name = Annotated[str, Meta(min_length=1, max_length=100)]
Point = Annotated[list[Number | None], Meta(min_length=2, max_length=3)]


class _Person(msgspec.Struct, omit_defaults=True, gc=False):
    points: Annotated[list[Point | None], Meta(max_length=MAX_JOINTS)]
    id: int | float | Annotated[str, Meta(max_length=100)] | None = None
    confidence: Annotated[list[Number | None], Meta(max_length=MAX_JOINTS)] | None = None


class _Message(msgspec.Struct, omit_defaults=True, gc=False):
    v: Annotated[int, Meta(ge=0, le=1 << 31)]
    time: Annotated[float, Meta(ge=-1e13, le=1e13)]
    people: Annotated[list[_Person], Meta(max_length=MAX_PEOPLE)]
    layout: Name | None = None
    joints: Annotated[list[Name], Meta(max_length=MAX_JOINTS)] | None = None
    axes: Name | None = None


_decoder = msgspec.json.Decoder(_Message)


def encode(frame: Frame) -> bytes:
    return msgspec.json.encode(to_message(frame))


def to_message(frame: Frame) -> msgspec.Struct:
    """Pictures and labels stay behind."""
    if not np.isfinite(frame.time):
        raise StreamsigError(f"A frame's time must be a number of seconds, not {frame.time}.")
    people = [
        _Person(
            [point if seen else None for point, seen in zip(points.tolist(), finite, strict=True)],
            None if frame.ids is None else np.asarray(frame.ids[row]).item(),
            None if frame.confidence is None else frame.confidence[row].tolist(),
        )
        for row, (points, finite) in enumerate(
            zip(frame.points, np.isfinite(frame.points).all(axis=2), strict=True)
        )
    ]
    message = _Message(VERSION, float(frame.time), people)
    if frame.layout.name in LAYOUTS:
        message.layout = frame.layout.name
    else:
        message.joints = list(frame.layout.joints)
    return message


def stream_of(topic: bytes) -> str:
    try:
        kind, stream, end = topic.decode().split("/")
    except ValueError:
        kind = stream = end = ""
    if kind != "pose" or end:
        raise StreamsigError(f"The topic must be pose/<stream>/ in UTF-8, not {topic[:60]!r}.")
    return checked_name(stream)


def decode(stream: str, body: bytes, options: ReadOptions) -> Frame:
    """`options` describe what the message does not. Raises `StreamsigError`, and nothing else."""
    try:
        message = _decoder.decode(body)
    except msgspec.ValidationError as error:
        raise StreamsigError(f"{error}.") from None
    except (ValueError, RecursionError) as error:
        raise StreamsigError(f"It is not JSON ({error}). Send null for what is missing, not NaN.") from None
    if message.v != VERSION:
        raise StreamsigError(f"It has version {message.v}, and this streamsig reads version {VERSION}.")
    layout = _layout(message, options)
    for person in message.people:
        if len(person.points) != len(layout) or len(person.confidence or layout) != len(layout):
            raise StreamsigError(
                f"With the layout {layout.name}, points and confidence need {len(layout)} rows."
            )
    if not (people := [person for person in message.people if any(person.points)]):
        return Frame(message.time, layout, np.empty((0, len(layout), 3)), stream=stream)

    points, confidence = _points(people), _confidence(people)
    if axes := message.axes or options.axes:
        points = to_our_axes(points, axes)
    if options.mirror:
        points, confidence = unmirror(layout, points, confidence)
    ids = tuple(_whole(person.id) for person in people if person.id is not None)
    tracked = len(set(ids)) == len(people)  # ids that some lack, or that two share, tell nobody apart
    return Frame(message.time, layout, points, confidence, ids if tracked else None, stream=stream)


def _whole(name: int | float | str) -> int | str:
    """JSON does not tell 7 from 7.0."""
    if isinstance(name, float):
        return int(name) if name.is_integer() else str(name)
    return name


def _layout(message: _Message, options: ReadOptions) -> Layout:
    if message.joints:
        return feed_layout(tuple(message.joints))
    if named := message.layout or options.layout:
        return get_layout(named)
    if message.people:
        raise StreamsigError("It names neither a `layout` nor its `joints`.")
    return LAYOUTS["kinect20"]  # with nobody there, any will do


def _points(people: list[_Person]) -> np.ndarray:
    missing = [None] * len(next(filter(None, people[0].points)))
    try:
        return np.array([[point or missing for point in person.points] for person in people], float)
    except ValueError:
        raise StreamsigError("It mixes points in 2D and in 3D.") from None


def _confidence(people: list[_Person]) -> np.ndarray | None:
    if not any(person.confidence for person in people):
        return None
    return np.array([person.confidence or [None] * len(person.points) for person in people], float).clip(0, 1)
