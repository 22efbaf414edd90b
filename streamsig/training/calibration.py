"""Choosing the decoder's thresholds and times on held-out scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, product

import numpy as np
from msgspec.structs import replace
from scipy.ndimage import gaussian_filter1d

from streamsig.recognition.decoder import DecoderSettings, decode
from streamsig.training.task import INSTANT_SECONDS, Episode, StreamFit, Task

STARTS = (0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8)
HOLD_SECONDS = (0.01, 0.03, 0.06, 0.1, 0.14, 0.2, 0.27, 0.33)
"""What is tried on recorded streams."""
SHORTEST_SHARE, LONGEST_LOCK = 0.6, 1.2
"""Nothing else starts for this share of an action's usual length, or this many seconds."""
HOLD_RANGE, HOLD_SHARES, TOLERANCE = (0.1, 0.45), (1.0, 0.85, 0.7, 0.55), 0.02
"""On takes: seconds of evidence, the shares of it that are tried, and the merit that strictness may cost."""
EVIDENCE_SHARE = 0.5
"""On takes, a label needs at most this share of the evidence that its usual performance gives."""
TIMED_START, TIMED_HOLD, TIMED_END = 0.35, 0.065, 0.1
"""On takes, for labels whose scores have done the waiting. Those dip between cycles."""
SHIFTS = (0, -0.05, 0.05, -0.1, 0.1, 0.15, 0.2)
SLACK = 0.15
"""Seconds outside an action in which its `start` message still counts."""
PROMPT_SECONDS, PROMPT_SHARE = 0.27, 0.22
"""A start is prompt within this time, or this share of a typical action. Later ones cost much merit."""
DELAY_PRICE, LATE_PRICE = 0.03, 0.6
"""In F1 for each second."""
MAX_STEPS = 60_000
GAP_SECONDS = 3


@dataclass(frozen=True)
class _Trial:
    """Held-out scores, end to end, and the actions in them. Times are in steps."""

    scores: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    labels: np.ndarray
    rate: float
    recorded: bool


def calibrate(task: Task, episodes: Sequence[Episode], fit: StreamFit) -> DecoderSettings:
    """Only the start is searched for: tuning more, or each label apart, fits the noise of a few people."""
    rate, each = task.body.rate, np.ones(len(task.labels))
    timed = np.isin(np.arange(len(each)), fit.timed)
    settings = DecoderSettings(
        smoothing=0.4 ** (15 / rate),
        start=TIMED_START if timed.any() else 0.5,
        hold=np.where(timed, TIMED_HOLD * rate, _holds(task, episodes)),
        end=TIMED_END if timed.any() and not task.has_recorded_actions else 0.2,
        release=max(round(0.2 * rate), 1),
        shortest=0 * each,
        lead=0 * each,
        lag=0 * each,
    )
    trial = _trial(task, episodes, fit.scores)
    if not len(trial.starts):
        return settings
    if task.has_recorded_actions:
        durations = _label_medians(trial.ends - trial.starts, trial.labels, len(each))
        settings = replace(settings, shortest=np.minimum(SHORTEST_SHARE * durations, LONGEST_LOCK * rate))
        holds = [seconds * rate * each for seconds in HOLD_SECONDS]
        grid = [
            [_merit(trial, replace(settings, start=start, hold=hold))[0] for start in STARTS]
            for hold in holds
        ]
        row, column = np.unravel_index(gaussian_filter1d(grid, 1.0, mode="nearest").argmax(), np.shape(grid))
        settings = replace(settings, start=STARTS[column], hold=holds[row])
    elif task.subjects >= 3:
        # Others score lower than a teacher does. One person's spliced takes are too easy to tell anything.
        holds = [share * settings.hold for share in HOLD_SHARES]
        merits = np.array([_merit(trial, replace(settings, hold=hold))[0] for hold in holds])
        settings = replace(settings, hold=holds[np.argmax(merits >= merits.max() - TOLERANCE)])
    if not task.has_recorded_actions:
        settings = replace(settings, hold=np.where(timed, settings.hold, _within_reach(trial, settings)))
    settings = _merit(trial, settings)[1]
    return replace(settings, reliability=_reliability(trial, settings))


def _holds(task: Task, episodes: Sequence[Episode]) -> np.ndarray:
    """Most of the steps for which each label is true in its briefer examples, so that those can start."""
    runs = np.array([(label, len(list(run))) for e in episodes for label, run in groupby(e.targets.tolist())])
    brief = [
        np.quantile(runs[runs[:, 0] == label, 1].tolist() or [0], 0.3) for label in range(len(task.labels))
    ]
    return np.clip(0.75 * np.array(brief), HOLD_RANGE[0] * task.body.rate, HOLD_RANGE[1] * task.body.rate)


def _within_reach(trial: _Trial, settings: DecoderSettings) -> np.ndarray:
    """The holds, lowered for a label whose usual performance hardly gives that much evidence."""
    gains = ((trial.scores - settings.start) / (1 - settings.start)).clip(0).cumsum(axis=0)
    first, last = trial.starts.astype(int), (trial.ends + SLACK * trial.rate).astype(int)
    evidence = gains[last, trial.labels] - gains[first, trial.labels]
    usual = [
        np.median(evidence[trial.labels == label].tolist() or [np.inf]) for label in range(len(settings.hold))
    ]
    return np.minimum(settings.hold, np.maximum(EVIDENCE_SHARE * np.array(usual), HOLD_RANGE[0] * trial.rate))


