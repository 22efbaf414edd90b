"""From the probability of each label's phases to one start and one end for each action.

The classes of a stream read-out are, for each label in turn, its phases and its aftermath; and then `none`.
docs/methods.md has the equations.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import msgspec
import numpy as np

from streamsig.arrays import require, require_array
from streamsig.kernels import compact, kernel, subroutine
from streamsig.pose.body import Body
from streamsig.recognition.phases import AGE, ANNOUNCED, EVIDENCE, advance, transitions
from streamsig.recognition.strokes import Strokes

ONGOING = 0.3
"""An event lasts while this much of the belief is in the phases of the performance that was announced."""
LULL_SECONDS, LONGEST_LULL = 0.2, 0.8
"""A sustained event outlasts a lull of min(`LULL_SECONDS` + its age / 10, `LONGEST_LULL`) seconds."""
SMOOTHING = 0.3
"""The share of the scores and the progress that a step keeps."""
COMPLETE, FULL_RANGE = 0.75, 0.6
"""A repetition counts once it has covered `COMPLETE` of its path and `FULL_RANGE` of the taught range."""
LEFT_CYCLES = 0.9
"""A sustained action has left its cycles once it has covered this share of its path."""
RETURN_SECONDS = 1.2
"""For this long after a `start`, a label that looks like its return stroke is ruled out.

With longer, one return that is taken for a swipe rules out the next swipe, and so on down a whole series.
"""
RETURN_PROBABILITY = 0.3
"""A return stroke stays ruled out for as long as it is likelier than this."""
MOST_PHASES = 64
_ODDS, _DUE, _NEEDED, _SUSTAIN, _SURE, _PATH = range(6)  # the columns of `DecoderSettings.table`
_OPEN, _STEPS, _LULL, _REACHED = range(4)  # of `_Memory.event`


class DecoderSettings(msgspec.Struct, frozen=True, eq=False):
    """What training found for each label. Arrays are (labels,) unless they say otherwise."""

    path: np.ndarray
    """(labels, phases): the share of the movement's path that is covered in the middle of each phase."""
    odds: np.ndarray
    """The factor on a label's odds against `none`."""
    due: np.ndarray
    """The phase, from 0 to 1, before which a label does not start."""
    needed: np.ndarray
    """The evidence that starts a label: the share of its movement that must have been seen."""
    sure: np.ndarray
    """The probability that a label needs at the step at which it starts."""
    sustain: np.ndarray
    """The evidence of each second of a held pose or of cycles. It is 0 for what is done once."""
    stroke: np.ndarray
    """The longest stroke as it was taught, in body radii; 0 for a held pose."""
    cycle_stroke: np.ndarray
    """The stroke of one cycle, or of a movement that goes out and back once; else 0."""
    lead: np.ndarray
    """Seconds by which an action really starts before its first phase is seen."""
    lag: np.ndarray
    """Seconds by which it really ends before its last phase is left."""
    reliability: tuple[float, float] = (1.0, 0.0)
    """Slope and offset that take the logit of a score to the logit of the event being real."""
    returns: tuple[tuple[int, int], ...] = ()
    """Pairs of labels of which the second looks like the return stroke of the first."""

    def check(self, labels: int) -> None:
        require_array(self.path, "path", labels, None)
        require(2 <= self.path.shape[1] <= MOST_PHASES, "path")
        for name in self.__struct_fields__[1:-2]:
            require_array(getattr(self, name), name, labels)
        require(bool((self.odds > 0).all() and (self.needed > 0).all()), "decoder")
        require(all(0 <= label < labels for pair in self.returns for label in pair), "returns")

    @property
    def classes(self) -> int:
        return self.path.size + len(self.path) + 1

    def new_decoder(self, body: Body, joint_weights: np.ndarray, sensitivities: Sequence[float]) -> "Decoder":
        return Decoder(self, body, joint_weights, sensitivities)

    def table(self, rate: float, sensitivities: Sequence[float] = (0.5,)) -> np.ndarray:
        """A row for each label, as the kernel takes it."""
        odds = self.odds * [*map(odds_factor, sensitivities)]
        columns = odds, self.due, self.needed, self.sustain / rate, self.sure
        return np.column_stack([*columns, self.path, np.ones(len(self.path))]).astype(float)


