"""A folder with a NumPy file for each frame, `0.npy`, `1.npy` and so on, as sign-language tutorials save."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from streamsig.capture.formats.numpy import MOVENET, in_usual_order, pose_shape
from streamsig.capture.options import ReadOptions
from streamsig.capture.parsing.array_files import stored_arrays
from streamsig.capture.parsing.joint_names import numbered_layout
from streamsig.capture.parsing.packing import with_names
from streamsig.capture.parsing.raw import Format, RawRecording, Rows, frame_rate, one_body
from streamsig.capture.parsing.text import Probe, batches, reading
from streamsig.errors import StreamsigError

_NAME = re.compile(r"(?:frame[_ -]?)?([0-9]{1,9})\.npy", re.IGNORECASE)


def recognizes(probe: Probe) -> bool:
    """Takes may be numbered too, but their arrays hold more than one pose."""
    if not probe.path.is_dir() or not (files := _frame_files(probe.path)):
        return False
    try:
        return any(_is_one_pose(stored_arrays(file)["points"].shape) for _, file in files[:2])
    except StreamsigError:
        return False


def read(path: Path, options: ReadOptions) -> Iterator[RawRecording]:
    if not path.is_dir() or not (files := _frame_files(path)):
        raise StreamsigError(f"{path} is not a folder of `0.npy`, `1.npy` and so on. Check --format.")
    yield RawRecording(with_names(path, _rows(path, files, options), options), has_open_axes=True)


def _frame_files(folder: Path) -> list[tuple[int, Path]]:
    with reading(folder), os.scandir(folder) as entries:
        return sorted(
            (int(name[1]), folder / name[0]) for entry in entries if (name := _NAME.fullmatch(entry.name))
        )


def _is_one_pose(shape: tuple[int, ...]) -> bool:
    return 0 not in shape and (
        len(shape) == 1 or (len(shape) == 2 and 2 <= shape[1] <= 4) or shape == MOVENET
    )


def _rows(path: Path, files: list[tuple[int, Path]], options: ReadOptions) -> Iterator[Rows]:
    fps, shape = frame_rate(path, options), stored_arrays(files[0][1])["points"].shape
    for batch in batches(files):
        poses = []
        for _, file in batch:
            array = stored_arrays(file)["points"]
            if array.shape != shape or not _is_one_pose(shape) or array.dtype.kind in "SU":
                raise StreamsigError(f"{file} is not one pose of numbers like the other frames. Delete it.")
            poses.append(in_usual_order(array.load(), shape).reshape(pose_shape(shape)))
        times = np.array([number for number, _ in batch]) / fps
        yield one_body(numbered_layout(len(poses[0])), times, np.array(poses))


FORMAT = Format("numpy_frames", recognizes, read, leaves_open=("fps", "layout", "axes", "aspect"))