def _trial(task: Task, episodes: Sequence[Episode], scores: dict[int, np.ndarray]) -> _Trial:
    rate = task.body.rate
    gap = np.zeros((round(GAP_SECONDS * rate), len(task.labels) + 1))
    gap[:, -1] = 1
    parts, spans, offset = [gap], [], len(gap)
    for index, probabilities in scores.items():
        if offset < MAX_STEPS:
            zero = episodes[index].times[0] - offset / rate
            spans += [
                ((span.start - zero) * rate, (span.end - zero) * rate, task.labels.index(span.label))
                for span in episodes[index].spans
                if span.label in task.labels
            ]
            parts += [probabilities, gap]
            offset += len(probabilities) + len(gap)
    starts, ends, labels = np.array(sorted(spans)).reshape(-1, 3).T
    return _Trial(
        np.concatenate(parts).astype(float), starts, ends, labels.astype(int), rate, task.has_recorded_actions
    )


def _hits(trial: _Trial, events: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The events that are the first to start during an action of their label, and those actions."""
    slack = SLACK * trial.rate
    action = np.full(len(events), -1)
    latest = np.searchsorted(trial.starts - slack, events[:, 2], side="right") - 1
    for candidate in (np.maximum(latest - 1, 0), np.maximum(latest, 0)):
        during = (trial.starts[candidate] - slack <= events[:, 2]) & (
            events[:, 2] <= trial.ends[candidate] + slack
        )
        action = np.where(during & (trial.labels[candidate] == events[:, 0]), candidate, action)
    actions, hits = np.unique(action, return_index=True)
    return hits[actions >= 0], actions[actions >= 0]


def _merit(trial: _Trial, settings: DecoderSettings) -> tuple[float, DecoderSettings]:
    """F1 with part credit for loose bounds, less a price for delay; and the settings with bounds fitted."""
    events = decode(settings.parameters(), trial.scores)
    hits, actions = _hits(trial, events)
    if not len(hits):
        return 0.0, settings
    labels, starts, ends = trial.labels[actions], trial.starts[actions], trial.ends[actions]
    rises, falls = events[hits, 1], events[hits, 3]
    lead = _label_medians(rises - starts, labels, len(settings.lead))
    lag = _label_medians(falls - ends, labels, len(settings.lead))
    # Medians are not quite best for overlap, so all labels are shifted together as well.
    shifts = np.array(list(product(SHIFTS, repeat=2))) * trial.rate
    first = np.minimum(rises - lead[labels] - shifts[:, :1], events[hits, 2])
    last = falls - lag[labels] - shifts[:, 1:]
    overlap = (np.minimum(last, ends) - np.maximum(first, starts)) / (
        np.maximum(last, ends) - np.minimum(first, starts) + 1e-9
    )
    # A brief span marks an instant, so there it is the timing of the message that counts.
    timing = 1 - ((events[hits, 2] - (starts + ends) / 2) / ((ends - starts) / 2 + SLACK * trial.rate)) ** 2
    instants = trial.recorded & (ends - starts < INSTANT_SECONDS * trial.rate)
    fit = np.where(instants, timing, np.clip((overlap - 0.25) / 0.45, 0, 1))
    credits = (0.5 + 0.5 * fit).sum(axis=1)
    credit, (more_lead, more_lag) = credits.max(), shifts[credits.argmax()]
    lead, lag = lead + more_lead, lag + more_lag
    delay = np.quantile(events[hits, 2] - starts, [0.4, 0.45, 0.5, 0.55, 0.6]).mean() / trial.rate
    delay *= trial.recorded  # in spliced takes, when an action counts was our own choice
    allowed = max(PROMPT_SECONDS, PROMPT_SHARE * np.median(ends - starts) / trial.rate)
    merit = (
        2 * credit / (len(events) + len(trial.starts))
        - DELAY_PRICE * delay
        - LATE_PRICE * max(delay - allowed, 0)
    )
    return float(merit), replace(settings, lead=lead / trial.rate, lag=lag / trial.rate)


def _label_medians(values: np.ndarray, labels: np.ndarray, count: int) -> np.ndarray:
    """Each label's median, drawn towards that of all where it has few values."""
    prior = [np.median(values)] * 3
    return np.array([np.median([*values[labels == label], *prior]) for label in range(count)])


def _reliability(trial: _Trial, settings: DecoderSettings) -> tuple[float, float]:
    """Logistic regression from an event's score to its being real, drawn towards the score itself."""
    events = decode(settings.parameters(), trial.scores)
    real = np.zeros(len(events))
    real[_hits(trial, events)[0]] = 1
    score = events[:, 4].clip(1e-4, 1 - 1e-4)
    inputs = np.stack([np.log(score / (1 - score)), np.ones(len(score))], axis=1)
    weights = prior = np.array([1.0, 0.0])
    for _ in range(50):  # Newton's method, with the logistic's largest curvature so that it cannot overshoot
        gradient = inputs.T @ (0.5 + 0.5 * np.tanh(inputs @ weights / 2) - real) + 2 * (weights - prior)
        weights = weights - np.linalg.solve(inputs.T @ inputs / 4 + 2 * np.eye(2), gradient)
    return max(float(weights[0]), 0.1), float(weights[1])
