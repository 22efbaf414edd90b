"""From a probability for each step to one start and one end for each action."""

from dataclasses import dataclass

import msgspec
import numpy as np
from numba import njit

from streamsig.arrays import require, require_array

IDLE = -1
PATIENCE, MOST_RELEASES = 0.1, 4
_LABEL, _AGE, _CANDIDATE, _EVIDENCE, _RISE, _LOW = range(6)


class DecoderSettings(msgspec.Struct, frozen=True, eq=False):
    """Thresholds and times as training calibrated them."""

    smoothing: float
    """The share of the earlier smoothed scores that a step keeps."""
    start: float
    hold: np.ndarray
    """(labels,) the evidence that starts a label. A step with a probability of 1 adds 1, one
    at `start` adds nothing and lower ones take away, so a sure action starts sooner than a doubtful one."""
    end: float
    release: int
    """It ends when its score has been below `end` for this many steps, or more in a long event."""
    shortest: np.ndarray
    """(labels,) steps after a start in which nothing ends or starts, because that action takes time."""
    lead: np.ndarray
    """(labels,) seconds by which an action really starts before its score rises."""
    lag: np.ndarray
    """(labels,) seconds by which it really ends before its score falls."""
    reliability: tuple[float, float] = (1.0, 0.0)
    """Slope and offset that take the logit of a score to the logit of the event being real."""

    def check(self, labels: int) -> None:
        require(0 <= self.smoothing < 1 and 0 < self.end <= self.start < 1, "thresholds")
        require_array(self.hold, "hold", labels)
        require(bool((self.hold > 0).all()) and 0 < self.release < 1000, "steps")
        require_array(self.shortest, "shortest", labels)
        require_array(self.lead, "lead", labels)
        require_array(self.lag, "lag", labels)

    def parameters(self, sensitivity: float = 0.5) -> np.ndarray:
        """What the kernel takes. A sensitivity from 0 to 1 moves the odds needed to start up to 20-fold."""
        odds = self.start / (1 - self.start) * 400 ** (0.5 - sensitivity)
        start = odds / (1 + odds)
        return np.array(
            [self.smoothing, start, min(self.end, 0.8 * start), self.release, *self.hold, *self.shortest]
        )

    def confidence(self, score: float) -> float:
        slope, offset = self.reliability
        score = min(max(score, 1e-4), 1 - 1e-4)
        return float(0.5 + 0.5 * np.tanh((slope * np.log(score / (1 - score)) + offset) / 2))


@dataclass(frozen=True, slots=True)
class Change:
    """A label started or ended. `ago` is the number of steps since its score rose or fell."""

    started: bool
    label: int
    ago: int
    score: float


class Decoder:
    """One person's decoder."""

    def __init__(self, parameters: np.ndarray, labels: int) -> None:
        self._parameters = parameters
        self._state = _initial_state()
        self.scores = np.zeros(labels + 1)
        """Smoothed probabilities, `none` last."""
        self.scores[-1] = 1
        self._changes = np.zeros((2, 4))

    def step(self, probabilities: np.ndarray) -> list[Change]:
        count = _step(self._parameters, self._state, self.scores, probabilities, self._changes)
        return [Change(bool(s), int(n), int(ago), p) for s, n, ago, p in self._changes[:count].tolist()]


@njit(cache=True)
def _initial_state() -> np.ndarray:
    state = np.zeros(6)
    state[_LABEL] = state[_CANDIDATE] = IDLE
    return state


@njit(cache=True)
def _step(
    parameters: np.ndarray, state: np.ndarray, scores: np.ndarray, new: np.ndarray, out: np.ndarray
) -> int:
    """Advance one step; write up to two changes to `out` as (started, label, ago, score), and count them."""
    smoothing, start, end, release = parameters[:4]
    holds, shortest = parameters[4 : 3 + len(scores)], parameters[3 + len(scores) :]
    best = 0
    for label in range(len(scores)):
        scores[label] = smoothing * scores[label] + (1 - smoothing) * (
            new[label] if 0 <= new[label] < 2 else 0
        )
        if label < len(scores) - 1 and scores[label] > scores[best]:
            best = label
    current = int(state[_LABEL])
    if best != state[_CANDIDATE] or best == current:
        state[_CANDIDATE], state[_EVIDENCE], state[_RISE] = best, 0, 0
    if best != current:
        state[_RISE] = state[_RISE] + 1 if scores[best] >= end else 0
        state[_EVIDENCE] = max(state[_EVIDENCE] + (min(new[best], 1.0) - start) / (1 - start), 0.0)
    starting, count = state[_EVIDENCE] >= holds[best] and state[_RISE] > 0, 0
    if current != IDLE:
        state[_LOW] = state[_LOW] + 1 if scores[current] < end else 0
        state[_AGE] += 1
        # The longer an action has gone on, the longer a lull in it may be.
        patience = min(max(release, PATIENCE * state[_AGE]), MOST_RELEASES * release)
        if state[_AGE] >= shortest[current] and (state[_LOW] >= patience or (starting and state[_LOW] > 0)):
            out[0, 0], out[0, 1], out[0, 2], out[0, 3] = 0, current, state[_LOW] - 1, scores[current]
            state[_LABEL], count = IDLE, 1
    if starting and state[_LABEL] == IDLE:
        out[count, 0], out[count, 1], out[count, 2], out[count, 3] = 1, best, state[_RISE] - 1, scores[best]
        state[_LABEL], state[_AGE], state[_LOW], state[_EVIDENCE] = best, 0, 0, 0
        count += 1
    return count


@njit(cache=True, nogil=True)
def decode(parameters: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """The events of a whole (steps, labels + 1) run.

    Each row is the label; the steps at which its score rose, its start was decided and its score fell;
    and its score at the start.
    """
    events = np.empty((len(probabilities) + 1, 5))
    state, scores, out = _initial_state(), np.zeros(probabilities.shape[1]), np.zeros((2, 4))
    count = 0
    for step in range(len(probabilities)):
        for row in range(_step(parameters, state, scores, probabilities[step], out)):
            if out[row, 0]:
                event = events[count]
                event[0], event[1], event[2], event[4] = out[row, 1], step - out[row, 2], step, out[row, 3]
                event[3] = len(probabilities) - 1
                count += 1
            else:
                events[count - 1, 3] = step - out[row, 2]
    return events[:count]
