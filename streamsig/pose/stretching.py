"""Conditioning a whole clip, stretched to a fixed number of steps."""

import numpy as np
from numba import njit

from streamsig.pose.body import Body
from streamsig.pose.conditioner import HOLD_SECONDS, Conditioner
from streamsig.pose.recording import Recording


def condition_clip(body: Body, clip: Recording, steps: int) -> np.ndarray:
    """An adapted clip stretched to `steps` poses, with its size and facing taken from the whole of it.

    Short gaps are interpolated and long ones filled as in a stream.
    The velocity is as if the clip lasted `steps` steps.
    """
    points = clip.points.reshape(len(clip.times), body.points, body.dims).astype(float)
    present = ~np.isnan(points[..., 0]).all(axis=1)
    if not present.any():
        return _at_rest(body, steps)
    times, points = clip.times[present], points[present]
    at = np.linspace(times[0], times[-1], steps)
    stretched = resample(times, points, at)
    for joint in np.flatnonzero(np.isnan(points[..., 0]).any(axis=0)):
        if len(seen := times[~np.isnan(points[:, joint, 0])]):
            frames = times[_nearest(times, at)]
            stretched[abs(seen[_nearest(seen, frames)] - frames) > HOLD_SECONDS / 2, joint] = np.nan
    poses = Conditioner(body).whole(stretched)
    if not len(poses):
        return _at_rest(body, steps)
    return np.pad(poses, [(steps - len(poses), 0), (0, 0), (0, 0)], "edge")


def _at_rest(body: Body, steps: int) -> np.ndarray:
    return np.repeat(np.vstack([body.rest, np.zeros(body.dims)])[None], steps, axis=0).astype(np.float32)


def _nearest(times: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    return np.searchsorted((times[:-1] + times[1:]) / 2, wanted)


@njit(cache=True, nogil=True)
def resample(times: np.ndarray, points: np.ndarray, at: np.ndarray) -> np.ndarray:
    """Interpolate (frames, joints, dims) linearly at rising times, across gaps. Unseen joints stay NaN."""
    result = np.full((len(at), points.shape[1], points.shape[2]), np.nan)
    for joint in range(points.shape[1]):
        seen = np.flatnonzero(~np.isnan(points[:, joint, 0]))
        index = 0
        for row in range(len(at) if len(seen) else 0):
            while index + 2 < len(seen) and times[seen[index + 1]] < at[row]:
                index += 1
            a, b = seen[index], seen[min(index + 1, len(seen) - 1)]
            share = min(max((at[row] - times[a]) / max(times[b] - times[a], 1e-9), 0.0), 1.0)
            for axis in range(points.shape[2]):
                before, after = points[a, joint, axis], points[b, joint, axis]
                result[row, joint, axis] = (1 - share) * before + share * after
    return result
