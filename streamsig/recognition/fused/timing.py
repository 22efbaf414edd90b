"""When to announce an action that is seen coming.

For such a label the network knows two stages: the build-up, and the action once it is due. Their sum says
what is going on, and their ratio says when. The ratio hardly depends on how sure the network is, so a clear
performance is not announced too early, nor a doubtful one too late.
"""

import msgspec
import numpy as np
from numba import njit

from streamsig.arrays import require, require_array, require_indices

_TRUST, _SCORE, _WAITED, _DONE = range(4)


class Timing(msgspec.Struct, frozen=True, eq=False):
    labels: np.ndarray
    """Those that have a build-up. The network's classes are all labels, `none`, and then these build-ups."""
    odds: np.ndarray
    """For each, how much likelier than its build-up the action is when it counts half,"""
    sharpness: float
    """and the power of those odds."""
    patience: int
    """Steps after which an action that goes on is due anyway: one cycle of a wave looks like the first."""
    trust: np.ndarray
    """A score is scaled by how much of the action was seen, so that its end alone counts little. A row for
    each label: the share of that which a step keeps, and what the build-up and the action add to it."""
    latch: float
    """The share of a score that a step keeps if the action looks like its own build-up again."""
    restart: float = 1.0
    """Once the action was seen, a build-up with more than this share of both stages begins the next one."""

    def check(self, labels: int) -> None:
        require_indices(self.labels, "timing", labels, None)
        require_array(self.odds, "timing", len(self.labels))
        require_array(self.trust, "timing", len(self.labels), 3)
        require(all(part.dtype == float and (part >= 0).all() for part in (self.odds, self.trust)), "timing")
        require(0 < self.sharpness <= 10 and 0 < self.patience < 1 << 31 and 0 <= self.latch <= 1, "timing")
        require(0.5 <= self.restart <= 1, "timing")

    def memory(self, slots: int) -> np.ndarray:
        """What is carried from step to step, for each slot. It starts at zero."""
        return np.zeros((slots, len(self.labels), 4))

    def __call__(self, stages: np.ndarray, slots: np.ndarray, memory: np.ndarray) -> np.ndarray:
        """(n, classes) probabilities, taken in order -> (n, labels + 1)."""
        settings = self.labels, self.odds, self.sharpness, self.patience, self.trust, self.latch, self.restart
        return _scores(stages, slots, memory, *settings)

    def of_episode(self, stages: np.ndarray) -> np.ndarray:
        """The same for one person from their first step."""
        return self(stages, np.zeros(len(stages), np.int64), self.memory(1))


@njit(cache=True, nogil=True, error_model="numpy")
def _scores(
    stages: np.ndarray,
    slots: np.ndarray,
    memory: np.ndarray,
    labels: np.ndarray,
    odds: np.ndarray,
    sharpness: float,
    patience: int,
    trust: np.ndarray,
    latch: float,
    restart: float,
) -> np.ndarray:
    classes = stages.shape[1] - len(labels)
    scores = stages[:, :classes].copy()
    for row in range(len(stages)):
        for index, label in enumerate(labels):
            state = memory[slots[row], index]
            build_up, action = stages[row, classes + index] + 1e-9, stages[row, label] + 1e-9
            either = build_up + action
            if not either < 2:  # a NaN must not stay
                state[:] = 0
                continue
            kept, build_up_gain, action_gain = trust[index]
            state[_TRUST] = min(kept * state[_TRUST] + build_up_gain * build_up + action_gain * action, 1.0)
            state[_WAITED] = state[_WAITED] + 1 if either > 0.5 else 0
            if state[_DONE] and build_up > restart * max(either, 0.5):
                state[_WAITED] = state[_SCORE] = state[_DONE] = 0
            early = 0.0 if state[_WAITED] >= patience else odds[index] * build_up / action
            due = 1 / (1 + early**sharpness)
            scores[row, label] = state[_SCORE] = either * max(state[_TRUST] * due, latch * state[_SCORE])
            if state[_SCORE] > 0.5 and action > build_up:
                state[_DONE] = 1
            scores[row, -1] += max(either - state[_SCORE], 0.0)
    return scores
