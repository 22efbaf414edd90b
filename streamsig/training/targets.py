"""What each step of an example teaches: a label and its phase.

| Example | Phase |
| --- | --- |
| A take or a span | from 0 to 1, by the path covered and by the time passed |
| A held pose | one phase, for as long as it is held |
| An instant | from 0 to 1 by time, with the instant in the middle |

The idle steps just after any of them are its aftermath.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import uniform_filter1d

from streamsig.pose.recording import Span

UNSURE = -1
"""The target of a step that teaches nothing."""
INSTANT_SECONDS = 0.45
"""A briefer span marks an instant, at its middle."""
INSTANT_REACH = 0.4
"""The seconds on either side of an instant that its phases cover."""
TIME_SHARE = 0.6
"""The weight of time in a phase. By path alone, a small stroke between large ones would have no phase."""
JITTER_SHARE = 0.1
"""Motion below this share of a movement's top speed covers no path."""
HELD_PHASE, AFTERMATH = 0.9, 2.0
AFTERMATH_SECONDS = 0.6
FOLDS = 3


@dataclass(frozen=True, eq=False)
class Episode:
    """One unbroken stream of conditioned poses, recorded or spliced."""

    poses: np.ndarray
    """(steps, points + 1, dims), as `Scorer.step` takes them."""
    targets: np.ndarray
    """(steps,): a label's index, the number of labels for `none`, or `UNSURE`."""
    phases: np.ndarray
    """(steps,): from 0 to 1 through an action, and then `AFTERMATH`."""
    spans: tuple[Span, ...] | None
    """In seconds from the first step. An altered copy of a recorded stream has None, and only teaches."""
    fold: int
    """From 0 to below `FOLDS`."""
    recorded: bool = False

    def classes(self, labels: int, phases: int, rng: np.random.Generator) -> np.ndarray:
        """(steps,): the decoder's class of each step, or `UNSURE`.

        A step between the middles of two phases gets either, the nearer more often, so that probabilities
        pass smoothly from one to the next.
        """
        blurred = self.phases * phases + rng.uniform(-0.5, 0.5, len(self.phases))
        phase = np.where(self.phases == AFTERMATH, phases, blurred.clip(0, phases - 1).astype(int))
        classes = self.targets * (phases + 1) + np.where(self.targets < labels, phase, 0)
        return np.where(self.targets == UNSURE, UNSURE, classes)


def without_fold(episodes: list[Episode], fold: int) -> list[Episode]:
    """The episodes with this fold teaching nothing, but for the labels that no other fold has."""
    elsewhere = np.unique(np.concatenate([[UNSURE], *(e.targets for e in episodes if e.fold != fold)]))
    return [
        replace(e, targets=np.where(np.isin(e.targets, elsewhere), UNSURE, e.targets))
        if e.fold == fold
        else e
        for e in episodes
    ]


def balanced(classes: np.ndarray, none: int) -> np.ndarray:
    """How much each step counts: those of rare classes more, and `none` as much as all actions together."""
    counts = np.bincount(classes[classes != UNSURE], minlength=none + 1) + 1.0
    weights = counts**-0.8
    weights[none] = (weights * counts)[:none].sum() / counts[none]
    return np.where(classes == UNSURE, 0, weights[classes])


def is_instant(span: Span) -> bool:
    return span.end - span.start < INSTANT_SECONDS


def runs(flags: np.ndarray) -> np.ndarray:
    """(runs, 2): the first step of each run of True, and the step after it."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)


def smoothed(steps: np.ndarray, rate: float) -> np.ndarray:
    """The running mean over a fifth of a second."""
    return uniform_filter1d(steps, max(1, round(rate / 5)), axis=0, mode="nearest")


def smoothed_places(poses: np.ndarray, rate: float) -> np.ndarray:
    """(steps, points, dims): the joints' paths through the room."""
    return smoothed(poses[:, :-1] + np.cumsum(poses[:, -1:], axis=0) / rate, rate)


def path_covered(poses: np.ndarray, rate: float) -> np.ndarray:
    """(steps,) from 0 to 1. It does not depend on the tempo, and stands still in a hold."""
    strides = np.linalg.norm(np.diff(smoothed_places(poses, rate), axis=0), axis=(1, 2))
    covered = np.cumsum([0, *(strides - JITTER_SHARE * strides.max(initial=0)).clip(1e-6)])
    return covered / max(covered[-1], 1e-6)


def motion_phases(poses: np.ndarray, rate: float) -> np.ndarray:
    return TIME_SHARE * np.linspace(0, 1, len(poses)) + (1 - TIME_SHARE) * path_covered(poses, rate)


def with_aftermath(
    targets: np.ndarray, phases: np.ndarray, none: int, rate: float
) -> tuple[np.ndarray, np.ndarray]:
    """The idle steps just after each action get its label. There it parts from actions that begin with it."""
    steps = np.arange(len(targets))
    latest = np.maximum.accumulate(np.where(targets != none, steps, 0))
    after = (targets == none) & (targets[latest] != none) & (steps - latest <= AFTERMATH_SECONDS * rate)
    return np.where(after, targets[latest], targets), np.where(after, AFTERMATH, phases)
