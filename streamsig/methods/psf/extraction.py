"""The features of a whole clip, or of one window of a stream."""

from typing import NamedTuple

import numpy as np

from streamsig.methods.psf.features import FeatureSet, Subposes, Temporal
from streamsig.signature.backends import Backend
from streamsig.signature.batch import interval_signatures
from streamsig.signature.chen import term_count
from streamsig.signature.transforms import invisibility_reset, lead_lag, with_constant


class Motion(NamedTuple):
    """Normalised poses at a steady rate."""

    poses: np.ndarray
    """(frames, points, dim) float32. Frames before the first of `times` only feed the lead-lag paths."""
    times: np.ndarray
    """(steps + 1,) seconds."""
    travel: np.ndarray | float = 0.0
    """(steps + 1, 1, dim): where the poses' origin was, if it moves."""


def extract(features: FeatureSet, motion: Motion, backend: Backend = interval_signatures) -> np.ndarray:
    """(features.size,) float32. Lead-lag paths start from zeros where the motion has no earlier frames."""
    row = np.empty(features.size, np.float32)
    blocks = features.split(row)
    poses = motion.poses[-len(motion.times) :]
    sampled = features.sampled(len(poses) - 1) - len(poses)
    if (out := blocks.get(("S-J", 0))) is not None:
        out[:] = poses[sampled].transpose(0, 2, 1)
    if (out := blocks.get(("T-J-PSF", 0))) is not None:
        settings = features.joint_paths
        paths = joint_paths(motion, timed=settings.time != "independent")
        every = np.empty((len(out), settings.terms(paths.shape[1]), features.points), np.float32)
        _temporal(paths, settings, backend, every)
        out[:] = every[:, settings.kept(features.dim)]
    if (out := blocks.get(("raw", 0))) is not None:
        whole = joint_paths(motion, timed=False).reshape(len(poses), -1, 1)
        backend(whole, features.raw_level, [(0, len(poses) - 1)], out)
    for index, subposes in enumerate(features.subposes):
        evolving = blocks.get(("T-S-PSF", index))
        wanted = motion.poses[sampled] if evolving is None else motion.poses
        padding = len(poses) + features.lag - len(motion.poses)
        terms = spatial_signatures(wanted, subposes, backend, padding)
        if (out := blocks.get(("S-PSF", index))) is not None:
            out[:] = terms[padding:] if evolving is None else terms[sampled]
        if evolving is not None:
            paths = lead_lag(terms.reshape(len(terms), -1), features.evolution.lead_lag)
            _temporal(paths, features.evolution, backend, evolving.reshape(len(evolving), -1, paths.shape[2]))
    return row


def joint_paths(motion: Motion, timed: bool) -> np.ndarray:
    """(steps + 1, dim, points), with time as one more axis if `timed`."""
    paths = (motion.poses[-len(motion.times) :] + motion.travel).transpose(0, 2, 1)
    return with_constant(paths, motion.times) if timed else paths


def spatial_signatures(
    poses: np.ndarray, subposes: Subposes, backend: Backend = interval_signatures, padding: int = 0
) -> np.ndarray:
    """(frames, points, dim) -> (padding + frames, terms, groups), with zeros in the padding."""
    (frames, _, dim), (groups, size) = poses.shape, subposes.groups.shape
    by_axis = np.ascontiguousarray(poses.transpose(2, 0, 1))
    paths = np.stack([by_axis.take(joints, axis=2) for joints in subposes.groups.T])
    terms = np.empty((1, term_count(dim, subposes.level), frames * groups), np.float32)
    backend(paths.reshape(size, dim, -1), subposes.level, [(0, size - 1)], terms)
    result = np.empty((padding + frames, terms.shape[1], groups), np.float32)
    result[:padding] = 0
    result[padding:] = terms.reshape(-1, frames, groups).transpose(1, 0, 2)
    return result


def _temporal(paths: np.ndarray, settings: Temporal, backend: Backend, out: np.ndarray) -> None:
    spans = settings.spans(len(paths) - 1)
    if not settings.invisibility_reset:
        backend(paths, settings.level, spans, out)
        return
    for index, (first, last) in enumerate(spans):
        reset = invisibility_reset(paths[first : last + 1])
        backend(reset, settings.level, [(0, len(reset) - 1)], out[index : index + 1])
