"""The features of a trailing window, a step at a time. No temporal signature is computed twice."""

from collections import deque
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from streamsig.methods.psf.extraction import Motion, joint_paths, spatial_signatures
from streamsig.methods.psf.features import FeatureSet, Temporal
from streamsig.signature.batch import concatenated, interval_signatures
from streamsig.signature.sliding import SignatureBank
from streamsig.signature.transforms import invisibility_reset, with_constant

PointAt = Callable[[int], np.ndarray]
"""From a step of the window, which starts at 0, to where some paths then were: (dim, paths)."""


def shortest_window(features: FeatureSet) -> int:
    """The window in which the finest dyadic interval is one step."""
    return max(1 << block.temporal.depth - 1 if block.temporal else 1 for block in features.blocks.values())


def window_motion(poses: np.ndarray, step: int, window: int, lag: int, rate: float) -> Motion:
    """The window that ends at one of (steps, points + 1, dims) conditioned poses.

    Time and travel count from its end. Before the first pose, the person stood still.
    """
    rows = np.arange(step - window - lag, step + 1)
    velocities = poses[rows[lag:].clip(0), -1:] * (rows[lag:] >= 0)[:, None, None]
    travel = np.cumsum(velocities, axis=0) / np.float32(rate)
    return Motion(poses[rows.clip(0), :-1], np.arange(-window, 1) / rate, travel - travel[-1])


class SlidingFeatures:
    """What `extract` gives for each `window_motion` of a stream, for people in numbered slots."""

    def __init__(self, features: FeatureSet, window: int, rate: float) -> None:
        self._features, self._window, self._rate = features, window, rate
        self._sampled = features.sampled(window) + features.lag
        self._history: dict[int, deque[list[np.ndarray]]] = {}
        """For each slot and recent step: the signatures of each kind of subposes, and then the pose."""
        self._paths = {
            key: _SlidingPaths(block.temporal, window)
            for key, block in features.blocks.items()
            if block.temporal
        }

    def reset(self, slot: int) -> None:
        self._history[slot] = deque(maxlen=self._features.lag + self._window + 1)
        for paths in self._paths.values():
            paths.started.discard(slot)

    def advance(self, slots: np.ndarray, poses: np.ndarray) -> np.ndarray:
        """(n,) slots and (n, points + 1, dims) conditioned poses -> (n, features.size) float32."""
        features = self._features
        rows = np.empty((len(slots), features.size), np.float32)
        spatial = [spatial_signatures(poses[:, :-1], subposes) for subposes in features.subposes]
        for index, slot in enumerate(slots.tolist()):
            history = self._history[slot]
            newest = [values[index].copy() for values in (*spatial, poses)]
            if not history:
                still = newest[-1].copy()
                still[-1] = 0
                history.extend([[*newest[:-1], still]] * (features.lag + self._window))
            history.append(newest)
            self._fill(rows[index], slot, history)
        return rows

    def _fill(self, row: np.ndarray, slot: int, history: Sequence[list[np.ndarray]]) -> None:
        features, poses = self._features, np.array([step[-1] for step in history])
        motion = window_motion(poses, len(poses) - 1, self._window, features.lag, self._rate)
        for (name, index), out in features.split(row).items():
            if name == "S-J":
                out[:] = motion.poses[self._sampled].transpose(0, 2, 1)
            elif name == "S-PSF":
                np.stack([history[step][index] for step in self._sampled], out=out)
            elif name == "T-J-PSF":
                paths = joint_paths(motion, timed=features.joint_paths.time != "independent")
                terms = self._paths[name, index].advance(slot, paths.__getitem__)
                out[:] = terms[:, features.joint_paths.kept(features.dim)]
            elif name == "T-S-PSF":
                point_at = partial(_lead_lag_point, history, index, features.lag)
                out[:] = self._paths[name, index].advance(slot, point_at).reshape(out.shape)
            else:
                paths = joint_paths(motion, timed=False).reshape(self._window + 1, -1, 1)
                out[:] = self._paths[name, index].advance(slot, paths.__getitem__)


def _lead_lag_point(history: Sequence[list[np.ndarray]], index: int, lag: int, step: int) -> np.ndarray:
    return np.array([history[step + lag - delay][index].ravel() for delay in range(lag + 1)])


class _SlidingPaths:
    """The signatures of one block of temporal features."""

    def __init__(self, settings: Temporal, window: int) -> None:
        self._settings, self._window, self._spans = settings, window, settings.spans(window)
        self._bank: SignatureBank | None = None
        self.started: set[int] = set()

    def advance(self, slot: int, point_at: PointAt) -> np.ndarray:
        """(intervals, terms, paths) after the window's last step; for a newcomer, after all its steps."""
        level, window, reset = self._settings.level, self._window, self._settings.invisibility_reset
        steps = range(window - 1 if slot in self.started else 0, window + 1)
        points = np.array([point_at(step) for step in steps], np.float32)
        increments = np.diff(with_constant(points, 1) if reset else points, axis=0)
        _, dim, count = increments.shape
        if self._bank is None:
            intervals = [(window - last, window - first) for first, last in self._spans]
            self._bank = SignatureBank(dim, level, intervals, count)
        if slot not in self.started:
            self._bank.reset(slot)
            self.started.add(slot)
        for increment in increments:
            terms = self._bank.advance_by(np.array([slot]), increment.T[None].copy())[0]
        for visible, (_, last) in zip(terms, self._spans, strict=True) if reset else ():
            vanishing = interval_signatures(invisibility_reset(point_at(last)[None]), level, [(0, 2)])
            visible[:] = concatenated(visible, vanishing[0], dim, level)
        return terms
