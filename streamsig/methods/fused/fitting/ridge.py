"""Kernel ridge regression on a bounded number of centres, for any union of groups of examples."""

from collections.abc import Iterable

import numpy as np
import scipy.linalg

from streamsig.methods.fused.embedding import squared_distances
from streamsig.training.workers import chunked

RIDGE = 0.05
CHUNK = 2048


class Ridge:
    """Normal equations are summed for each group, so that leaving some out costs only a solve."""

    def __init__(
        self, points: np.ndarray, targets: np.ndarray, labels: int, groups: np.ndarray, centres: np.ndarray
    ) -> None:
        """Rows of `points` whose group is negative are left out."""
        self._points, self._centres = points, centres.astype(np.float32)
        self._penalty = RIDGE * (self._kernel(self._centres) + 1e-4 * np.eye(len(centres)))
        self._sums: dict[int, tuple[np.ndarray, np.ndarray]] = {}
        wanted = np.eye(labels) - 1 / labels
        for group in np.unique(groups[groups >= 0]).tolist():
            gram, moments = np.zeros_like(self._penalty), np.zeros((len(centres), labels))
            for rows in chunked(np.flatnonzero(groups == group), CHUNK):
                design = self._kernel(points[rows]).astype(float)
                gram += design.T @ design
                moments += design.T @ wanted[targets[rows]]
            self._sums[group] = gram, moments

    def weights(self, groups: Iterable[int]) -> np.ndarray:
        """(centres, labels), fitted to these groups."""
        gram, moments = self._penalty.copy(), np.zeros_like(next(iter(self._sums.values()))[1])
        for group in self._sums.keys() & groups:
            gram += self._sums[group][0]
            moments += self._sums[group][1]
        factor = scipy.linalg.cho_factor(gram.T, overwrite_a=True, check_finite=False)
        return scipy.linalg.cho_solve(factor, moments, check_finite=False)

    def scores(self, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return np.concatenate([self._kernel(self._points[chunk]) @ weights for chunk in chunked(rows, CHUNK)])

    def _kernel(self, points: np.ndarray) -> np.ndarray:
        """(points, centres): exp(-|point - centre|^2)."""
        return np.exp(-squared_distances(points, self._centres))
