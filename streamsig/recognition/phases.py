"""Following each label through its phases with a forward filter. docs/methods.md has the equations.

A label's states are its phases, then its aftermath, then idle. Beside the belief in each state, the filter
carries three expectations over the paths that lead there.
"""

from functools import cache

import numpy as np

from streamsig.kernels import compact, kernel

EVIDENCE = 0  # the share of the movement that was seen
ANNOUNCED = 1  # whether a `start` was sent for it
AGE = 2  # the steps since it began
# The odds of each transition, against those of staying in a state.
ADVANCE, BACK, NEXT_REPETITION = 0.4, 0.2, 0.7  # for each eighth of a movement
BEGIN, BEGIN_IN_ANY_PHASE = 0.1, 0.002
IDLE_FROM_PHASE, IDLE_FROM_AFTERMATH = 0.02, 0.3
MISREAD = 0.015
"""Added to the likelihood of every phase, so that one bad step does not lose a movement."""
IDLE_WEIGHT = 0.15
"""Idle is one state against many phases, which share their label's probability."""
FIRST_PHASE_STEPS = 6
"""The most that the first phase adds to the age, since waiting to begin can look like it."""


@cache
def transitions(phases: int) -> np.ndarray:
    """(3, states, states) from one state to the next: the probability, the share of the movement that it
    covers, and whether it is still the same performance."""
    before, after = np.indices((phases + 2, phases + 2))
    idle, eighths, last = phases + 1, 8 / phases, phases - 1
    forward = (after >= before) & (after < idle)
    back = (before < phases) & (after < before) & ((before - after) * eighths <= max(2, eighths))
    again = (before >= 0.6 * phases) & (after < 0.4 * phases) & ~back
    odds = np.select(
        [forward, back, again, after == idle],
        [
            ADVANCE ** ((after - before) * eighths),
            BACK ** ((before - after) * eighths),
            BEGIN * NEXT_REPETITION ** ((after + (last - before).clip(0)) * eighths),
            np.where(before < phases, IDLE_FROM_PHASE, IDLE_FROM_AFTERMATH),
        ],
    )
    odds[idle] = *(BEGIN * ADVANCE ** (np.arange(phases) * eighths) + BEGIN_IN_ANY_PHASE), 0, 1
    same = forward | back
    # A beginning is half a phase in, and of the phases that a step skips only one is believed.
    covered = np.where(same, (after.clip(max=last) - before.clip(max=last)).clip(max=2), 0.5)
    return np.stack([odds / odds.sum(axis=1, keepdims=True), covered / phases, same])


@kernel(fastmath=True, allocates=True)
def advance(
    belief: np.ndarray,
    carried: np.ndarray,
    moves: np.ndarray,
    likelihood: np.ndarray,
    share: float,
    sustain: float,
) -> None:
    """One step for one label, in place.

    `belief` is (states,), `carried` (states, 3) and `moves` what `transitions` gives. `likelihood` has that
    of each phase and of the aftermath, and `share` is their sum. `sustain` is the evidence of a step in a
    phase for its own sake.
    """
    compact()
    states, credit = len(belief), share**2
    updated, whole = np.empty((states, 4)), 0.0
    for after in range(states):
        prior, evidence, announced, age = 1e-30, 0.0, 0.0, 0.0
        for before in range(states):
            weight, same = belief[before] * moves[0, before, after], moves[2, before, after]
            prior += weight
            evidence += weight * (same * carried[before, EVIDENCE] + credit * moves[1, before, after])
            announced += weight * same * carried[before, ANNOUNCED]
            age += weight * same * carried[before, AGE]
        row, is_idle = updated[after], after == states - 1
        row[EVIDENCE] = evidence / prior + (credit * sustain if after < states - 2 else 0)
        row[ANNOUNCED], row[AGE] = announced / prior, age / prior + 1
        row[-1] = prior * (IDLE_WEIGHT * (1 - share) + 1e-4 if is_idle else likelihood[after] + MISREAD)
        whole += row[-1]
    updated[0, AGE] = min(updated[0, AGE], FIRST_PHASE_STEPS)
    for state in range(states):
        belief[state] = updated[state, -1] / whole
        for quantity in range(3):
            carried[state, quantity] = updated[state, quantity]
