"""Moving a body's limbs without changing the length of its bones."""

import numpy as np
from numba import njit
from scipy.sparse.csgraph import breadth_first_order

from streamsig.pose.body import Body
from streamsig.training.rehearsal.variation import ease, wander


class Limbs:
    """The body as a tree that hangs from its anchors."""

    def __init__(self, body: Body) -> None:
        self.body = body
        root = body.points
        graph = np.zeros((root + 1, root + 1))
        graph[body.bones[:, 0], body.bones[:, 1]] = graph[root, body.anchors] = 1
        order, self.parents = breadth_first_order(graph, root, directed=False)
        chains: dict[int, list[int]] = {}
        first_of: dict[int, int] = {}
        for joint in order[1:].tolist():
            if (parent := self.parents[joint]) != root:
                first_of[joint] = first_of.get(parent, joint)
                chains.setdefault(first_of[joint], []).append(joint)
        self.chains = [np.array(chain) for chain in chains.values()]
        """Each limb's joints, parents first."""
        self._joints = np.array([joint for chain in self.chains for joint in chain], np.int64)
        self._sides = np.sign(body.rest[[first_of[joint] for joint in self._joints], 0]).astype(float)

    def swung(self, poses: np.ndarray, chain: np.ndarray, turns: np.ndarray) -> np.ndarray:
        """Each bone turned by its own (steps, bones, 3) rotation vectors, on top of its parent's turn."""
        return _swing(poses.astype(float), chain, self.parents, np.ascontiguousarray(turns))

    def restyled(self, poses: np.ndarray, rng: np.random.Generator, angle: float) -> np.ndarray:
        """The same motion with every limb held a little differently."""
        turns = angle * wander(rng, len(poses), 2 * self.body.rate, len(self._joints), 3)
        return self.swung(poses, self._joints, turns)

    def between(self, start: np.ndarray, end: np.ndarray, steps: int, rng: np.random.Generator) -> np.ndarray:
        """A way from one pose to another, on which the limbs swing out along a random arc."""
        shares = ease(np.arange(1, steps + 1) / (steps + 1))
        arcs = np.zeros((len(self._joints), 3))
        arcs[:, 0], arcs[:, 2] = rng.uniform(-0.3, 1) * self._sides, -rng.uniform(-0.1, 1)
        return _between(start.astype(float), end.astype(float), shares, self._joints, self.parents, arcs)


@njit(cache=True, nogil=True)
def _swing(poses: np.ndarray, joints: np.ndarray, parents: np.ndarray, turns: np.ndarray) -> np.ndarray:
    result, dims = poses.copy(), poses.shape[2]
    place = np.full(len(parents), -1)
    for index, joint in enumerate(joints):
        place[joint] = index
    for step in range(len(poses)):
        for joint in joints:
            here, above = poses[step, joint], poses[step, parents[joint]]
            x, y, z = here[0] - above[0], here[1] - above[1], here[-1] - above[-1] if dims == 3 else 0.0
            bone = joint
            while place[bone] >= 0:  # Rodrigues' formula, for this bone and then each above it
                a = turns[step, place[bone], 0]
                b = turns[step, place[bone], 1]
                c = turns[step, place[bone], 2]
                angle = np.sqrt(a * a + b * b + c * c) + 1e-12
                cos, sin = np.cos(angle), np.sin(angle) / angle
                along = (a * x + b * y + c * z) * (1 - cos) / angle**2
                x, y, z = (
                    x * cos + (b * z - c * y) * sin + a * along,
                    y * cos + (c * x - a * z) * sin + b * along,
                    z * cos + (a * y - b * x) * sin + c * along,
                )
                bone = parents[bone]
            for axis in range(dims):
                result[step, joint, axis] = result[step, parents[joint], axis] + (x, y, z)[axis]
    return result


@njit(cache=True, nogil=True)
def _between(
    start: np.ndarray,
    end: np.ndarray,
    shares: np.ndarray,
    joints: np.ndarray,
    parents: np.ndarray,
    arcs: np.ndarray,
) -> np.ndarray:
    dims = start.shape[1]
    poses, bone = np.empty((len(shares), *start.shape)), np.empty(dims)
    for pose, share in zip(poses, shares):  # noqa: B905
        for joint in range(len(start)):
            for axis in range(dims):
                pose[joint, axis] = (1 - share) * start[joint, axis] + share * end[joint, axis]
        for index, joint in enumerate(joints):
            parent, before, after, change, length = parents[joint], 0.0, 0.0, 0.0, 0.0
            for axis in range(dims):
                first, last = start[joint, axis] - start[parent, axis], end[joint, axis] - end[parent, axis]
                before, after, change = before + first**2, after + last**2, change + (last - first) ** 2
                bone[axis] = (1 - share) * first + share * last
            for axis in range(dims):
                bone[axis] += (
                    share * (1 - share) * arcs[index, axis] * change / (before**0.5 + after**0.5 + 1e-6)
                )
                length += bone[axis] ** 2
            # In a picture a bone may look shorter on the way.
            stretch = (
                ((1 - share) * before**0.5 + share * after**0.5) / (length**0.5 + 1e-6) if dims == 3 else 1.0
            )
            for axis in range(dims):
                pose[joint, axis] = pose[parent, axis] + stretch * bone[axis]
    return poses
