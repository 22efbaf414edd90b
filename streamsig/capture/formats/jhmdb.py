"""JHMDB (Jhuang and others, 2013): `<class>/<clip>/joint_positions.mat`, or all clips in one `.npz`."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from streamsig.capture.options import ReadOptions
from streamsig.capture.parsing.array_files import decoding, stored_arrays
from streamsig.capture.parsing.raw import Format, RawRecording, Rows, one_body
from streamsig.capture.parsing.text import Probe, numbered_lines
from streamsig.errors import StreamsigError
from streamsig.pose.layouts import LAYOUTS

_SIDES = {"1": "train", "2": "test"}
_PACKED = ("frames", "offsets", "labels", "split")


def recognizes(probe: Probe) -> bool:
    return probe.suffix == ".mat" or (
        probe.suffix == ".npz" and set(_PACKED) <= set(stored_arrays(probe.path))
    )


def read(path: Path, options: ReadOptions) -> Iterator[RawRecording]:
    fps = options.fps or 30
    if path.suffix.lower() == ".npz":
        yield from _packed(path, fps)
    else:
        tags = _splits(path.absolute().parent)
        label = path.absolute().parents[1].name if tags else None
        yield RawRecording(
            _from_matlab(path, fps), label=label, tags=tags, dataset="jhmdb" if tags else "own"
        )


def _rows(points: np.ndarray, fps: float) -> Rows:
    return one_body(LAYOUTS["jhmdb15"], np.arange(len(points)) / fps, points.astype(float))


def _from_matlab(path: Path, fps: float) -> Iterator[Rows]:
    from scipy.io import loadmat

    with decoding(path, "MATLAB"), path.open("rb") as file:
        variables = loadmat(file, variable_names=["pos_img", "pos_world"])
    points = np.atleast_3d(variables.get("pos_world", variables.get("pos_img", ())))
    if points.shape[:2] != (2, 15) or points.ndim != 3 or points.dtype.kind not in "fiu":
        raise StreamsigError(
            f"{path} has no `pos_world` or `pos_img` of shape (2, 15, frames), as JHMDB's files have. "
            "Save other MATLAB arrays as CSV or .npy."
        )
    yield _rows(points.T, fps)


def _splits(clip: Path) -> dict[str, str]:
    """The clip's side of each official split, from `splits/<class>_test_split<n>.txt`."""
    tags = {}
    for root in clip.parents[1:3]:
        for split in "123":
            if (listing := root / "splits" / f"{clip.parent.name}_test_split{split}.txt").is_file():
                for _, line in numbered_lines(listing):
                    video, _, side = line.strip().rpartition(" ")
                    if video.removesuffix(".avi") == clip.name and side in _SIDES:
                        tags[f"split{split}"] = _SIDES[side]
    return tags


def _packed(path: Path, fps: float) -> Iterator[RawRecording]:
    arrays = {name: stored.load() for name, stored in stored_arrays(path).items()}
    frames, offsets, labels, splits = (arrays.get(name, np.empty(0)) for name in _PACKED)
    clips = labels.size
    shapes = frames.shape[1:], offsets.shape, labels.ndim, splits.shape
    if shapes != ((15, 2), (clips + 1,), 1, (clips, 3)) or (frames.dtype.kind, offsets.dtype.kind) != (
        "f",
        "i",
    ):
        raise StreamsigError(
            f"{path} needs `frames` (n, 15, 2), `offsets` (clips + 1), `labels` and `split` (clips, 3)."
        )
    for index, (label, sides) in enumerate(zip(labels, splits, strict=True)):
        tags = {f"split{split}": _SIDES.get(str(side), "") for split, side in enumerate(sides, 1)}
        rows = _rows(frames[offsets[index] : offsets[index + 1]], fps)
        yield RawRecording([rows], clip_name=f"{index:03}", label=str(label), tags=tags, dataset="jhmdb")


FORMAT = Format("jhmdb", recognizes, read, axes="image")
