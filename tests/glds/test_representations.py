import numpy as np
import pytest
from scipy.linalg import expm

from streamsig.glds.representations import rigid_bodies, screw_motions

CHAIN = np.array([(joint, joint + 1) for joint in range(19)])
POINTS = np.random.default_rng(0).normal(size=(5, 20, 3))


def motion(twist):
    """The 4 x 4 matrix of a twist."""
    generator = np.zeros((4, 4))
    generator[:3, :3], generator[:3, 3] = np.cross(np.eye(3), twist[:3]), twist[3:]
    return expm(generator)


def test_sizes_are_the_papers():
    assert rigid_bodies(POINTS, CHAIN).shape == (5, 19, 9)
    assert screw_motions(POINTS, CHAIN).shape == (5, 19 * 18, 6)


@pytest.mark.parametrize("axis", [0, 2])
def test_a_twist_takes_one_bone_to_the_other(axis):
    first, last = POINTS[0, :2]
    points = np.array([[0, 0, 0], 2 * np.eye(3)[axis], first, last])
    moved = motion(screw_motions(points, np.array([[0, 1], [2, 3]]), axis)[0])
    np.testing.assert_allclose(moved[:3, 3], first, atol=1e-9)
    np.testing.assert_allclose(moved[:3, axis], (last - first) / np.linalg.norm(last - first), atol=1e-9)


def test_twists_hold_the_angles_between_bones_wherever_the_body_is():
    twists = screw_motions(POINTS, CHAIN)
    np.testing.assert_allclose(screw_motions(POINTS + np.array([1, 2, 3]), CHAIN), twists, atol=1e-9)
    a, b = np.diff(POINTS[0, :3], axis=0)
    cosine = a @ b / np.linalg.norm(a) / np.linalg.norm(b)
    np.testing.assert_allclose(np.linalg.norm(twists[0, 0, :3]), np.arccos(cosine))


def test_flat_parallel_opposite_and_collapsed_bones_are_finite():
    points = np.array([[0, 0], [0, 1], [0, 2], [0, 1], [0, 1.0]])
    assert np.isfinite(screw_motions(points, CHAIN[:4])).all()
