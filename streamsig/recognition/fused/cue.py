"""When to announce an action that is seen coming.

For such a label the network knows two stages: the build-up, and the action once it is due. Their sum says
what is going on, and their ratio says when. The ratio hardly depends on how sure the network is, so a clear
performance is not announced too early, nor a doubtful one too late.
"""

import msgspec
import numpy as np
from numba import njit

from streamsig.arrays import require, require_indices


class Cue(msgspec.Struct, frozen=True, eq=False):
    labels: np.ndarray
    """Those that have a build-up. The network's classes are all labels, `none`, and then these build-ups."""
    odds: float
    """How much likelier than its build-up an action is when it counts half,"""
    sharpness: float
    """and the power of those odds."""
    trust: tuple[float, float, float]
    """A score is scaled by how much of the action was seen, so that its end alone counts little. At each
    step, that keeps this share of itself, and gains these shares of the build-up and of the action."""
    latch: float
    """The share of a score that a step keeps if the action looks like its own build-up again."""

    def check(self, labels: int) -> None:
        require_indices(self.labels, "cue", labels, None)
        require(0 < self.odds <= 100 and 0 < self.sharpness <= 10, "cue")
        require(all(0 <= share <= 1 for share in (*self.trust, self.latch)), "cue")

    def memory(self, slots: int) -> np.ndarray:
        """For each slot and build-up, the trust and the last score."""
        return np.zeros((slots, len(self.labels), 2))

    def __call__(self, stages: np.ndarray, slots: np.ndarray, memory: np.ndarray) -> np.ndarray:
        """(n, classes) probabilities, taken in order -> (n, labels + 1)."""
        return _cue(stages, slots, memory, self.labels, self.odds, self.sharpness, *self.trust, self.latch)


@njit(cache=True, nogil=True, error_model="numpy")
def _cue(
    stages: np.ndarray,
    slots: np.ndarray,
    memory: np.ndarray,
    labels: np.ndarray,
    odds: float,
    sharpness: float,
    kept: float,
    build_up_gain: float,
    action_gain: float,
    latch: float,
) -> np.ndarray:
    classes = stages.shape[1] - len(labels)
    scores = stages[:, :classes].copy()
    for row in range(len(stages)):
        for index, label in enumerate(labels):
            build_up, action = stages[row, classes + index] + 1e-9, stages[row, label] + 1e-9
            trust, last = memory[slots[row], index]
            trust = min(kept * trust + build_up_gain * build_up + action_gain * action, 1.0)
            due = 1 / (1 + (odds * build_up / action) ** sharpness)
            score = (build_up + action) * max(trust * due, latch * last)
            if not score >= 0:  # a NaN must not stay
                trust = score = 0.0
            memory[slots[row], index, 0], memory[slots[row], index, 1] = trust, score
            scores[row, label] = score
            scores[row, -1] += max(build_up + action - score, 0.0)
    return scores
