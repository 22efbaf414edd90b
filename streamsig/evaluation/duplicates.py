"""Finding test recordings that the training side holds too."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from streamsig.pose.recording import Recording

MIN_SHARED = 0.5


def find_duplicates(train: Sequence[Recording], test: Sequence[Recording]) -> dict[Recording, Recording]:
    """Each test recording of which most poses are in training, with the recording that holds most of those.

    Poses are compared one by one, so a copy is found whatever its name, label, clock or trimming.
    """
    if not train:
        return {}
    prints = [_pose_prints(recording) for recording in train]
    known, first = np.unique(np.concatenate(prints), return_index=True)
    owners = np.repeat(np.arange(len(train)), [len(own) for own in prints])[first]
    duplicates = {}
    for recording in test:
        poses = _pose_prints(recording)
        places = np.searchsorted(known, poses)
        shared = places[np.searchsorted(known, poses, side="right") > places]
        if len(shared) > MIN_SHARED * len(poses):
            duplicates[recording] = train[int(np.bincount(owners[shared]).argmax())]
    return duplicates


def _pose_prints(recording: Recording) -> np.ndarray:
    """A 64-bit hash of each distinct pose of one person."""
    poses = np.nan_to_num(recording.points.astype(np.float32)) + np.float32(0)  # -0.0 becomes 0.0
    bits = poses.reshape(-1, len(recording.layout) * recording.dims).view(np.uint32)
    return np.unique(bits[bits.any(axis=1)] @ _multipliers(bits.shape[1]))


@cache
def _multipliers(count: int) -> np.ndarray:
    return np.random.default_rng(0).integers(2**64, size=count, dtype=np.uint64) | np.uint64(1)
