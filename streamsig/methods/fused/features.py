"""The default model's features: signatures and moments of recent intervals, and gLDS subspaces."""

from typing import Literal

import msgspec
import numpy as np

from streamsig.arrays import require, require_array, require_indices
from streamsig.glds.grassmann import projection_kernel
from streamsig.glds.sliding import SubspaceBank
from streamsig.glds.subspace import Dynamics
from streamsig.kernels import compact, copy, kernel
from streamsig.pose.body import Body
from streamsig.signature.chen import term_count
from streamsig.signature.moments import MomentBank
from streamsig.signature.sliding import SignatureBank

Intervals = tuple[tuple[int, int], ...]
Signal = Literal["pose", "channels"]
MAX_WINDOW = 1024
TIME_STEP = 1 / 16
SHORTEST = 0.05
"""Body radii. The direction between joints closer than this fades out, because it is noise."""


class Subspaces(msgspec.Struct, frozen=True, eq=False):
    """How alike the dynamics of a trailing window are to each of a few learned ones."""

    source: Signal
    columns: np.ndarray
    """Which numbers of the flattened pose or channels make a frame."""
    window: int
    refit_every: int
    dynamics: Dynamics
    atoms: np.ndarray
    """(atoms, order, blocks * columns)."""
    quiet: float
    """The motion, in body radii, at which a similarity counts half, since jitter has a subspace too."""


class FeatureSpec(msgspec.Struct, frozen=True, eq=False):
    """Everything that defines the features. Intervals count steps back from the present."""

    pairs: np.ndarray
    """(pairs, 2): joints whose distance and direction are channels."""
    moment_intervals: Intervals
    path_intervals: Intervals
    level: int
    """Of the signatures of each joint, and of the origin, against time."""
    subspaces: tuple[Subspaces, ...]

    def check(self, body: Body) -> None:
        require_indices(self.pairs, "pairs", body.points, None, 2)
        intervals = self.moment_intervals + self.path_intervals
        require(len(intervals) <= 128 and all(0 <= a < b <= MAX_WINDOW for a, b in intervals), "intervals")
        require(0 < self.level <= 5 and len(self.subspaces) <= 32, "features")
        for system in self.subspaces:
            width = body.points * body.dims if system.source == "pose" else self.channels(body)
            require_indices(system.columns, "columns", width, None)
            length = system.dynamics.blocks * len(system.columns)
            require_array(system.atoms, "atoms", None, system.dynamics.order, length)
            require(length > 0 and len(system.atoms) > 0 and not system.dynamics.ranks, "atoms")
            require(
                2 < system.window <= MAX_WINDOW
                and 0 < system.refit_every <= MAX_WINDOW
                and 1e-6 < system.quiet < 1e6,
                "window",
            )

    def channels(self, body: Body) -> int:
        """Each pair's distance, then its direction by axis; the origin's velocity counts as one more pair."""
        return (len(self.pairs) + 1) * (body.dims + 1)

    def shapes(self, body: Body) -> list[tuple[int, ...]]:
        """The blocks of a feature vector: moments, signatures, then each group of subspaces."""
        return [
            (len(self.moment_intervals), 2, body.dims + 1, len(self.pairs) + 1),
            (len(self.path_intervals), term_count(body.dims + 1, self.level), body.points + 1),
            *((len(system.atoms),) for system in self.subspaces),
        ]

    def size(self, body: Body) -> int:
        return sum(int(np.prod(shape)) for shape in self.shapes(body))


class FeatureBank:
    """The sliding features of any number of people, each in a numbered slot, in training and live."""

    def __init__(self, spec: FeatureSpec, body: Body) -> None:
        self._spec, self._rate, self._size = spec, float(body.rate), spec.size(body)
        self._pairs = spec.pairs.astype(np.int64)
        self._moments = MomentBank(spec.moment_intervals or [(0, 1)], spec.channels(body))
        self._signatures = SignatureBank(
            body.dims + 1, spec.level, spec.path_intervals or [(0, 1)], body.points + 1
        )
        self._subspaces = [
            SubspaceBank(system.columns.shape, system.window, system.dynamics, system.refit_every)
            for system in spec.subspaces
        ]
        self._atoms = [system.atoms.astype(np.float32) for system in spec.subspaces]
        self._previous = np.zeros((0, body.points, body.dims), np.float32)
        self._similarity = np.zeros((0, sum(map(len, self._atoms))), np.float32)
        self._used = [int(np.prod(shape)) for shape in spec.shapes(body)[:2]]

    def reset(self, slot: int) -> None:
        self._moments.reset(slot)
        self._signatures.reset(slot)
        for bank in self._subspaces:
            bank.reset(slot)
        if (missing := slot + 1 - len(self._previous)) > 0:
            self._previous = np.pad(self._previous, [(0, missing), (0, 0), (0, 0)])
            self._similarity = np.pad(self._similarity, [(0, missing), (0, 0)])
        self._previous[slot] = np.nan

    def advance(self, slots: np.ndarray, poses: np.ndarray, wanted: np.ndarray | None = None) -> np.ndarray:
        """(n,) slots and (n, points + 1, dims) float32 poses, taken in order -> (n, features) float32.

        With `wanted`, a rising list of rows, only those are returned.
        """
        wanted = np.arange(len(slots)) if wanted is None else wanted
        channels, increments = _channels(slots, poses, self._pairs, self._previous, self._rate)
        features = np.empty((len(wanted), self._size), np.float32)
        moments = self._moments.advance(slots, channels, wanted)
        signatures = self._signatures.advance_by(slots, increments).reshape(len(slots), -1)
        _compress(moments, signatures, self._used[0], self._used[1], wanted, features)
        first = 0
        for system, bank, atoms in zip(self._spec.subspaces, self._subspaces, self._atoms, strict=True):
            frames = poses.reshape(len(slots), -1) if system.source == "pose" else channels
            rows, bases, energy = bank.advance(slots, frames.take(system.columns, axis=1), wanted)
            similarity = (
                projection_kernel(bases, atoms) if len(rows) else self._similarity[:0, : len(atoms)].copy()
            )
            _hold(slots, rows, similarity, energy, system.quiet, self._similarity, first, wanted, features)
            first += len(atoms)
        return features