def odds_factor(sensitivity: float) -> float:
    """A sensitivity from 0 to 1 moves the odds of a label up to 20-fold either way."""
    return 400 ** (sensitivity - 0.5)


def confidence(score: float, reliability: tuple[float, float]) -> float:
    slope, offset = reliability
    score = min(max(score, 1e-4), 1 - 1e-4)
    return float(0.5 + 0.5 * np.tanh((slope * np.log(score / (1 - score)) + offset) / 2))


@dataclass(frozen=True, slots=True)
class Change:
    """A label started or ended, `ago` steps before this one."""

    started: bool
    label: int
    ago: int
    score: float
    """At a start, how well the movement fits so far. At an end, the share of its path that it covered."""
    repetitions: int = 0
    """At an end, how many were completed."""
    range: float = 1.0
    """At an end, its longest stroke as a share of the taught one."""


class Decoder:
    """One actor's decoder."""

    may_overlap = False
    """Whether an event's estimated start may lie before the end of the one before."""

    def __init__(
        self, settings: DecoderSettings, body: Body, joint_weights: np.ndarray, sensitivities: Sequence[float]
    ) -> None:
        labels, phases = settings.path.shape
        self._settings, self._rate = settings, float(body.rate)
        self.set_sensitivities(sensitivities)
        self._moves = transitions(phases)
        self._memory = _memory(settings, body.rate)
        self._event = self._memory.event
        self.scores = self._memory.scores
        self.progress = self._memory.progress
        self._strokes = Strokes(
            joint_weights, settings.stroke, settings.cycle_stroke, body.dims, body.rate, body.is_hands
        )
        self._all_possible = np.ones(labels, bool)

    def set_sensitivities(self, sensitivities: Sequence[float]) -> None:
        self._table = self._settings.table(self._rate, sensitivities)

    @property
    def cycles(self) -> int:
        """The cycles that the open event has completed so far, if there are several."""
        return self._several_cycles(int(self._event[_OPEN])) if self._event[_OPEN] >= 0 else 0

    def step(self, probabilities: np.ndarray, pose: np.ndarray, possible: np.ndarray | None) -> list[Change]:
        """Take (classes,) probabilities and their pose. Labels that are not `possible` are ruled out."""
        possible = self._all_possible if possible is None else possible
        count = _step(self._table, self._moves, self._rate, probabilities, possible, *self._memory)
        changes = [
            Change(True, int(label), int(ago), score) if started else self._end(int(label), int(ago), score)
            for started, label, ago, score in (self._memory.changes[:count].tolist() if count else ())
        ]
        self._strokes.step(pose, self._memory.resting)
        return changes

    def interrupt(self) -> Change:
        """The end of the open event, if nothing more were to come."""
        return self._end(int(self._event[_OPEN]), 0, float(self._event[_REACHED]))

    def _several_cycles(self, label: int) -> int:
        """A single repetition is judged by its phases instead, which tell one that was given up."""
        return cycles if (cycles := self._strokes.cycles(label)) > 1 else 0

    def _end(self, label: int, ago: int, reached: float) -> Change:
        taught = float(self._settings.stroke[label])
        share = self._strokes.longest(label) / taught if taught else 1.0
        repetitions = self._several_cycles(label) or int(reached >= COMPLETE and share >= FULL_RANGE)
        self._strokes.restart(label)
        return Change(False, label, ago, reached, repetitions, share)


