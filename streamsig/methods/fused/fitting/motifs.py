"""Choosing the motifs of a clip read-out."""

import numpy as np
from msgspec.structs import replace

from streamsig.methods.fused.motifs import Motifs, amount, change, describe
from streamsig.pose.body import Body

WEIGHTS = (1.0, 0.6, 0.4, 1.0, 1.3)
"""The weight of each block that `describe` gives."""
LEAST_SPREADS = (0.2, 0.2, 0.1, 0.5, 0.5)
"""For each block that `describe` gives, the spread below which it is noise, and is not magnified further."""
WIDTH = 0.28
"""How far a motif reaches, as a share of the spread of all frames."""
QUIET_SHARE, LEAST_QUIET = 0.1, 0.02
SAMPLE = 400


def fit_motifs(body: Body, windows: np.ndarray, count: int, rng: np.random.Generator) -> Motifs:
    """Random frames of `windows`, whose histograms get a variance of 1/4. Clustering them gains nothing."""
    windows = windows[: max(SAMPLE, count)]
    velocities = change(windows[:, :, :-1].reshape(*windows.shape[:2], -1))
    velocity, acceleration = (
        max(QUIET_SHARE * float(amount(block).mean()), LEAST_QUIET)
        for block in (velocities, change(velocities))
    )
    blocks = [
        block.reshape(-1, block.shape[2]) for block in describe(body, windows, (velocity, acceleration))
    ]
    spreads = np.maximum([np.sqrt(block.var(axis=0).sum()) for block in blocks], LEAST_SPREADS)
    factors = WEIGHTS / (spreads * np.linalg.norm(WEIGHTS) * WIDTH * np.sqrt(2))
    scale = factors.repeat([block.shape[1] for block in blocks]).astype(np.float32)
    chosen = rng.permutation(len(blocks[0]))[:count]
    frames = (np.hstack([block[chosen] for block in blocks]) * scale).astype(np.float16)
    motifs = Motifs((velocity, acceleration), scale, frames, gain=1.0)
    spread = float(np.sqrt(motifs(body, windows).var(axis=0).sum()))
    return replace(motifs, gain=0.5 / max(spread, 0.3))
