import numpy as np
import pytest

from streamsig.glds.stability import constrain, excess_radius


def radius(matrix):
    return np.abs(np.linalg.eigvals(matrix)).max()


def growing_series(seed):
    """States of an unstable system, (steps, order), and the least-squares fit to them."""
    rng = np.random.default_rng(seed)
    order = 2 + seed % 7
    truth = rng.normal(size=(order, order))
    truth *= 1.15 / radius(truth)
    states = [rng.normal(size=order)]
    for _ in range(30):
        states.append(truth @ states[-1] + 0.3 * rng.normal(size=order))
    return np.array(states), np.linalg.lstsq(states[:-1], states[1:])[0].T


@pytest.mark.parametrize("size", [0.01, 0.4, 1, 1e6])
def test_the_radius_agrees_with_the_eigenvalues(size):
    for matrix in size * np.random.default_rng(0).normal(size=(20, 6, 6)):
        assert excess_radius(matrix) == pytest.approx(max(radius(matrix), 1), rel=1e-5)


def test_a_large_norm_is_not_mistaken_for_instability():
    assert excess_radius(np.array([[0.9, 1e4], [0, 0.9]])) == 1


def test_a_stable_matrix_is_kept():
    matrix = np.array([[0.5, 3.0], [0.0, 0.5]])
    np.testing.assert_array_equal(constrain(matrix, np.eye(3, 2)), matrix)


@pytest.mark.parametrize("seed", range(14))
def test_constraints_end_at_the_edge_of_stability(seed):
    states, fitted = growing_series(seed)
    assert 0.999 < radius(constrain(fitted, states)) <= 1 < radius(fitted)


def test_constraints_predict_better_than_clipping_the_singular_values():
    for states, fitted in map(growing_series, range(14)):
        left, values, right = np.linalg.svd(fitted)
        ours, clipped = (
            np.linalg.norm(states[1:] - states[:-1] @ matrix.T)
            for matrix in (constrain(fitted, states), left * np.minimum(values, 1) @ right)
        )
        assert ours < clipped


def test_constraints_touch_only_the_mode_that_grows():
    stable = constrain(np.diag([1.5, 0.8]), np.eye(3, 2))
    np.testing.assert_allclose(stable, np.diag([1.0, 0.8]), atol=1e-5)
