"""Choosing the features for a body: which pairs, which intervals, which subspaces."""

from collections.abc import Sequence

import numpy as np

from streamsig.glds.dictionary import representatives
from streamsig.glds.grassmann import projection_kernel
from streamsig.glds.subspace import Dynamics, subspaces
from streamsig.methods.fused.features import FeatureSpec, Intervals, Signal, Subspaces, signals
from streamsig.methods.fused.fitting.settings import Settings
from streamsig.pose.body import Body
from streamsig.signature.intervals import dyadic_intervals

CLIP_STEPS = 33
CLIP_SYSTEMS: dict[Signal, Dynamics] = {"pose": Dynamics(5, 5), "channels": Dynamics(4, 4)}
STREAM_MOMENTS = [(0, 2), (2, 4), (0, 4), (4, 8), (0, 8), (8, 16), (16, 32), (32, 64)]
STREAM_PATHS = [(0, 2), (0, 4), (4, 8), (0, 8), (0, 16)]
STREAM_WINDOW = 16
STREAM_PAIRS = 84
REFIT_EVERY = 3
STREAM_ATOMS = 40
SIGNALS: tuple[Signal, ...] = ("pose", "channels")
QUIET = 0.15
CANDIDATES_PER_ATOM = 3


def clip_features(body: Body, settings: Settings, windows: np.ndarray) -> FeatureSpec:
    """For clips stretched to `CLIP_STEPS`. `windows` are a random sample of them."""
    whole = CLIP_STEPS - 1
    intervals, pairs = tuple(dyadic_intervals(whole, 3)), _pairs(body, settings.pairs, windows)
    windows = windows[: CANDIDATES_PER_ATOM * settings.atoms]
    systems = [
        _subspaces(body, pairs, signal, windows[:, 1:], dynamics, whole, settings.atoms)
        for signal, dynamics in CLIP_SYSTEMS.items()
    ]
    return _spec(settings, pairs, intervals, intervals[:4], systems)


def stream_features(body: Body, settings: Settings, windows: np.ndarray) -> FeatureSpec:
    """For trailing windows: fine near the present, coarse further back. `windows` end inside actions."""

    def scaled(intervals: Sequence[tuple[int, int]]) -> Intervals:
        scale = 2 ** round(np.log2(body.rate / 15))
        return tuple(
            dict.fromkeys((int(a * scale), max(int(b * scale), int(a * scale) + 1)) for a, b in intervals)
        )

    pairs, atoms = _pairs(body, min(settings.pairs, STREAM_PAIRS), windows), min(settings.atoms, STREAM_ATOMS)
    systems = [
        _subspaces(body, pairs, signal, windows, Dynamics(3, 3), REFIT_EVERY, atoms) for signal in SIGNALS
    ]
    return _spec(settings, pairs, scaled(STREAM_MOMENTS), scaled(STREAM_PATHS), systems)


def _spec(
    settings: Settings, pairs: np.ndarray, moments: Intervals, paths: Intervals, systems: list[Subspaces]
) -> FeatureSpec:
    return FeatureSpec(
        pairs=pairs,
        moment_intervals=moments if "moments" in settings.families else (),
        path_intervals=paths if "signatures" in settings.families else (),
        level=settings.level,
        subspaces=tuple(systems) if "glds" in settings.families else (),
    )


def _pairs(body: Body, most: int, windows: np.ndarray) -> np.ndarray:
    """All pairs of joints, or the bones and a sample of the others that favours those which vary."""
    pairs = np.stack(np.triu_indices(body.points, 1), axis=1)
    poses = windows[:100, windows.shape[1] * 2 // 3]
    spread = poses.var(axis=0).sum(axis=1)[pairs].sum(axis=1)
    luck = np.random.default_rng(0).exponential(size=len(pairs)) / np.sqrt(spread + 1e-3)
    return pairs[np.sort(np.argsort(luck * ~_is_bone(body, pairs), kind="stable")[:most])]


def _is_bone(body: Body, pairs: np.ndarray) -> np.ndarray:
    return np.isin(pairs @ (body.points, 1), np.sort(body.bones, axis=1) @ (body.points, 1))


def _subspaces(
    body: Body,
    pairs: np.ndarray,
    signal: Signal,
    windows: np.ndarray,
    dynamics: Dynamics,
    refit_every: int,
    atoms: int,
) -> Subspaces:
    """A system of the joints' places or the bones' directions, and the windows that best stand for all."""
    if signal == "pose":
        columns = np.arange(body.points * body.dims)
    else:
        directions = np.arange((body.dims + 1) * (len(pairs) + 1)).reshape(body.dims + 1, -1)[1:, :-1]
        columns = directions[:, _is_bone(body, pairs)].ravel()
    frames = signals(np.concatenate(windows), pairs)[signal][:, columns]
    bases = subspaces(frames.reshape(*windows.shape[:2], -1), dynamics)[0]
    chosen = bases[representatives(projection_kernel(bases, bases), atoms)].astype(np.float16)
    return Subspaces(signal, columns, windows.shape[1], refit_every, dynamics, chosen, QUIET)
