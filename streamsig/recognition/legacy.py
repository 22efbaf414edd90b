"""What only models of formats 1 to 3 need, to give the events that they always gave.

They score labels without phases, and a decoder with thresholds turns the scores into events.
"""

from collections.abc import Sequence

import msgspec
import numpy as np

from streamsig.arrays import require, require_array, require_indices
from streamsig.kernels import compact, kernel
from streamsig.methods.fused import stream
from streamsig.pose.body import Body
from streamsig.recognition.decoder import Change, odds_factor

IDLE = -1
PATIENCE, MOST_RELEASES = 0.1, 4
_LABEL, _AGE, _CANDIDATE, _EVIDENCE, _RISE, _LOW = range(6)
_TRUST, _SCORE, _WAITED, _DONE = range(4)


class ThresholdSettings(msgspec.Struct, frozen=True, eq=False):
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

    @property
    def classes(self) -> int:
        return len(self.hold) + 1

    def new_decoder(
        self, body: Body, joint_weights: np.ndarray, sensitivities: Sequence[float]
    ) -> "ThresholdDecoder":
        return ThresholdDecoder(self, sensitivities)


class ThresholdDecoder:
    """It knows no phase: progress is 1 during an event, and each event that finishes is a repetition."""

    cycles = 0
    may_overlap = True

    def __init__(self, settings: ThresholdSettings, sensitivities: Sequence[float]) -> None:
        self._settings = settings
        self.set_sensitivities(sensitivities)
        self._state, self._changes = np.zeros(6), np.zeros((2, 4))
        self._state[_LABEL] = self._state[_CANDIDATE] = IDLE
        self.scores = np.append(np.zeros(len(settings.hold)), 1)

    def set_sensitivities(self, sensitivities: Sequence[float]) -> None:
        """The labels share their thresholds, so those that are less sensitive get lower odds."""
        settings, factors = self._settings, np.array([*map(odds_factor, sensitivities)])
        self._odds = factors / factors.max() if np.ptp(factors) else None
        odds = settings.start / (1 - settings.start) / factors.max()
        start = odds / (1 + odds)
        end = min(settings.end, 0.8 * start)
        self._parameters = np.array(
            [settings.smoothing, start, end, settings.release, *settings.hold, *settings.shortest]
        )

    @property
    def progress(self) -> np.ndarray:
        return (np.arange(len(self.scores) - 1) == self._state[_LABEL]).astype(float)

    def step(self, probabilities: np.ndarray, pose: np.ndarray, possible: np.ndarray | None) -> list[Change]:
        if self._odds is not None:
            probabilities[:-1] *= self._odds
            probabilities /= probabilities.sum()
        if possible is not None:
            probabilities[:-1] *= possible
            probabilities[-1] = 1 - probabilities[:-1].sum()
        count = _step(self._parameters, self._state, self.scores, probabilities, self._changes)
        return [
            Change(bool(started), int(label), int(ago), score, repetitions=int(not started))
            for started, label, ago, score in self._changes[:count].tolist()
        ]

    def interrupt(self) -> Change:
        return Change(False, int(self._state[_LABEL]), 0, 0.0)


@kernel(nogil=False)
def _step(
    parameters: np.ndarray, state: np.ndarray, scores: np.ndarray, new: np.ndarray, out: np.ndarray
) -> int:
    """Advance one step; write up to two changes to `out` as (started, label, ago, score), and count them."""
    compact()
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


class Timing(msgspec.Struct, frozen=True, eq=False):
    """For some labels the network has two classes, the build-up and the action. Their ratio says when."""

    labels: np.ndarray
    """Those that have a build-up. The network's classes are all labels, `none`, and then these build-ups."""
    odds: np.ndarray
    """For each, how much likelier than its build-up the action is when it counts half."""
    sharpness: float
    """The power of those odds."""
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


class TimedReadout(stream.StreamReadout, frozen=True, eq=False):
    """The fused stream read-out of formats 1 to 3. Format 1 has no `timing`, and format 2 no `restart`."""

    timing: Timing | None = None

    def check(self, body: Body, classes: int) -> None:
        if self.timing:
            self.timing.check(classes - 1)
        super().check(body, classes + (len(self.timing.labels) if self.timing else 0))

    def scorer(self, body: Body) -> stream.Scorer:
        return TimedScorer(self, body, self.timing) if self.timing else super().scorer(body)


class TimedScorer(stream.Scorer):
    def __init__(self, readout: TimedReadout, body: Body, timing: Timing) -> None:
        super().__init__(readout, body)
        self._timing = msgspec.structs.astuple(timing)
        self._memory = np.zeros((0, len(timing.labels), 4))

    def reset(self, slot: int) -> None:
        super().reset(slot)
        if slot >= len(self._memory):
            self._memory = np.pad(self._memory, [(0, slot + 1 - len(self._memory)), (0, 0), (0, 0)])
        self._memory[slot] = 0

    def step(self, slots: np.ndarray, poses: np.ndarray) -> np.ndarray:
        return _scores(super().step(slots, poses), slots, self._memory, *self._timing)


@kernel(allocates=True)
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
    compact()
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
