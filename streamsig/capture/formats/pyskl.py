"""The annotation pickles of PYSKL and MMAction2: a data set of clips, with its splits."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from streamsig.capture.formats import ntu
from streamsig.capture.options import ReadOptions
from streamsig.capture.parsing.array_files import decoding
from streamsig.capture.parsing.joint_names import OPENPOSE18, unnamed_layout
from streamsig.capture.parsing.plain_pickle import load_plain
from streamsig.capture.parsing.take import Format, Rows, Take, frame_rate, several_bodies
from streamsig.capture.parsing.text import Probe, shown
from streamsig.errors import StreamsigError
from streamsig.pose.layouts import LAYOUTS

# What the makers' documentation says that a number of joints and axes means.
_LAYOUTS = {(17, 2): LAYOUTS["coco17"], (18, 2): OPENPOSE18, (25, 3): LAYOUTS["kinect25"]}


class _Clip(msgspec.Struct):
    keypoint: Any
    keypoint_score: Any = None
    frame_dir: str = ""
    label: int | str | None = None


class _Annotations(msgspec.Struct):
    annotations: list[_Clip]
    split: dict[str, list[str]] = {}


def recognizes(probe: Probe) -> bool:
    return probe.suffix in (".pkl", ".pickle")


def read(path: Path, options: ReadOptions) -> Iterator[Take]:
    content = load_plain(path)
    if not isinstance(content, dict) or "keypoint" in content:
        content = {"annotations": content if isinstance(content, list) else [content]}
    with decoding(path, "PYSKL annotation"):
        dataset = msgspec.convert(content, _Annotations)
    splits = {split: set(names) for split, names in dataset.split.items()}
    for index, clip in enumerate(dataset.annotations):
        points, scores = _arrays(path, clip)
        take = Take(
            _rows(path, clip.frame_dir, points, scores, options),
            axes="image" if points.shape[3] == 2 else None,
            part=(clip.frame_dir or str(index)) if len(dataset.annotations) > 1 else None,
            label=None if clip.label in (None, -1) else str(clip.label),
            tags={split: "yes" for split, names in splits.items() if clip.frame_dir in names},
        )
        yield ntu.described(take, clip.frame_dir)


def _arrays(path: Path, clip: _Clip) -> tuple[np.ndarray, np.ndarray | None]:
    """(people, frames, joints, dims) and (people, frames, joints)."""
    with decoding(path, "PYSKL annotation"):
        if isinstance(clip.keypoint, list | tuple) or isinstance(clip.keypoint_score, list | tuple):
            raise ValueError("keypoints must be arrays")  # lists can repeat themselves to any size
        points = np.asarray(clip.keypoint, float)
        scores = None if clip.keypoint_score is None else np.asarray(clip.keypoint_score, float)
    if (
        points.ndim != 4
        or points.shape[3] not in (2, 3)
        or not (scores is None or scores.shape == points.shape[:3])
    ):
        raise StreamsigError(
            f"{path}: the clip {shown(clip.frame_dir)} needs `keypoint` as (people, frames, joints, 2 or 3), "
            "and any `keypoint_score` as (people, frames, joints)."
        )
    return points, scores


def _rows(
    path: Path, name: str, points: np.ndarray, scores: np.ndarray | None, options: ReadOptions
) -> Iterator[Rows]:
    if not points.size:
        return
    layout = None if options.layout else _LAYOUTS.get(points.shape[2:])
    layout = layout or unnamed_layout(path, points.shape[2], options)
    fps = options.fps or (ntu.FPS if ntu.NAME.match(name) else frame_rate(path, options))
    scores = None if scores is None else scores.swapaxes(0, 1)
    yield several_bodies(layout, np.arange(points.shape[1]) / fps, points.swapaxes(0, 1), scores)


FORMAT = Format("pyskl", recognizes, read, leaves_open=("fps", "layout"))
