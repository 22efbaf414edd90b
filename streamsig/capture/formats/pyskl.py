"""The annotation pickles of PYSKL and MMAction2: a data set of clips, with its splits."""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any

import msgspec
import numpy as np

from streamsig.capture.formats import ntu
from streamsig.capture.names import clean_label
from streamsig.capture.options import ReadOptions
from streamsig.capture.parsing.array_files import decoding
from streamsig.capture.parsing.joint_names import OPENPOSE18, named_layout, numbered_layout
from streamsig.capture.parsing.packing import with_names
from streamsig.capture.parsing.plain_pickle import load_plain
from streamsig.capture.parsing.raw import Format, RawRecording, Rows, frame_rate, several_bodies
from streamsig.capture.parsing.text import Probe, shown
from streamsig.errors import StreamsigError
from streamsig.pose.layouts import LAYOUTS

# What the makers' documentation says that a number of joints and axes means.
_LAYOUTS = {(17, 2): LAYOUTS["coco17"], (18, 2): OPENPOSE18, (25, 3): LAYOUTS["kinect25"]}


class _Clip(msgspec.Struct):
    keypoint: Any = None
    keypoint_score: Any = None
    frame_dir: str = ""
    label: int | str | None = None
    # Kinetics: `keypoint` is (detections, joints, 3), and may be in another file.
    frame_inds: Any = None
    anno_inds: Any = None
    total_frames: Annotated[int, msgspec.Meta(ge=0, le=10**6)] = 0
    raw_file: str | None = None
    # What `convert` adds.
    label_name: str | None = None
    subject: str | None = None
    joints: list[str] | None = None
    times: Any = None


class _Annotations(msgspec.Struct):
    annotations: list[_Clip]
    split: dict[str, list[str]] = {}


def recognizes(probe: Probe) -> bool:
    return probe.suffix in (".pkl", ".pickle")


def read(path: Path, options: ReadOptions) -> Iterator[RawRecording]:
    dataset = _annotations(path)
    splits = {split: set(names) for split, names in dataset.split.items()}
    clips_in = lru_cache(maxsize=1)(partial(_clips_by_name, path))
    for index, clip in enumerate(dataset.annotations):
        clip = _with_keypoints(path, clip, clips_in)
        points, scores = _arrays(path, clip)
        label = clip.label if clip.label_name is None else clean_label(clip.label_name)
        is_declared = clip.joints is not None or points.shape[2:] in _LAYOUTS or points.shape[-1] == 2
        raw = RawRecording(
            _rows(path, clip, points, scores, options),
            axes=("image" if points.shape[-1] == 2 else "x,y,z") if is_declared else None,
            has_open_axes=not is_declared,
            clip_name=(clip.frame_dir or str(index)) if len(dataset.annotations) > 1 else None,
            label=None if label in (None, -1) else str(label),
            subject=clip.subject,
            tags={split: "yes" for split, names in splits.items() if clip.frame_dir in names},
        )
        yield raw if clip.joints else ntu.described(raw, clip.frame_dir)


def _annotations(path: Path) -> _Annotations:
    """Besides the documented form: one clip, a list of clips, or clips by name."""
    content = load_plain(path)
    with decoding(path, "PYSKL annotation"):
        if not isinstance(content, dict) or "keypoint" in content:
            content = {"annotations": content if isinstance(content, list) else [content]}
        elif "annotations" not in content and all(isinstance(clip, dict) for clip in content.values()):
            content = {"annotations": [{"frame_dir": name} | clip for name, clip in content.items()]}
        return msgspec.convert(content, _Annotations)


def _clips_by_name(path: Path, raw_file: str) -> dict[str, _Clip]:
    name = PureWindowsPath(raw_file).name
    for file in (path.parent / "kpfiles" / name, path.parent / name):
        if os.path.isfile(file):  # noqa: PTH113 (a name from a file may be one that no path can have)
            return {clip.frame_dir: clip for clip in _annotations(file).annotations}
    raise StreamsigError(f"{path} keeps its keypoints in {shown(name)}. Put the folder `kpfiles` beside it.")