def decode(settings: DecoderSettings, rate: float, probabilities: np.ndarray) -> np.ndarray:
    """The events of a whole (steps, classes) run.

    Each row is the label; the steps at which it began, was announced and ended; and its score at the start.
    """
    phases = settings.path.shape[1]
    return _run(
        settings.table(rate), transitions(phases), float(rate), probabilities, tuple(_memory(settings, rate))
    )


class _Memory(NamedTuple):
    """What `_step` keeps from one step to the next, in the order of its arguments."""

    belief: np.ndarray
    carried: np.ndarray
    event: np.ndarray
    scores: np.ndarray
    progress: np.ndarray
    resting: np.ndarray
    changes: np.ndarray
    returns: np.ndarray


def _memory(settings: DecoderSettings, rate: float) -> _Memory:
    labels, phases = settings.path.shape
    belief, scores = np.zeros((labels, phases + 2)), np.zeros(labels + 1)
    belief[:, -1] = scores[-1] = 1
    carried, event = np.zeros((labels, phases + 2, 3)), np.array([-1.0, 0, 0, 0])
    progress, resting, changes = np.zeros(labels), np.ones(labels, bool), np.zeros((2, 4))
    returns = np.array([(*pair, RETURN_SECONDS * rate, 0) for pair in settings.returns], np.int64)
    return _Memory(belief, carried, event, scores, progress, resting, changes, returns.reshape(-1, 4))


@kernel(allocates=True)
def _step(
    table: np.ndarray,
    moves: np.ndarray,
    rate: float,
    probabilities: np.ndarray,
    possible: np.ndarray,
    belief: np.ndarray,
    carried: np.ndarray,
    event: np.ndarray,
    scores: np.ndarray,
    progress: np.ndarray,
    resting: np.ndarray,
    changes: np.ndarray,
    returns: np.ndarray,
) -> int:
    """Advance one step; write up to two `changes` as (started, label, ago, score), and count them."""
    compact()
    labels, phases, current = len(table), belief.shape[1] - 2, int(event[_OPEN])
    if len(returns):
        possible = _without_returns(
            returns, current if event[_STEPS] == 0 else -1, probabilities, phases + 1, possible
        )
    likelihoods, shares, chances = _weighed(table, probabilities, possible)
    cycling = current >= 0 and table[current, _SUSTAIN] > 0 and event[_REACHED] < LEFT_CYCLES
    under_way = current >= 0 and event[_LULL] == 0 and event[_REACHED] < COMPLETE
    best, best_age, best_fit, ongoing, scores[-1] = -1, 0.0, 0.0, 0.0, 1
    for label in range(labels):
        mine, paths, row = belief[label], carried[label], table[label]
        score = covered = 0.0
        if shares[label] > 0.01 or mine[-1] < 0.99 or label == current:
            advance(mine, paths, moves, likelihoods[label], shares[label], row[_SUSTAIN])
            if label == current and cycling:  # a cycle may look like a beginning
                paths[:, ANNOUNCED] = 1
            elif label != current and under_way:  # the middle of another label is still this action
                paths[1:, ANNOUNCED] = 1
            seen = fresh = phase = age = acting = reached = 0.0
            for state in range(phases + 1):
                announced = mine[state] * paths[state, ANNOUNCED]
                seen += mine[state] * paths[state, EVIDENCE]
                fresh += (mine[state] - announced) * paths[state, EVIDENCE]
                phase += mine[state] * (state + 0.5) / phases
                covered += (mine[state] - announced * (label != current)) * row[_PATH + state]
                age += mine[state] * paths[state, AGE]
                reached += announced * row[_PATH + state]
                acting += announced * (state < phases)
            fit = min(max(seen, 0.0) / min(phase + 1e-9, 1.0), 1.0)
            score = chances[label] * (1 - mine[phases]) * min(max(seen, 0.0) / row[_NEEDED], 1.0)
            covered *= min(2 * fit, 1.0)
            if label == current:
                ongoing, event[_REACHED] = acting, max(event[_REACHED], reached)
            if fresh >= row[_NEEDED] and phase >= row[_DUE] and chances[label] >= row[_SURE]:
                best, best_age, best_fit = label, age, fit * chances[label]
            resting[label] = label != current and mine[-1] > 0.5
        scores[label] += (1 - SMOOTHING) * (score - scores[label])
        progress[label] += (1 - SMOOTHING) * (covered - progress[label])
        scores[-1] -= scores[label]

    count = 0
    if current >= 0:
        event[_STEPS] += 1
        event[_LULL] = event[_LULL] + 1 if ongoing < ONGOING else 0
        patience = min(LULL_SECONDS * rate + 0.1 * event[_STEPS], LONGEST_LULL * rate)
        if best >= 0 or event[_LULL] >= (patience if cycling else 1):
            _report(changes[0], 0, current, max(event[_LULL] - 1, best_age - 1, 0), event[_REACHED])
            event[_OPEN], count = -1, 1
    if best >= 0:
        _report(changes[count], 1, best, best_age - 1, best_fit)
        event[_OPEN], event[_STEPS], event[_LULL], event[_REACHED] = best, 0, 0, 0
        carried[:, :, ANNOUNCED] = 1  # one performance gives one event, whatever else it may come to resemble
        count += 1
    return count


