"""Tucker's decomposition of one window by alternating least squares, sweep for sweep as TensorLy does it."""

import numpy as np

from streamsig.glds.eigen import kernel, leading_eigenvectors

TOLERANCE = 1e-4
"""Sweeps end when the relative error changes by less than this."""
MAX_SWEEPS = 100


@kernel
def spatial_projection(window: np.ndarray, ranks: tuple[int, int], order: int) -> np.ndarray:
    """A window, (steps, rows, columns), projected on its spatial factors, as (steps, rows * columns).

    The leading singular vectors of the result are the temporal factor of the decomposition.
    """
    steps, rows, columns = window.shape
    by_step, by_column = window.reshape(steps, rows * columns), window.reshape(steps * rows, columns)
    by_row = _swap(window).reshape(rows, steps * columns)
    total = np.dot(window.ravel(), window.ravel())
    temporal = leading_eigenvectors(by_step @ by_step.T, order)[1]
    second = leading_eigenvectors(by_column.T @ by_column, ranks[1])[1]
    if len(temporal) == 0:
        return by_step
    error = 0.0
    for sweep in range(MAX_SWEEPS):
        states = len(temporal)
        brief = _swap((temporal @ by_step).reshape(states, rows, columns))
        part = (brief.reshape(rows * states, columns) @ second.T).reshape(rows, states * len(second))
        first = leading_eigenvectors(part @ part.T, ranks[0])[1]
        part = (first @ brief.reshape(rows, states * columns)).reshape(len(first) * states, columns)
        second = leading_eigenvectors(part.T @ part, ranks[1])[1]
        part = (first @ by_row).reshape(len(first) * steps, columns) @ second.T
        core = _swap(part.reshape(len(first), steps, len(second))).reshape(steps, len(first) * len(second))
        values, temporal = leading_eigenvectors(core @ core.T, order)
        before, error = error, np.sqrt(abs(1 - values.sum() / total))
        if sweep > 1 and abs(before - error) < TOLERANCE:
            break
    by_row = first.T @ (part @ second).reshape(len(first), steps * columns)
    return _swap(by_row.reshape(rows, steps, columns)).reshape(steps, rows * columns)


@kernel
def _swap(tensor: np.ndarray) -> np.ndarray:
    """(a, b, c) -> (b, a, c), contiguous."""
    a, b, c = tensor.shape
    result = np.empty((b, a, c))
    for i in range(a):
        for j in range(b):
            for k in range(c):
                result[j, i, k] = tensor[i, j, k]
    return result