def signals(poses: np.ndarray, pairs: np.ndarray) -> dict[str, np.ndarray]:
    """What subspaces can be fitted to: (n, points + 1, dims) -> (n, size) for each signal."""
    unused = np.zeros((1, poses.shape[1] - 1, poses.shape[2]), np.float32)
    channels = _channels(np.zeros(len(poses), np.int64), poses, pairs, unused, 1.0)[0]
    return {"pose": poses.reshape(len(poses), -1), "channels": channels}


def _channels(
    slots: np.ndarray, poses: np.ndarray, pairs: np.ndarray, previous: np.ndarray, rate: float
) -> tuple[np.ndarray, np.ndarray]:
    """The channels whose moments are taken, and the step of each path, with time as its last axis."""
    count, paths, dims = poses.shape
    channels = np.zeros((count, dims + 1, len(pairs) + 1), np.float32)
    increments = np.empty((count, paths, dims + 1), np.float32)
    _fill_channels(slots, poses, pairs, previous, rate, channels, increments)
    return channels.reshape(count, -1), increments


@kernel({"contract", "arcp"})
def _fill_channels(
    slots: np.ndarray,
    poses: np.ndarray,
    pairs: np.ndarray,
    previous: np.ndarray,
    rate: float,
    channels: np.ndarray,
    increments: np.ndarray,
) -> None:
    compact()
    count, paths, dims = poses.shape
    for row in range(count):
        pose, before, out = poses[row], previous[slots[row]], channels[row]
        for pair in range(len(pairs)):
            first, second, squares = pairs[pair, 0], pairs[pair, 1], np.float32(0)
            for axis in range(dims):
                out[axis + 1, pair] = offset = pose[second, axis] - pose[first, axis]
                squares += offset * offset
            out[0, pair] = distance = np.sqrt(squares)
            scale = np.float32(1) / (distance + np.float32(SHORTEST))
            for axis in range(dims):
                out[axis + 1, pair] *= scale

        fresh = np.isnan(before[0, 0])
        for axis in range(dims):
            out[axis + 1, -1] = velocity = pose[-1, axis]
            out[0, -1] += velocity * velocity
            increments[row, -1, axis] = velocity / rate
            for joint in range(paths - 1):
                increments[row, joint, axis] = 0 if fresh else pose[joint, axis] - before[joint, axis]
                before[joint, axis] = pose[joint, axis]
        out[0, -1] = np.sqrt(out[0, -1])
        for path in range(paths):
            increments[row, path, dims] = TIME_STEP


@kernel(fastmath=True)
def _compress(
    moments: np.ndarray,
    signatures: np.ndarray,
    moment_count: int,
    term_count: int,
    wanted: np.ndarray,
    out: np.ndarray,
) -> None:
    """Copy the moments and the `wanted` signatures to `out`. Long tails get signed square roots."""
    channels = moments.shape[3]
    for index in range(len(wanted)):
        for interval in range(moment_count // (2 * channels)):
            first = 2 * channels * interval
            copy(moments, index * moments[0].size + first, out, index * out.shape[1] + first, channels)
            spreads, target = moments[index, interval, 1], out[index, first + channels :]
            for channel in range(channels):
                target[channel] = np.sqrt(spreads[channel] + np.float32(0.01))
        terms, target = signatures[wanted[index]], out[index, moment_count:]
        for term in range(term_count):
            target[term] = terms[term] / np.sqrt(abs(terms[term]) + np.float32(0.01))


@kernel()
def _hold(
    slots: np.ndarray,
    rows: np.ndarray,
    similarity: np.ndarray,
    energy: np.ndarray,
    quiet: float,
    held: np.ndarray,
    first: int,
    wanted: np.ndarray,
    out: np.ndarray,
) -> None:
    """Write to `out` the similarity at each slot's latest refit, gated by the motion in its window."""
    compact()
    refit, written, offset = 0, 0, out.shape[1] - held.shape[1] + first
    for row in range(len(slots)):
        latest = held[slots[row], first:]
        if refit < len(rows) and rows[refit] == row:
            gate = energy[refit] ** 2 / (energy[refit] ** 2 + quiet**2)
            for atom in range(similarity.shape[1]):
                latest[atom] = gate * similarity[refit, atom]
            refit += 1
        if written < len(wanted) and wanted[written] == row:
            for atom in range(similarity.shape[1]):
                out[written, offset + atom] = latest[atom]
            written += 1
