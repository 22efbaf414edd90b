"""Which tensor a run of poses becomes, and which system is fitted to it."""

import math
from typing import Literal

import msgspec
import numpy as np

from streamsig.arrays import require
from streamsig.glds.representations import rigid_bodies, screw_motions
from streamsig.glds.subspace import Dynamics
from streamsig.pose.body import Body

Representation = Literal["2JP", "2RB", "3JP", "3RB", "3SM", "4RB"]
"""The order of the tensor, time included, then joint positions, rigid bodies or screw motions."""
MAX_STEPS = 512
MAX_VIEWS = 16


def frame_shape(representation: Representation, body: Body, views: int, delay: int) -> tuple[int, ...]:
    bones = len(body.bones)
    shapes = {"JP": (body.points, body.dims), "RB": (bones, 3 * body.dims), "SM": (bones * (bones - 1), 6)}
    rows, columns = shapes[representation[1:]]
    matrix = (2 * rows if delay else rows, columns)
    return {"2": (math.prod(matrix),), "3": matrix, "4": (*matrix, views)}[representation[0]]


class Descriptor(msgspec.Struct, frozen=True):
    representation: Representation
    steps: int
    dynamics: Dynamics
    from_rest: bool
    """Whether a frame is its difference from the body's rest pose."""
    views: int = 1
    delay: int = 0
    """If not 0, each frame has the frame this many steps earlier below it, as in a Hankel matrix."""
    bone_axis: Literal[0, 2] = 2
    """For 3SM, the axis along which a bone lies in its own frame. Models up to format 3 used z."""

    def shape(self, body: Body) -> tuple[int, ...]:
        """Of one frame."""
        return frame_shape(self.representation, body, self.views, self.delay)

    def basis_shape(self, body: Body) -> tuple[int, int]:
        return self.dynamics.order, self.dynamics.blocks * math.prod(self.shape(body))

    def check(self, body: Body) -> None:
        require(0 <= self.delay < self.steps - 1 < MAX_STEPS and 0 < self.views <= MAX_VIEWS, "steps")
        require(len(self.dynamics.ranks) in (0, len(self.shape(body))) and all(self.shape(body)), "ranks")

    def matrices(self, body: Body, poses: np.ndarray) -> np.ndarray:
        """Conditioned poses, (..., points + 1, dims) -> (..., rows, columns)."""
        matrices = self._represent(body, poses[..., :-1, :])
        return matrices - self._represent(body, body.rest) if self.from_rest else matrices

    def _represent(self, body: Body, points: np.ndarray) -> np.ndarray:
        if body.people == 1 and "pelvis" in body.joints:
            points = points - points[..., body.joints.index("pelvis"), None, :]
        if self.representation.endswith("JP"):
            return points
        if self.representation == "3SM":
            return screw_motions(points, body.bones, self.bone_axis)
        return rigid_bodies(points, body.bones)
