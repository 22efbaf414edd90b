"""Clips as vectors for other classifiers: their similarity to reference subspaces.

A projection matrix has millions of entries, so a clip is described by its kernel with the references.
"""

from collections.abc import Sequence

import numpy as np

from streamsig.glds.grassmann import projection_kernel
from streamsig.methods.glds.fitting.clips import all_bases
from streamsig.methods.glds.fitting.design import clip_systems
from streamsig.pose.body import Body
from streamsig.pose.recording import Recording
from streamsig.training.config import Config
from streamsig.training.workers import chunked

CHUNK = 1024


def learn_references(body: Body, clips: Sequence[Recording], config: Config) -> list[np.ndarray]:
    """For each system, the bases of the adapted clips, evenly thinned to `atoms` at most."""
    rows = np.linspace(0, len(clips) - 1, min(len(clips), config.glds.atoms)).round().astype(int)
    return all_bases(clip_systems(config.glds, body), body, [[clips[row]] for row in rows])


def clip_features(
    body: Body, clips: Sequence[Recording], config: Config, references: Sequence[np.ndarray]
) -> np.ndarray:
    """(clips, references of all systems): the mean squared cosine of the principal angles."""
    systems, rows = clip_systems(config.glds, body), []
    for takes in chunked([[clip] for clip in clips], CHUNK):
        pairs = zip(all_bases(systems, body, takes), references, strict=True)
        rows.append(np.hstack([projection_kernel(bases, atoms) / atoms.shape[1] for bases, atoms in pairs]))
    return np.concatenate(rows)