def _with_keypoints(path: Path, clip: _Clip, clips_in: Callable[[str], dict[str, _Clip]]) -> _Clip:
    if clip.keypoint is not None or clip.raw_file is None:
        return clip
    stored = clips_in(clip.raw_file).get(clip.frame_dir, clip)
    frames = stored.frame_inds if clip.frame_inds is None else clip.frame_inds
    return msgspec.structs.replace(clip, keypoint=stored.keypoint, frame_inds=frames)


def _array(values: Any) -> np.ndarray | None:
    if isinstance(values, list | tuple):
        raise ValueError("keypoints must be arrays")  # lists can repeat themselves to any size
    return None if values is None else np.asarray(values, float)


def _arrays(path: Path, clip: _Clip) -> tuple[np.ndarray, np.ndarray | None]:
    """(people, frames, joints, dims) and (people, frames, joints). Kinetics' detections count as frames."""
    with decoding(path, "PYSKL annotation"):
        points, scores = _array(clip.keypoint), _array(clip.keypoint_score)
    if points is not None and clip.frame_inds is not None and points.ndim == 3 and points.shape[2] == 3:
        points, scores = points[None, ..., :2], points[None, ..., 2]
    if (
        points is None
        or points.ndim != 4
        or points.shape[3] not in (2, 3)
        or not (scores is None or scores.shape == points.shape[:3])
    ):
        raise StreamsigError(
            f"{path}: the clip {shown(clip.frame_dir)} needs `keypoint` as (people, frames, joints, 2 or 3), "
            "and any `keypoint_score` as (people, frames, joints)."
        )
    return points, scores


def _rows(
    path: Path, clip: _Clip, points: np.ndarray, scores: np.ndarray | None, options: ReadOptions
) -> Iterator[Rows]:
    if not points.size:
        return
    layout = named_layout(path, clip.joints) if clip.joints else None
    layout = layout or (None if options.layout else _LAYOUTS.get(points.shape[2:]))
    scores = None if scores is None else scores.swapaxes(0, 1)
    frames = np.arange(points.shape[1])
    rows = several_bodies(layout or numbered_layout(points.shape[2]), frames, points.swapaxes(0, 1), scores)
    with decoding(path, "PYSKL annotation"):
        if len(rows.layout) != points.shape[2]:
            raise ValueError("`joints` does not name every joint")
        if clip.frame_inds is not None:
            rows = _by_frame(rows, clip)
        if (times := _array(clip.times)) is not None:
            seconds = times.reshape(len(frames))[rows.times]
        else:
            seconds = rows.times / (
                options.fps or (ntu.FPS if ntu.NAME.match(clip.frame_dir) else frame_rate(path, options))
            )
    rows = replace(rows, times=seconds)
    yield from [rows] if layout else with_names(path, [rows], options)


def _by_frame(detections: Rows, clip: _Clip) -> Rows:
    """Kinetics lists each detection's frame, and does not track people. Other frames are empty."""
    frames = np.asarray(clip.frame_inds, int).reshape(len(detections.times))
    chosen = np.arange(len(frames)) if clip.anno_inds is None else np.asarray(clip.anno_inds, int).ravel()
    empty = np.setdiff1d(np.arange(clip.total_frames), frames[chosen])
    order = np.argsort(times := np.r_[frames[chosen], empty], kind="stable")

    def spread(values: np.ndarray) -> np.ndarray:
        return np.r_[values[chosen], np.full((len(empty), *values.shape[1:]), np.nan)][order]

    confidence = None if detections.confidence is None else spread(detections.confidence)
    return Rows(detections.layout, times[order], spread(detections.points), confidence, [None] * len(order))


FORMAT = Format("pyskl", recognizes, read, leaves_open=("fps", "layout"))
