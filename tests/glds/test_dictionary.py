import numpy as np

from streamsig.glds.coding import sparse_codes
from streamsig.glds.dictionary import learn_atoms
from streamsig.glds.grassmann import chordal_distance, projection_kernel


def cost(bases, atoms, penalty=0.05):
    gram, similarities = projection_kernel(atoms, atoms) / 3, projection_kernel(bases, atoms) / 3
    codes = sparse_codes(gram, similarities, penalty)
    return (codes * (codes @ gram - 2 * similarities) + penalty * np.abs(codes)).sum()


def test_each_round_lowers_the_coding_cost(random_bases):
    bases = random_bases(40, spread=1.0)
    costs = [cost(bases, learn_atoms(bases, 5, 0.05, rounds)) for rounds in range(5)]
    assert (np.diff(costs) < 0).all()


def test_atoms_find_the_centres_of_clusters(random_bases):
    bases = np.concatenate([random_bases(40, seed, spread=0.3) for seed in range(3)])
    centres = np.concatenate([random_bases(1, seed, spread=0) for seed in range(3)])
    before = bases.copy()
    atoms = learn_atoms(bases, 3)
    np.testing.assert_array_equal(bases, before)
    np.testing.assert_allclose(atoms @ atoms.mT, np.broadcast_to(np.eye(3), (3, 3, 3)), atol=1e-9)
    learned, samples = (chordal_distance(centres, found).min(axis=1) for found in (atoms, bases))
    assert (learned < samples / 2).all()


def test_few_samples_are_their_own_atoms(random_bases):
    np.testing.assert_array_equal(learn_atoms(random_bases(4), 10), random_bases(4))


def test_samples_that_are_all_empty_or_all_alike_do_no_harm(random_bases):
    assert not learn_atoms(np.zeros((8, 3, 12)), 2).any()
    same = random_bases(8, spread=0)
    assert chordal_distance(learn_atoms(same, 2), same).max() < 1e-6
