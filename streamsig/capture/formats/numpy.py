"""NumPy arrays: poses in a `.npy`, or in a `.npz` beside their times, joint names, confidence and labels."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import repeat
from pathlib import Path

import numpy as np

from streamsig.capture.names import clean_label
from streamsig.capture.options import ReadOptions
from streamsig.capture.parsing.array_files import StoredArray, decoding, stored_arrays
from streamsig.capture.parsing.clocks import units_a_second
from streamsig.capture.parsing.joint_names import named_layout, unnamed_layout
from streamsig.capture.parsing.take import Format, Rows, Take, frame_rate, several_bodies
from streamsig.capture.parsing.text import BLOCK, Probe
from streamsig.errors import StreamsigError
from streamsig.pose.layouts import LAYOUTS, Layout

log = logging.getLogger("streamsig")
MAX_PEOPLE = 8
"""A longer second axis is not people, but the frames of one clip among many."""
_NAMES = {
    "points": ("points", "keypoints", "poses", "landmarks", "positions", "data", "x", "X"),
    "confidence": ("confidence", "confidences", "scores", "visibility"),
    "times": ("times", "time", "timestamps", "t"),
    "fps": ("fps",),
    "joints": ("joint_names", "joints", "names"),
    "layout": ("layout",),
    "labels": ("labels", "label", "y"),
}
_SHAPES = (
    "Save (frames, joints, 2 or 3), (frames, people, joints, 2 or 3), "
    "or (clips, frames, joints, 2 or 3) with `labels`."
)


def recognizes(probe: Probe) -> bool:
    return probe.suffix in (".npy", ".npz")


def read(path: Path, options: ReadOptions) -> Iterator[Take]:
    arrays = _roles(path)
    points, confidence = arrays["points"], arrays.get("confidence")
    labels = _texts(arrays["labels"]) if "labels" in arrays else None
    if "fps" in arrays:
        with decoding(path, "NumPy"):
            if not 0 < (fps := float(arrays["fps"].load().item())) < 1e6:
                raise ValueError(f"`fps` is {fps}")
        options = replace(options, fps=fps)
    count, *rest = points.shape
    has_clips = len(rest) == 3 and rest[0] > MAX_PEOPLE and (labels is not None or count == 1)
    if len(rest) == 3 and rest[0] > MAX_PEOPLE and not has_clips:
        raise StreamsigError(f"{path}: the shape {points.shape} could be clips or people. {_SHAPES}")
    if labels is not None and len(labels) not in (1, count):
        raise StreamsigError(
            f"{path} has {len(labels)} labels for {count} frames or clips. Give one for each."
        )
    if confidence is not None and (confidence.shape != points.shape[:-1] or len(rest) == 1):
        raise StreamsigError(f"{path}: save the confidence with the shape of the points, less its last axis.")

    reader = _Reader(path, _layout(path, arrays, options), options, points, arrays.get("times"))
    size = 1 if has_clips else BLOCK
    blocks = zip(points.blocks(size), confidence.blocks(size) if confidence else repeat(None), strict=False)
    if has_clips:
        for index, (clip, scores) in enumerate(blocks):
            rows = reader.rows([(clip[0], None if scores is None else scores[0])], rest[0], None)
            label = None if labels is None else labels[index % len(labels)]
            yield Take(rows, part=str(index) if count > 1 else None, label=label)
    elif labels is not None and len(labels) == 1:
        yield Take(reader.rows(blocks, count, None), label=labels[0])
    else:
        yield Take(reader.rows(blocks, count, labels))


def _roles(path: Path) -> dict[str, StoredArray]:
    stored = stored_arrays(path)
    arrays = {role: stored[name] for role, names in _NAMES.items() for name in names[::-1] if name in stored}
    if "points" not in arrays:
        candidates = [array for array in stored.values() if len(array.shape) > 2] or list(stored.values())
        if len(candidates) != 1:
            raise StreamsigError(f"{path}: cannot tell which array holds the poses. Name it `points`.")
        arrays = {role: array for role, array in arrays.items() if array is not candidates[0]}
        arrays["points"] = candidates[0]
    shape = arrays["points"].shape
    if not (len(shape) == 2 or (len(shape) in (3, 4) and shape[-1] in (2, 3, 4))) or min(shape[1:]) < 1:
        raise StreamsigError(f"{path}: cannot read poses of shape {shape}. {_SHAPES}")
    for role in ("points", "confidence", "times"):
        if role in arrays and arrays[role].dtype.kind in "SU":
            raise StreamsigError(f"{path}: its {role} are text. Save numbers.")
    return arrays


def _texts(stored: StoredArray) -> list[str]:
    values, places = np.unique(stored.load().ravel(), return_inverse=True)
    with decoding(stored.path, "NumPy"):
        texts = [
            clean_label(value.decode() if isinstance(value, bytes) else str(value))
            for value in values.tolist()
        ]
    return [texts[place] for place in places]


def _layout(path: Path, arrays: dict[str, StoredArray], options: ReadOptions) -> Layout:
    shape = arrays["points"].shape
    if "joints" in arrays and arrays["joints"].dtype.kind in "SU":
        layout = named_layout(path, _texts(arrays["joints"]))
    else:
        name = ",".join(_texts(arrays["layout"])) if "layout" in arrays else options.layout
        if len(shape) > 2:
            return unnamed_layout(path, shape[-2], replace(options, layout=name))
        count = len(LAYOUTS[name]) if name in LAYOUTS else (name or "").count(",") + 1
        if count == 1:
            raise StreamsigError(f"{path}: to split {shape[1]} columns into joints, give --layout. {_SHAPES}")
        layout = unnamed_layout(path, count, replace(options, layout=name))
    if not (shape[-2] == len(layout) if len(shape) > 2 else shape[1] / len(layout) in (2, 3, 4)):
        raise StreamsigError(f"{path}: poses of shape {shape} do not have {len(layout)} joints. {_SHAPES}")
    return layout


@dataclass
class _Reader:
    path: Path
    layout: Layout
    options: ReadOptions
    points: StoredArray
    times: StoredArray | None

    def rows(
        self, blocks: Iterable[tuple[np.ndarray, np.ndarray | None]], frames: int, labels: list[str] | None
    ) -> Iterator[Rows]:
        done, times = 0, self._times(frames)
        for block, confidence in blocks:
            with np.errstate(invalid="ignore"):
                values = block.astype(float).reshape(
                    len(block), block.shape[1] if block.ndim == 4 else 1, len(self.layout), -1
                )
            if values.shape[3] > self.dims:
                confidence = values[..., self.dims]
            stretch = np.arange(done, done + len(block))
            seconds = stretch / frame_rate(self.path, self.options) if times is None else times[stretch]
            rows = several_bodies(self.layout, seconds, values[..., : self.dims], confidence)
            if labels is not None:
                rows = replace(rows, labels=[labels[frame] for frame in np.repeat(stretch, values.shape[1])])
            yield rows
            done += len(block)

    @cached_property
    def dims(self) -> int:
        """A third value from 0 to 1 beside pixels is a confidence. The first poses in the file decide."""
        shape = self.points.shape
        width = shape[-1] if len(shape) > 2 else shape[1] // len(self.layout)
        if width != 3:
            return min(width, 3)
        with closing(self.points.blocks(BLOCK)) as blocks:
            first = next((block for block in blocks if np.nan_to_num(block).any()), np.empty(0))
        values = first.reshape(-1, 3)
        third = values[np.isfinite(values[:, 2]), 2]
        is_score = third.size > 0 and third.min() >= 0 and third.max() <= 1.5
        if is_score and (np.abs(values[:, :2]) > 30).any():
            log.info("%s: reading each joint's three values as x, y and confidence.", self.path)
            return 2
        return 3

    def _times(self, frames: int) -> np.ndarray | None:
        if self.times is None:
            return None
        times = self.times.load().astype(float)
        if times.shape != (frames,) or not (np.abs(times) < 1e19).all():
            raise StreamsigError(f"{self.path}: save one time, in seconds, for each of its {frames} frames.")
        return times / units_a_second(self.path, times[:BLOCK], self.options.fps)


FORMAT = Format("numpy", recognizes, read, leaves_open=("fps", "layout", "axes"))
