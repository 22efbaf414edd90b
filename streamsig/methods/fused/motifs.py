"""Which moments a clip passes through, in whatever order: a histogram over some frames of the training set.

A frame is described by its pose, velocity and acceleration. The last two are relative to the clip's own, so
that a small and a large performance look alike.
"""

import msgspec
import numpy as np

from streamsig.arrays import require, require_array
from streamsig.methods.fused.features import SHORTEST
from streamsig.pose.body import Body


class Motifs(msgspec.Struct, frozen=True, eq=False):
    quiet: tuple[float, float]
    """Added to a clip's own velocity and acceleration before dividing by them, so that jitter stays small."""
    scale: np.ndarray
    """(size,) factors on a frame's description."""
    frames: np.ndarray
    """(motifs, size), already scaled. Each frame of a clip is shared among them by exp(-distance ** 2)."""
    gain: float

    def check(self, body: Body) -> None:
        size = (len(body.bones) + 3 * body.points + 1) * body.dims
        require_array(self.scale, "motifs", size)
        require_array(self.frames, "motifs", None, size)
        require(len(self.frames) > 0 and all(1e-6 < x < 1e6 for x in (*self.quiet, self.gain)), "motifs")

    def __call__(self, body: Body, windows: np.ndarray) -> np.ndarray:
        """(n, steps, points + 1, dims) -> (n, motifs) float32: the square root of each motif's share."""
        described = np.concatenate(describe(body, windows, self.quiet), axis=2)
        described *= self.scale
        frames = self.frames.astype(np.float32)
        shares = described.reshape(-1, described.shape[2]) @ (2 * frames.T)
        shares -= np.einsum("ij,ij->i", frames, frames)
        shares -= shares.max(axis=1, keepdims=True)
        np.exp(np.maximum(shares, -30, out=shares), out=shares)  # smaller numbers are slow
        shares = shares.reshape(*windows.shape[:2], -1)
        weights = 1 / (windows.shape[1] * shares.sum(axis=2))
        return np.float32(self.gain) * np.sqrt((weights[:, None] @ shares)[:, 0])


def describe(body: Body, windows: np.ndarray, quiet: tuple[float, float]) -> list[np.ndarray]:
    """Each (n, steps, size): bones' directions, places, the origin's velocity, velocities, accelerations."""
    joints = windows[:, :, :-1]
    bones = joints[:, :, body.bones[:, 1]] - joints[:, :, body.bones[:, 0]]
    bones /= np.sqrt(np.einsum("...i,...i->...", bones, bones))[..., None] + SHORTEST
    places = joints.reshape(*windows.shape[:2], -1)
    velocities = change(places)
    return [
        bones.reshape(*windows.shape[:2], -1),
        places,
        windows[:, :, -1],
        *(
            block / (amount(block) + floor)[:, None, None]
            for block, floor in zip((velocities, change(velocities)), quiet, strict=True)
        ),
    ]


def change(values: np.ndarray) -> np.ndarray:
    """(n, steps, size): the next step less the one before."""
    padded = np.concatenate([values[:, :1], values, values[:, -1:]], axis=1)
    return padded[:, 2:] - padded[:, :-2]


def amount(values: np.ndarray) -> np.ndarray:
    """(n, steps, size) -> (n,): the root mean square length."""
    return np.sqrt(np.einsum("ijk,ijk->i", values, values) / values.shape[1])
