"""Tucker's decomposition of one window by alternating least squares, sweep for sweep as TensorLy does it."""

import numpy as np

from streamsig.glds.eigen import leading_eigenvectors

TOLERANCE = 1e-4
"""Sweeps end when the relative error changes by less than this."""
MAX_SWEEPS = 100


def tucker(window: np.ndarray, ranks: tuple[int, ...], order: int) -> tuple[np.ndarray, ...]:
    """The approximation of a window, (steps, rows, columns), as temporal' @ spatial.

    Returns the squared lengths of the rows of `spatial`, (order,), the orthonormal temporal factor,
    (order, steps), and `spatial`, (order, rows * columns): the core times its two spatial factors.
    """
    steps, rows, columns = window.shape
    row_rank, column_rank, frames = min(ranks[0], rows), min(ranks[1], columns), window.reshape(steps, -1)
    total, error = max(np.vdot(frames, frames), 1e-300), 0.0
    temporal, by_column = _factor(frames, order)[1], _factor(window.reshape(-1, columns).T, column_rank)[1]
    for sweep in range(MAX_SWEEPS):
        brief = (temporal @ frames).reshape(order, rows, columns)
        by_row = _factor((brief @ by_column.T).swapaxes(0, 1).reshape(rows, -1), row_rank)[1]
        by_column = _factor((by_row @ brief).reshape(-1, columns).T, column_rank)[1]
        cores = (by_row @ window @ by_column.T).reshape(steps, -1)
        values, temporal = _factor(cores, order)
        before, error = error, abs(1 - values.sum() / total) ** 0.5
        if sweep > 1 and abs(before - error) < TOLERANCE:
            break
    core = (temporal @ cores).reshape(order, row_rank, column_rank)
    return values, temporal, (by_row.T @ core @ by_column).reshape(order, -1)


def _factor(unfolding: np.ndarray, rank: int) -> tuple[np.ndarray, np.ndarray]:
    """The largest squared singular values of a matrix, and their left vectors as rows."""
    values, vectors = leading_eigenvectors((unfolding @ unfolding.T)[None], rank)
    return values[0], vectors[0]
