"""Checks on what a model holds. Compiled kernels do not check bounds, so a stored model must pass these."""

import numpy as np

from streamsig.errors import StreamsigError

LARGEST = 1e12


def require(condition: bool, name: str) -> None:
    if not condition:
        raise StreamsigError(f"the values of `{name}` do not fit together")


def require_array(array: np.ndarray, name: str, *shape: int | None) -> None:
    """Numbers of a sane size in this shape; None is any length."""
    fits = array.ndim == len(shape) and all(n in (None, m) for n, m in zip(shape, array.shape, strict=True))
    require(fits and array.dtype.kind in "fiu" and _is_sane(array), name)


def _is_sane(array: np.ndarray) -> bool:
    if array.dtype == np.float16:  # its arithmetic is slow, and its range is small
        return bool(((array.view(np.uint16) & 0x7C00) != 0x7C00).all())
    return not array.size or bool(array.min() > -LARGEST and array.max() < LARGEST)


def require_indices(array: np.ndarray, name: str, limit: int, *shape: int | None) -> None:
    """Whole numbers from 0 to below `limit`, of this shape."""
    require_array(array, name, *shape)
    require(array.dtype.kind == "i" and bool(((array >= 0) & (array < limit)).all()), name)
