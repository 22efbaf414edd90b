"""Choosing the motifs of a clip read-out."""

import numpy as np
from msgspec.structs import replace

from streamsig.methods.fused.motifs import Motifs, amount, change, describe
from streamsig.pose.body import Body

WEIGHTS = (1.0, 0.6, 0.4, 1.0, 1.3)
"""The weight of each part that `describe` gives."""
LEAST_SPREADS = (0.2, 0.2, 0.1, 0.5, 0.5)
"""For each part that `describe` gives, the spread below which it is noise, and is not magnified further."""
WIDTH = 0.28
"""How far a motif reaches, as a share of the spread of all frames."""
QUIET_SHARE, LEAST_QUIET = 0.1, 0.02
SAMPLE = 400


def fit_motifs(body: Body, windows: np.ndarray, count: int, rng: np.random.Generator) -> Motifs:
    """Random frames of `windows`, whose histograms get a variance of 1/4. Clustering them gains nothing."""
    windows = windows[: max(SAMPLE, count)]
    velocities = change(windows[:, :, :-1].reshape(*windows.shape[:2], -1))
    velocity, acceleration = (
        max(QUIET_SHARE * float(amount(part).mean()), LEAST_QUIET)
        for part in (velocities, change(velocities))
    )
    parts = [part.reshape(-1, part.shape[2]) for part in describe(body, windows, (velocity, acceleration))]
    spreads = np.maximum([np.sqrt(part.var(axis=0).sum()) for part in parts], LEAST_SPREADS)
    factors = WEIGHTS / (spreads * np.linalg.norm(WEIGHTS) * WIDTH * np.sqrt(2))
    scale = factors.repeat([part.shape[1] for part in parts]).astype(np.float32)
    chosen = rng.permutation(len(parts[0]))[:count]
    frames = (np.hstack([part[chosen] for part in parts]) * scale).astype(np.float16)
    motifs = Motifs((velocity, acceleration), scale, frames, gain=1.0)
    spread = float(np.sqrt(motifs(body, windows).var(axis=0).sum()))
    return replace(motifs, gain=0.5 / max(spread, 0.3))
