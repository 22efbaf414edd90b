"""Choosing the features for a body: which pairs, which intervals, which subspaces."""

from collections.abc import Sequence

import numpy as np

from streamsig.glds.dictionary import representatives
from streamsig.glds.grassmann import projection_kernel
from streamsig.glds.subspace import Dynamics, subspaces
from streamsig.pose.body import Body
from streamsig.recognition.fused.features import FeatureSpec, Intervals, Subspaces
from streamsig.signature.intervals import dyadic_intervals
from streamsig.training.fused.settings import Settings
from streamsig.training.tuning import P

CLIP_STEPS = 33
STREAM_MOMENTS = [(0, 2), (2, 4), (0, 4), (4, 8), (0, 8), (8, 16), (16, 32)]
CONTEXT = [(32, 64)]
"""What came before an action tells something only in recorded streams; in spliced ones it is random."""
STREAM_WINDOW = 16
STREAM_ATOMS = 48
QUIET = 0.15
CANDIDATES_PER_ATOM = 4


def clip_features(body: Body, settings: Settings, windows: np.ndarray) -> FeatureSpec:
    """For clips stretched to `CLIP_STEPS`. `windows` are a random sample of them."""
    window = CLIP_STEPS - 1
    intervals = tuple(dyadic_intervals(window, 3))
    parts = [
        _subspaces(body, windows[:, 1:], dynamics, window, settings.atoms)
        for dynamics in (Dynamics(5, 5), Dynamics(3, 3))
    ]
    return _spec(body, settings, intervals, intervals[:4], parts)


def stream_features(body: Body, settings: Settings, windows: np.ndarray, recorded: bool) -> FeatureSpec:
    """For trailing windows: fine near the present, coarse further back. `windows` end inside actions."""

    def scaled(intervals: Sequence[tuple[int, int]]) -> Intervals:
        scale = 2 ** round(np.log2(body.rate / 15))
        return tuple(
            dict.fromkeys((int(a * scale), max(int(b * scale), int(a * scale) + 1)) for a, b in intervals)
        )

    moments = scaled(P("mi", STREAM_MOMENTS) + (CONTEXT if recorded else []))
    parts = [_subspaces(body, windows, Dynamics(3, 3), 2, min(settings.atoms, STREAM_ATOMS))]
    return _spec(body, settings, moments, scaled(P("pi", [(0, 2), (0, 4), (4, 8), (0, 8), (0, 16)])), parts)


def _spec(
    body: Body, settings: Settings, moments: Intervals, paths: Intervals, parts: list[Subspaces]
) -> FeatureSpec:
    return FeatureSpec(
        pairs=_pairs(body, settings.pairs),
        moment_intervals=moments if "moments" in settings.families else (),
        path_intervals=paths if "signatures" in settings.families else (),
        level=settings.level,
        subspaces=tuple(parts) if "glds" in settings.families else (),
    )


def _pairs(body: Body, most: int) -> np.ndarray:
    """All pairs of joints, or the bones and a fixed sample of the others."""
    pairs = np.stack(np.triu_indices(body.points, 1), axis=1)
    is_bone = np.isin(pairs @ (body.points, 1), np.sort(body.bones, axis=1) @ (body.points, 1))
    order = np.argsort(np.random.default_rng(0).random(len(pairs)) - is_bone)
    return pairs[np.sort(order[:most])]


def _subspaces(
    body: Body, windows: np.ndarray, dynamics: Dynamics, refit_every: int, atoms: int
) -> Subspaces:
    windows = windows[: CANDIDATES_PER_ATOM * atoms, :, :-1]
    bases = subspaces(windows.reshape(*windows.shape[:2], -1), dynamics)[0]
    chosen = bases[representatives(projection_kernel(bases, bases), atoms)].astype(np.float16)
    return Subspaces(np.arange(body.points), windows.shape[1], refit_every, dynamics, chosen, QUIET)
