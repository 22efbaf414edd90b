import numpy as np
from scipy.linalg import subspace_angles

from streamsig.glds import grassmann
from streamsig.glds.grassmann import chordal_distance, projection_kernel


def test_the_distance_is_that_of_the_projection_matrices(random_bases):
    bases, atoms = random_bases(5), random_bases(4, seed=1)
    bases[0, 1:] = 0
    differences = (bases.mT @ bases)[:, None] - atoms.mT @ atoms
    np.testing.assert_allclose(chordal_distance(bases, atoms), np.linalg.norm(differences, axis=(2, 3)))


def test_the_kernel_sums_the_squared_cosines_of_the_principal_angles(random_bases, monkeypatch):
    monkeypatch.setattr(grassmann, "_BLOCK", 80)
    bases, atoms = random_bases(5), random_bases(4, seed=1)
    expected = [[(np.cos(subspace_angles(x.T, y.T)) ** 2).sum() for y in atoms] for x in bases]
    np.testing.assert_allclose(projection_kernel(bases, atoms), expected)


def test_the_choice_of_basis_does_not_matter(random_bases):
    bases = random_bases(6)
    others = np.linalg.qr(np.random.default_rng(1).normal(size=(6, 3, 3)))[0] @ bases
    np.testing.assert_allclose(chordal_distance(others, bases), chordal_distance(bases, bases), atol=1e-6)


def test_the_triangle_inequality_holds(random_bases):
    distance = chordal_distance(random_bases(20, spread=0.5), random_bases(20, spread=0.5))
    assert (distance[:, None] <= distance[:, :, None] + distance + 1e-6).all()
