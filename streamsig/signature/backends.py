"""What computes signatures offline: our own kernel, or iisignature so that anyone can check it."""

from collections.abc import Callable, Sequence

import numpy as np

from streamsig.errors import StreamsigError
from streamsig.signature.batch import interval_signatures
from streamsig.signature.rings import Interval

Backend = Callable[[np.ndarray, int, Sequence[Interval], np.ndarray], object]
"""Takes (points, dim, paths), a level and spans, and fills a (spans, terms, paths) array."""


def get_backend(name: str) -> Backend:
    if name == "streamsig":
        return interval_signatures
    try:
        import iisignature  # noqa: F401
    except ImportError as error:
        raise StreamsigError(
            "--backend iisignature needs that library. In the checkout, run pip install numpy setuptools "
            "wheel, and then pip install --no-build-isolation '.[iisignature]'."
        ) from error
    return _iisignature


def _iisignature(paths: np.ndarray, level: int, spans: Sequence[Interval], out: np.ndarray) -> None:
    import iisignature

    rows = np.ascontiguousarray(paths.transpose(2, 0, 1), np.float64)
    for terms, (first, last) in zip(out, spans, strict=True):
        terms[:] = iisignature.sig(rows[:, first : last + 1], level).T
