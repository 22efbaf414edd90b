"""Tucker's decomposition of one window by alternating least squares, sweep for sweep as TensorLy does it."""

import numpy as np

from streamsig.glds.eigen import REORDER, leading_eigenvectors
from streamsig.kernels import kernel, subroutine

TOLERANCE = 1e-4
"""Sweeps end when the relative error changes by less than this."""
MAX_SWEEPS = 100


@kernel(REORDER, allocates=True)
def tucker(
    window: np.ndarray, rows: int, first_rank: int, second_rank: int, order: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The approximation of a window, (steps, rows * columns), as temporal' @ spatial.

    Returns the squared lengths of the rows of `spatial`, (order,), the orthonormal temporal factor,
    (order, steps), and `spatial`, (order, rows * columns): the core times its two spatial factors.
    """
    steps, columns = len(window), window.shape[1] // rows
    by_column = window.reshape(steps * rows, columns)
    by_row = _swap(window.reshape(steps, rows, columns)).reshape(rows, steps * columns)
    gram = window @ window.T
    total = np.trace(gram)
    values, temporal = _leading(gram, order)
    second = _leading(by_column.T @ by_column, second_rank)[1]
    error = 0.0
    for sweep in range(MAX_SWEEPS):
        if len(temporal) == 0:
            break
        brief = _swap((temporal @ window).reshape(len(temporal), rows, columns))
        part = (brief.reshape(-1, columns) @ second.T).reshape(rows, -1)
        first = _leading(part @ part.T, first_rank)[1]
        part = (first @ brief.reshape(rows, -1)).reshape(-1, columns)
        second = _leading(part.T @ part, second_rank)[1]
        part = (first @ by_row).reshape(-1, columns) @ second.T
        part = _swap(part.reshape(len(first), steps, len(second))).reshape(steps, len(first) * len(second))
        values, temporal = _leading(part @ part.T, order)
        before, error = error, np.sqrt(abs(1 - values.sum() / total))
        if sweep == MAX_SWEEPS - 1 or (sweep > 1 and abs(before - error) < TOLERANCE):
            states = len(temporal)
            core = (temporal @ part).reshape(states * len(first), len(second))
            part = _swap((core @ second).reshape(states, len(first), columns))
            part = first.T @ part.reshape(len(first), states * columns)
            return (
                values,
                temporal,
                _swap(part.reshape(rows, states, columns)).reshape(states, rows * columns),
            )
    return values, temporal, temporal @ window


@subroutine(allocates=True)
def _leading(gram: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """`leading_eigenvectors` of one matrix, without the negligible ones."""
    values, vectors = leading_eigenvectors(gram.reshape(1, len(gram), len(gram)), min(count, len(gram)))
    rank = np.count_nonzero(values)
    return values[0, :rank], vectors[0, :rank]


@subroutine(allocates=True)
def _swap(tensor: np.ndarray) -> np.ndarray:
    """(a, b, c) -> (b, a, c), contiguous."""
    a, b, c = tensor.shape
    result = np.empty((b, a, c))
    for i in range(a):
        for j in range(b):
            for k in range(c):
                result[j, i, k] = tensor[i, j, k]
    return result
