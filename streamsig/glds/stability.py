"""Making a transition matrix stable: no eigenvalue outside the unit circle."""

import numpy as np

from streamsig.glds.eigen import kernel, leading_eigenvectors

_SQUARINGS = 24
_MAX_CONSTRAINTS = 50
_MAX_SWEEPS = 200
_HALVINGS = 20


@kernel
def excess_radius(matrix: np.ndarray) -> float:
    """The spectral radius if it is above 1, and else 1, from the growth of the powers (Gelfand's formula)."""
    power, spare = matrix.copy(), np.empty_like(matrix)
    log_radius, weight = 0.0, 0.5
    for _ in range(_SQUARINGS):
        squares = 1e-300
        for entry in power.flat:
            squares += entry**2
        log_radius += weight * np.log(squares)
        if log_radius <= 0:  # a norm bounds the radius from above
            return 1.0
        for i in range(len(power)):
            for j in range(len(power)):
                total = 0.0
                for k in range(len(power)):
                    total += power[i, k] * power[k, j]
                spare[i, j] = total / squares
        power, spare, weight = spare, power, weight / 2
    return np.exp(log_radius)


@kernel
def constrain(transition: np.ndarray, precision: np.ndarray) -> np.ndarray:
    """A stable matrix that predicts nearly as well as the least-squares `transition`.

    Constraint generation (Siddiqi, Boots and Gordon): while the solution is unstable, its leading singular
    vectors u, v add the constraint u'Av <= 1 to the least-squares problem. The result lies between the last
    solution and the unconstrained one, at the edge of stability. `precision` is the inverse of XX' for
    the states X that were predicted from.
    """
    if excess_radius(transition) == 1:
        return transition
    order = len(transition)
    left, right = np.zeros((_MAX_CONSTRAINTS, order)), np.zeros((_MAX_CONSTRAINTS, order))
    pulls, multipliers = np.zeros((_MAX_CONSTRAINTS, order)), np.zeros(_MAX_CONSTRAINTS)
    solution = transition.copy()
    for count in range(_MAX_CONSTRAINTS):
        values, vectors = leading_eigenvectors(solution.T @ solution, 1)
        for i in range(order):
            right[count, i] = vectors[0, i]
            for j in range(order):
                left[count, i] += solution[i, j] * vectors[0, j] / np.sqrt(values[0])
                pulls[count, i] += precision[i, j] * vectors[0, j]
        _satisfy(solution, left, right, pulls, multipliers[: count + 1])
        if excess_radius(solution) == 1:
            break
    else:
        return solution / excess_radius(solution)
    step = transition - solution
    for _ in range(_HALVINGS):
        step /= 2
        if excess_radius(solution + step) == 1:
            solution += step
    return solution


@kernel
def _satisfy(
    solution: np.ndarray, left: np.ndarray, right: np.ndarray, pulls: np.ndarray, multipliers: np.ndarray
) -> None:
    """Move `solution` to the optimum of the quadratic program, by ascent on one multiplier at a time."""
    order = len(solution)
    for _ in range(_MAX_SWEEPS):
        largest = 0.0
        for row in range(len(multipliers)):
            excess, curvature = -1.0, 0.0
            for i in range(order):
                curvature += right[row, i] * pulls[row, i]
                for j in range(order):
                    excess += left[row, i] * solution[i, j] * right[row, j]
            change = max(excess / curvature, -multipliers[row])
            multipliers[row] += change
            largest = max(largest, abs(change) * curvature)
            for i in range(order if change else 0):
                for j in range(order):
                    solution[i, j] -= change * left[row, i] * pulls[row, j]
        if largest < 1e-6:
            return
