import numpy as np
import pytest
from sklearn.linear_model import Lasso

from streamsig.glds.coding import residuals, sparse_codes
from streamsig.glds.grassmann import projection_kernel


def embedded(bases):
    """The projection matrices as unit vectors."""
    return (bases.mT @ bases).reshape(len(bases), -1) / np.sqrt(3)


@pytest.mark.parametrize("penalty", [0.01, 0.3])
def test_codes_are_the_lasso_of_the_projection_matrices(random_bases, penalty):
    atoms, queries = random_bases(15), random_bases(4, seed=1)
    codes = sparse_codes(projection_kernel(atoms, atoms) / 3, projection_kernel(queries, atoms) / 3, penalty)
    lasso = Lasso(penalty / 2 / 144, fit_intercept=False, tol=1e-10).fit(
        embedded(atoms).T, embedded(queries).T
    )
    np.testing.assert_allclose(codes, lasso.coef_, atol=1e-3)


def test_an_atom_is_coded_by_itself_and_an_empty_one_is_not_used(random_bases):
    atoms = random_bases(6)
    atoms[0] = 0
    gram = projection_kernel(atoms, atoms) / 3
    np.testing.assert_allclose(sparse_codes(gram, gram, 0.01), np.diag([0, 1, 1, 1, 1, 1]), atol=0.01)


def test_residuals_are_what_each_class_leaves_unexplained(random_bases):
    groups = [random_bases(6, seed, spread=0.4) for seed in range(3)]
    atoms, queries = np.concatenate([group[1:] for group in groups]), np.stack([group[0] for group in groups])
    owners = np.repeat(np.arange(3), 5)
    gram, similarities = projection_kernel(atoms, atoms) / 3, projection_kernel(queries, atoms) / 3
    codes = sparse_codes(gram, similarities, 0.01)
    result = residuals(gram, similarities, codes, owners, 3)
    for label in range(3):
        left = embedded(queries) - codes * (owners == label) @ embedded(atoms)
        np.testing.assert_allclose(result[:, label], (left**2).sum(axis=1))
    assert result.argmin(axis=1).tolist() == [0, 1, 2]