@subroutine(allocates=True)
def _weighed(
    table: np.ndarray, probabilities: np.ndarray, possible: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each label: the likelihood of its phases, their sum, and its probability, all with its odds.

    Likelihoods are relative to the likeliest label, so labels that begin alike all get full evidence.
    """
    compact()
    labels, states = len(table), table.shape[1] - _PATH
    likelihoods, shares, chances = np.zeros((labels, states)), np.zeros(labels), np.zeros(labels)
    idle = probabilities[-1] + 1e-9 if 0 <= probabilities[-1] < 2 else 1.0
    acting = likeliest = 1e-30
    for label in range(labels):
        for state in range(states):
            given = probabilities[label * states + state]
            if 0 <= given < 2:  # a NaN must not stay
                likelihoods[label, state] = given * table[label, _ODDS] * possible[label]
                chances[label] += likelihoods[label, state]
                idle += given * (not possible[label])
        acting, likeliest = acting + chances[label], max(likeliest, chances[label])
    factor = acting / (acting + idle) / likeliest
    for label in range(labels):
        for state in range(states):
            likelihoods[label, state] *= factor
        shares[label], chances[label] = chances[label] * factor, chances[label] / (acting + idle)
    return likelihoods, shares, chances


@subroutine(allocates=True)
def _without_returns(
    returns: np.ndarray, started: int, probabilities: np.ndarray, states: int, possible: np.ndarray
) -> np.ndarray:
    """The labels that remain possible. Each row of `returns` is a pair, its steps, and those left."""
    compact()
    possible = possible.copy()
    for row in returns:
        probability = 0.0
        for state in range(states):
            probability += probabilities[row[1] * states + state]
        if row[0] == started:
            row[3] = row[2]
        elif row[3] > (probability > RETURN_PROBABILITY):
            row[3] -= 1
        if row[3]:
            possible[row[1]] = False
    return possible


@subroutine()
def _report(change: np.ndarray, started: int, label: int, ago: float, score: float) -> None:
    change[0], change[1], change[2], change[3] = started, label, round(ago), score


@kernel(allocates=True)
def _run(
    table: np.ndarray, moves: np.ndarray, rate: float, probabilities: np.ndarray, memory: tuple
) -> np.ndarray:
    events, possible, count = np.empty((len(probabilities), 5)), np.ones(len(table), np.bool_), 0
    changes = memory[-2]
    for step, row in enumerate(probabilities):
        made = _step(table, moves, rate, row, possible, *memory)
        for started, label, ago, score in changes[:made]:
            if started:
                found, count = events[count], count + 1
                found[0], found[1], found[2], found[3] = label, step - ago, step, len(probabilities) - 1
                found[4] = score
            else:
                events[count - 1, 3] = step - ago
    return events[:count]
