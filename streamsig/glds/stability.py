"""Making a transition matrix stable: no eigenvalue outside the unit circle."""

import numpy as np

from streamsig.glds.eigen import REORDER
from streamsig.kernels import compact, kernel

_SQUARINGS = 24
_MAX_CONSTRAINTS = 100
_HALVINGS = 20
_BOUND = 0.999
"""The bound of a constraint. With 1, solutions would near the stable ones without ever reaching them."""


def excess_radius(matrix: np.ndarray) -> float:
    """The spectral radius if it is above 1, and else 1."""
    return gelfand_radius(np.array([matrix, matrix], float))


@kernel(REORDER)
def gelfand_radius(powers: np.ndarray) -> float:
    """`excess_radius(powers[0])`, from the growth of its powers. `powers`, (2, n, n), is overwritten."""
    compact()
    size, log_radius, weight = powers.shape[1], 0.0, 0.5
    for squaring in range(_SQUARINGS):
        now, squares = squaring & 1, 1e-300
        for i in range(size):
            for j in range(size):
                squares += powers[now, i, j] * powers[now, i, j]
        log_radius += weight * np.log(squares)
        if log_radius <= 0:  # a norm bounds the radius from above
            return 1.0
        for i in range(size):
            for j in range(size):
                total = 0.0
                for k in range(size):
                    total += powers[now, i, k] * powers[now, k, j]
                powers[1 - now, i, j] = total / squares
        weight /= 2
    return np.exp(log_radius)


def constrain(transition: np.ndarray, states: np.ndarray) -> np.ndarray:
    """A stable matrix near the least-squares `transition` that was fitted to `states`, (steps, order).

    Constraint generation (Siddiqi, Boots and Gordon): while the solution is unstable, its leading singular
    vectors u, v add the constraint u'Av <= 1 to the least-squares problem. The result lies between the last
    solution and the unconstrained one, at the edge of stability.
    """
    from scipy.optimize import nnls

    if excess_radius(transition) == 1:
        return transition
    # The error that `transition + change @ whitening` adds is |change|^2, so each quadratic program asks for
    # the nearest point of a polyhedron, which Lawson and Hanson reduce to non-negative least squares.
    _, values, axes = np.linalg.svd(states[:-1], full_matrices=False)
    values = np.maximum(values, 1e-6 * values[0])
    whitening = axes * (values[-1] / values)[:, None]
    solution, target = transition, np.append(np.zeros(transition.size), 1)
    constraints = np.empty((_MAX_CONSTRAINTS, len(target)))
    for count in range(1, _MAX_CONSTRAINTS + 1):
        left, _, right = np.linalg.svd(solution)
        u, v = left[:, 0], right[0]
        row = np.append(-np.outer(u, whitening @ v), u @ transition @ v - _BOUND)
        constraints[count - 1] = row / np.linalg.norm(row)
        rest = nnls(constraints[:count].T, target, maxiter=100 * count)[0] @ constraints[:count] - target
        solution = transition - (rest[:-1] / rest[-1]).reshape(transition.shape) @ whitening
        if excess_radius(solution) == 1:
            return _edge_of_stability(solution, transition)
    return solution / excess_radius(solution)


def _edge_of_stability(stable: np.ndarray, unstable: np.ndarray) -> np.ndarray:
    for _ in range(_HALVINGS):
        middle = (stable + unstable) / 2
        stable, unstable = (middle, unstable) if excess_radius(middle) == 1 else (stable, middle)
    return stable
