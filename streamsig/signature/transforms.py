"""Path transformations: extra coordinates that let a truncated signature see more.

Paths are (points, dim, paths), as `batch.interval_signatures` takes them.
"""

import numpy as np


def with_constant(paths: np.ndarray, values: np.ndarray | float) -> np.ndarray:
    """One more axis, the same for all paths: a number, or one for each point, such as its time."""
    result = np.empty((len(paths), paths.shape[1] + 1, paths.shape[2]), paths.dtype)
    result[:, :-1] = paths
    result[:, -1] = np.reshape(values, (-1, 1))
    return result


def lead_lag(series: np.ndarray, dim: int) -> np.ndarray:
    """(dim - 1 + points, paths) numbers -> paths whose axis k is the series k steps earlier. It is a view.

    >>> lead_lag(np.array([[0], [0], [1], [2], [3]]), 3)[..., 0].tolist()
    [[1, 0, 0], [2, 1, 0], [3, 2, 1]]
    """
    return np.lib.stride_tricks.sliding_window_view(series, dim, axis=0).transpose(0, 2, 1)[:, ::-1]


def invisibility_reset(paths: np.ndarray) -> np.ndarray:
    """Paths that turn invisible at their end and then go to the origin, which shows where they were.

    >>> invisibility_reset(np.array([[[4]], [[5]]]))[..., 0].tolist()
    [[4, 1], [5, 1], [5, 0], [0, 0]]
    """
    longer = np.concatenate([paths, paths[-1:], np.zeros_like(paths[-1:])])
    return with_constant(longer, np.arange(len(longer)) < len(paths))
