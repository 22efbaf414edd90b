"""A skeleton as a matrix: (..., joints, dims) -> (..., rows, columns). A bone is a pair of joints."""

import numpy as np


def rigid_bodies(points: np.ndarray, bones: np.ndarray) -> np.ndarray:
    """(..., bones, 3 * dims): each bone's two ends, and their difference.

    >>> rigid_bodies(np.array([[0, 1], [2, 4]]), np.array([[0, 1]]))
    array([[ 0,  1,  2,  4, -2, -3]])
    """
    first, second = points[..., bones[:, 0], :], points[..., bones[:, 1], :]
    return np.concatenate([first, second, first - second], axis=-1)


def screw_motions(points: np.ndarray, bones: np.ndarray, bone_axis: int = 0) -> np.ndarray:
    """(..., bones * (bones - 1), 6): for each ordered pair of bones, the twist that takes one to the other.

    A twist is the logarithm of a rigid motion: a rotation vector, then a translation part. The motion is
    the shortest turn between the bones' directions and the shift between their first joints, in the first
    bone's frame: the shortest turn that lays it along `bone_axis`. 2D points lie in the plane z = 0.
    """
    points = np.concatenate([points, np.zeros((*points.shape[:-1], 3 - points.shape[-1]))], axis=-1)
    starts = points[..., bones[:, 0], :]
    directions = points[..., bones[:, 1], :] - starts
    source, target = np.nonzero(~np.eye(len(bones), dtype=bool))
    ahead, aside = np.eye(3)[[bone_axis, 0 if bone_axis else 2]]
    axis, angle = (part[..., source, :] for part in _shortest_turn(directions, ahead, aside))
    shift = _rotate(starts[..., target, :] - starts[..., source, :], axis, angle)
    axis, angle = _shortest_turn(ahead, _rotate(directions[..., target, :], axis, angle), aside)
    half, across = angle / 2, np.cross(axis, shift)
    bend = 1 - np.cos(half) / np.sinc(half / np.pi)
    return np.concatenate([angle * axis, shift - half * across + bend * np.cross(axis, across)], axis=-1)


def _shortest_turn(source: np.ndarray, target: np.ndarray, aside: np.ndarray) -> tuple[np.ndarray, ...]:
    """Its unit axis, (..., 3), and angle, (..., 1). Between parallel directions the axis is `aside`."""
    normal = np.cross(source, target)
    sine = np.linalg.norm(normal, axis=-1, keepdims=True)
    axis = np.where(sine > 1e-12, normal / np.maximum(sine, 1e-12), aside)
    return axis, np.arctan2(sine, (source * target).sum(axis=-1, keepdims=True))


def _rotate(vectors: np.ndarray, axis: np.ndarray, angle: np.ndarray) -> np.ndarray:
    """Rodrigues' formula."""
    across = np.cross(axis, vectors)
    return vectors + np.sin(angle) * across + (1 - np.cos(angle)) * np.cross(axis, across)
