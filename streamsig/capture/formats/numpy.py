"""NumPy arrays: poses in a `.npy`, or in a `.npz` beside their times, joint names, confidence and labels."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import repeat
from pathlib import Path

import numpy as np

from streamsig.capture.names import clean_label
from streamsig.capture.options import ReadOptions
from streamsig.capture.parsing.array_files import StoredArray, decoding, stored_arrays
from streamsig.capture.parsing.clocks import units_a_second
from streamsig.capture.parsing.joint_names import given_layout, named_layout, numbered_layout
from streamsig.capture.parsing.packing import as_nobody, find_packing, named_packing
from streamsig.capture.parsing.raw import Format, RawRecording, Rows, several_bodies
from streamsig.capture.parsing.sampling import look_ahead
from streamsig.capture.parsing.text import BLOCK, Probe
from streamsig.errors import StreamsigError
from streamsig.pose.parts import part_named
from streamsig.pose.recording import Span

MAX_PEOPLE = 8
"""A longer second axis is not people, but the frames of one clip among many."""
MOVENET = (1, 1, 17, 3)
"""The shape of one frame of MoveNet's output, whose values are y, x and a score."""
TWO_HANDS = (2, 21)
"""The shape of a frame, less its last axis, that holds one person's hands and not two people."""
_NAMES = {
    "points": ("points", "keypoints", "poses", "landmarks", "positions", "data", "x", "X"),
    "confidence": ("confidence", "confidences", "scores", "visibility"),
    "times": ("times", "time", "timestamps", "t"),
    "joints": ("joint_names", "joints", "names"),
    "labels": ("labels", "label", "y"),
    **{name: (name,) for name in ("fps", "layout", "axes", "subject")},
    **{name: (name,) for name in ("spans", "span_labels", "span_people", "span_parts")},
}
_SHAPES = (
    "Save (frames, joints, 2 or 3), (frames, people, joints, 2 or 3), "
    "or (clips, frames, joints, 2 or 3) with `labels`."
)
_TUTORIAL_NAME = re.compile(r"(?:raw|seq)_(.+)_\d{10}")
"""A label and a Unix time, as a widely copied hand-gesture tutorial names its rows of 100 values."""
Arrays = dict[str, StoredArray]
Block = tuple[np.ndarray, np.ndarray | None]
"""Values, (frames, people, points, values), and the confidence if it is stored apart."""


def recognizes(probe: Probe) -> bool:
    return probe.suffix in (".npy", ".npz")


def read(path: Path, options: ReadOptions) -> Iterator[RawRecording]:
    groups: dict[str, Arrays] = {}
    for name, array in stored_arrays(path).items():
        group, _, member = name.rpartition("/")
        groups.setdefault(group, {})[member] = array
    for group, stored in (groups or {"": {}}).items():
        for raw in _recordings(path, _roles(path, stored), options):
            yield (
                replace(raw, clip_name="_".join(filter(None, (group, raw.clip_name))))
                if len(groups) > 1
                else raw
            )


def _recordings(path: Path, arrays: Arrays, options: ReadOptions) -> Iterator[RawRecording]:
    points = arrays["points"]
    labels = _texts(arrays["labels"]) if "labels" in arrays else None
    if labels is None and points.shape[-1] == 100 and (name := _TUTORIAL_NAME.fullmatch(path.stem)):
        labels = [clean_label(name[1])]
    count, has_clips = points.shape[0], _has_clips(path, arrays)
    if labels is not None and len(labels) not in (1, count):
        raise StreamsigError(
            f"{path} has {len(labels)} labels for {count} frames or clips. Give one for each."
        )
    times = _times(path, arrays, points.shape[has_clips], options)
    raw = RawRecording(
        axes=_text(arrays.get("axes")),
        has_open_axes=not _names_joints(arrays) and "layout" not in arrays,
        is_counted=times is None,
        subject=_text(arrays.get("subject")),
        spans=_spans(path, arrays),
    )
    unpack = _unpacker(path, arrays, has_clips, options)
    if has_clips:
        for index, clip in enumerate(_blocks(arrays, has_clips)):
            rows, label = map(unpack, _rows([clip], times)), labels and labels[index % len(labels)]
            yield replace(raw, rows=rows, clip_name=str(index) if count > 1 else None, label=label or None)
    elif labels is not None and len(labels) == 1:
        yield replace(raw, rows=map(unpack, _rows(_blocks(arrays, False), times)), label=labels[0])
    else:
        yield replace(raw, rows=map(unpack, _rows(_blocks(arrays, False), times, labels)))


def _names_joints(arrays: Arrays) -> bool:
    return "joints" in arrays and arrays["joints"].dtype.kind in "SU"


def _unpacker(path: Path, arrays: Arrays, has_clips: bool, options: ReadOptions) -> Callable[[Rows], Rows]:
    """The first poses in the file decide for all of it."""
    sample, _ = look_ahead(_rows(_blocks(arrays, has_clips), None))
    if sample is None:
        return as_nobody
    if _names_joints(arrays):
        layout = named_layout(path, _texts(arrays["joints"]))
    elif "layout" in arrays:
        layout = given_layout(path, replace(options, layout=_text(arrays["layout"])), len(sample.layout))
    else:
        return find_packing(path, sample, options).unpack
    return named_packing(path, sample, layout, has_depth="axes" in arrays).unpack


def _roles(path: Path, stored: Arrays) -> Arrays:
    arrays = {role: stored[name] for role, names in _NAMES.items() for name in names[::-1] if name in stored}
    if "points" not in arrays:
        candidates = [array for array in stored.values() if len(array.shape) > 2] or list(stored.values())
        if len(candidates) != 1:
            raise StreamsigError(f"{path}: cannot tell which array holds the poses. Name it `points`.")
        arrays = {role: array for role, array in arrays.items() if array is not candidates[0]}
        arrays["points"] = candidates[0]
    shape = arrays["points"].shape
    is_flat = len(shape) == 2 or (len(shape) == 3 and shape[-1] > 4)
    is_known = is_flat or (len(shape) in (3, 4) and shape[-1] in (2, 3, 4)) or shape[1:] == MOVENET
    if not is_known or min(shape[1:]) < 1:
        raise StreamsigError(f"{path}: cannot read poses of shape {shape}. {_SHAPES}")
    if "confidence" in arrays and (arrays["confidence"].shape != shape[:-1] or is_flat):
        raise StreamsigError(f"{path}: save the confidence with the shape of the points, less its last axis.")
    for role in ("points", "confidence", "times"):
        if role in arrays and arrays[role].dtype.kind in "SU":
            raise StreamsigError(f"{path}: its {role} are text. Save numbers.")
    return arrays


def _has_clips(path: Path, arrays: Arrays) -> bool:
    count, second, *rest = shape = arrays["points"].shape
    if len(rest) == 1:
        return rest[0] > 4 and second > MAX_PEOPLE
    is_timed = "times" in arrays and arrays["times"].shape == (count,) != (second,)
    if len(rest) != 2 or second <= MAX_PEOPLE or is_timed:
        return False
    if "labels" not in arrays and count > 1:
        raise StreamsigError(f"{path}: the shape {shape} could be clips or people. {_SHAPES}")
    return True


def _blocks(arrays: Arrays, has_clips: bool) -> Iterator[Block]:
    """A clip at a time, or some frames."""
    points, confidence, size = arrays["points"], arrays.get("confidence"), 1 if has_clips else BLOCK
    pose = pose_shape(points.shape[1:])
    if points.shape[1:3] == TWO_HANDS and pose[1] > 1 and not arrays.keys() & {"joints", "layout"}:
        pose = (42, pose[1])
    for values, scores in zip(
        points.blocks(size), confidence.blocks(size) if confidence else repeat(None), strict=False
    ):
        frames = values.shape[has_clips]
        yield in_usual_order(values, points.shape[1:]).reshape(frames, -1, *pose), scores


def pose_shape(frame: tuple[int, ...]) -> tuple[int, ...]:
    """(points, values) of one pose in a frame of this shape; (values, 1) if they are in one row."""
    return frame[-2:] if len(frame) > 1 and frame[-1] <= 4 else (frame[-1], 1)


def in_usual_order(values: np.ndarray, frame: tuple[int, ...]) -> np.ndarray:
    """Floats, with x before y."""
    with np.errstate(invalid="ignore"):
        return (values[..., [1, 0, 2]] if frame == MOVENET else values).astype(float)


def _rows(
    blocks: Iterable[Block], times: np.ndarray | None, labels: list[str] | None = None
) -> Iterator[Rows]:
    done = 0
    for values, confidence in blocks:
        frames, people, points = values.shape[:3]
        stretch = np.arange(done, done + frames)
        seconds = stretch.astype(float) if times is None else times[stretch]
        rows = several_bodies(numbered_layout(points), seconds, values, confidence)
        yield (
            rows
            if labels is None
            else replace(rows, labels=[labels[frame] for frame in stretch.repeat(people)])
        )
        done += frames


def _texts(stored: StoredArray) -> list[str]:
    values, places = np.unique(stored.load().ravel(), return_inverse=True)
    with decoding(stored.path, "NumPy"):
        texts = [
            clean_label(value.decode() if isinstance(value, bytes) else str(value))
            for value in values.tolist()
        ]
    return [texts[place] for place in places]


def _text(stored: StoredArray | None) -> str | None:
    return None if stored is None else ",".join(_texts(stored))


def _times(path: Path, arrays: Arrays, frames: int, options: ReadOptions) -> np.ndarray | None:
    fps = options.fps
    if "fps" in arrays:
        with decoding(path, "NumPy"):
            if not 0 < (fps := float(arrays["fps"].load().item())) < 1e6:
                raise ValueError(f"`fps` is {fps}")
        if "times" not in arrays:
            return np.arange(frames) / fps
    if "times" not in arrays:
        return None
    times = arrays["times"].load().astype(float)
    if times.shape != (frames,) or not (np.abs(times) < 1e19).all():
        raise StreamsigError(f"{path}: save one time, in seconds, for each of its {frames} frames.")
    return times / units_a_second(path, times[:BLOCK], fps)


def _spans(path: Path, arrays: Arrays) -> tuple[Span, ...] | None:
    if "spans" not in arrays or "span_labels" not in arrays:
        return None
    with decoding(path, "NumPy"):
        bounds = arrays["spans"].load().astype(float).reshape(-1, 2).tolist()
        labels = _texts(arrays["span_labels"])
        people = (
            arrays["span_people"].load().astype(int).tolist()
            if "span_people" in arrays
            else [-1] * len(labels)
        )
        parts = _texts(arrays["span_parts"]) if "span_parts" in arrays else [""] * len(labels)
        rows = list(zip(bounds, labels, people, parts, strict=True))
    return tuple(
        Span(start, end, label, person_id=None if person < 0 else person, part=part_named(part))
        for (start, end), label, person, part in rows
    )


FORMAT = Format("numpy", recognizes, read, leaves_open=("fps", "layout", "axes", "aspect"))
