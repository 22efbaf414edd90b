"""Fitting the decoder to held-out scores, with the matcher that evaluation uses."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from msgspec.structs import replace
from scipy.ndimage import gaussian_filter

from streamsig.pose.recording import Span
from streamsig.recognition.decoder import DecoderSettings, decode, odds_factor
from streamsig.training.matching import Detection, During, Instant, Rule, f1_score, match
from streamsig.training.targets import AFTERMATH_SECONDS, Episode, is_instant
from streamsig.training.task import StreamFit, Task
from streamsig.training.workers import map_locally

ODDS = (0.4, 1, 3)
SURE = (0.3, 0.4, 0.5, 0.6, 0.7)
NEEDED = (0.05, 0.1, 0.2, 0.3, 0.4)
"""What a search tries. A higher `sure` suits the networks that score the held-out folds, which err more than
all of them together, and only delays the model."""
LINEAR_SURE = (0.5, 0.6, 0.7)
"""For a linear read-out on recorded streams. It is scored half trained, when it is less sure than at last."""
SMOOTHING = (0.5, 1.2, 0.8)
"""In steps of each of those three. The best single cell is mostly luck."""
LATER_DUES, CLEARLY = (0.5, 0.7, 0.85, 1.0), 1.0
"""A label waits for one of these phases if that saves this many deviations of its count of errors."""
SEARCHED_STEPS, IDLE_STEPS = 40_000, 9000
IDLE_WEIGHT = 0.1
"""Of a false event in synthetic everyday motion, which is far more restless than people are."""
INSTANT_RULE, SPAN_RULE, TAKE_RULE = Instant(0.333), During(0.15), During(AFTERMATH_SECONDS)
PROMPT_SECONDS, REMAINING_SECONDS = 0.25, 1.0
"""The start of a recorded span is prompt within the first, or while the second of a typical span remains."""
DELAY_PRICE, LATE_PRICE = 0.03, 0.9
"""In F1, for each second of delay and for each second beyond prompt. A linear read-out pays only the
first: it cannot tell actions apart that early, and would lose a tenth of its F1 to guessing."""

Scored = tuple[Episode, Callable[[], np.ndarray]]
"""An episode, and what gives its (steps, classes) held-out probabilities."""


@dataclass(frozen=True, eq=False)
class Attempt:
    """What the decoder made of one episode. A detection's confidence is the decoder's raw score."""

    episode: Episode
    truth: Sequence[Span]
    found: Sequence[Detection]
    rule: Rule
    hits: dict[int, int]

    @property
    def pairs(self) -> list[tuple[Span, Detection]]:
        return [(self.truth[row], self.found[hit]) for row, hit in self.hits.items()]


def calibrate(
    task: Task, settings: DecoderSettings, episodes: Sequence[Episode], fit: StreamFit
) -> tuple[DecoderSettings, list[Attempt]]:
    """The settings to use, and what they make of the held-out episodes.

    Recorded streams show what else happens, so for their labels `odds`, `sure` and `needed` are searched for.
    Rehearsed takes are too easy to tell that; they only show what a linear read-out can reach at all.
    """
    scored = [(episodes[index], scores) for index, scores in fit.scores.items()]
    with_takes = {task.labels[label] for label in task.targets[: task.takes]}
    late_price, sure = (0, LINEAR_SURE) if fit.is_linear else (LATE_PRICE, SURE)
    without_takes = set(task.labels) - with_takes
    settings = _searched(task, settings, without_takes, scored, late_price, sure, recorded=True)
    settings = _waiting(task, settings, without_takes, scored, late_price)
    if fit.is_linear:
        settings = _searched(task, settings, with_takes, scored, late_price, SURE, recorded=False)
    factors = [odds_factor(task.config.label(label).sensitivity) for label in task.labels]
    settings = replace(settings, odds=settings.odds * factors)
    attempts = map_locally(lambda each: _attempt(task, settings, each[0], each[1]()), scored)
    if pairs := [pair for attempt in attempts for pair in attempt.pairs]:
        labels = np.array([task.labels.index(span.label) for span, _ in pairs])
        errors = np.array([(event.start - span.start, event.end - span.end) for span, event in pairs]).T
        lead, lag = (_label_medians(values, labels, len(task.labels)) for values in errors)
        settings = replace(settings, lead=lead, lag=lag, reliability=_reliability(attempts))
    return settings, attempts


def _attempt(task: Task, settings: DecoderSettings, episode: Episode, probabilities: np.ndarray) -> Attempt:
    rate = task.body.rate
    found = [
        Detection(began / rate, ended / rate, task.labels[int(label)], decided / rate, score)
        for label, began, decided, ended, score in decode(settings, rate, probabilities).tolist()
    ]
    truth = [span for span in episode.spans or () if span.label in task.labels]
    rule = _rule(task, episode)
    return Attempt(episode, truth, found, rule, match(truth, found, rule))


def _rule(task: Task, episode: Episode) -> Rule:
    if not episode.recorded or task.body.is_hands:  # a hand's gesture may be over before it can be told
        return TAKE_RULE
    spans = episode.spans or ()
    return INSTANT_RULE if 2 * sum(map(is_instant, spans)) > len(spans) else SPAN_RULE


def _searched(
    task: Task,
    settings: DecoderSettings,
    labels: set[str],
    scored: Sequence[Scored],
    late_price: float,
    sure: Sequence[float],
    recorded: bool,
) -> DecoderSettings:
    """One choice for all these labels: each label apart would fit the noise of a few people."""
    if not labels:
        return settings
    acted = [each for each in scored if each[0].recorded == recorded and (recorded or each[0].spans)]
    idle = [each for each in scored if not each[0].recorded and not each[0].spans]
    trial = _first(acted, SEARCHED_STEPS if recorded else IDLE_STEPS) + _first(idle, IDLE_STEPS)
    chosen = np.array([label in labels for label in task.labels])
    grid = {"odds": ODDS, "sure": sure, "needed": NEEDED}
    candidates = [
        replace(
            settings,
            **{
                name: np.where(chosen, value, getattr(settings, name))
                for name, value in zip(grid, values, strict=True)
            },
        )
        for values in product(*grid.values())
    ]
    objectives = map_locally(
        lambda each: _objective([_attempt(task, each, *one) for one in trial], labels, late_price), candidates
    )
    smoothed = gaussian_filter(
        np.reshape(objectives, list(map(len, grid.values()))), SMOOTHING, mode="nearest"
    )
    return candidates[smoothed.argmax()] if max(objectives) > 0 else settings


def _waiting(
    task: Task, settings: DecoderSettings, labels: set[str], scored: Sequence[Scored], late_price: float
) -> DecoderSettings:
    """With a later `due` for those of these labels that begin as other recorded motion does.

    A labelled instant says itself when its event is due.
    """
    if not labels:
        return settings
    spanned = [each for each in scored if each[0].recorded and _rule(task, each[0]) is not INSTANT_RULE]
    trial = _first(spanned, SEARCHED_STEPS)
    dues = np.maximum(settings.due, np.array([0, *LATER_DUES])[:, None])
    examples = Counter(span.label for episode, _ in trial for span in episode.spans or ())

    def errors(due: np.ndarray) -> list[float]:
        """For each label: about its misses and false events, with its delay priced in."""
        attempts = [_attempt(task, replace(settings, due=due), *each) for each in trial]
        return [
            2 * examples[label] * (1 - _objective(attempts, {label}, late_price)) if label in labels else 0
            for label in task.labels
        ]

    counts = np.array(map_locally(errors, dues), float)
    counts[1:] += CLEARLY * np.sqrt(counts[0].clip(0) + 1)
    return replace(settings, due=dues[counts.argmin(axis=0), np.arange(len(task.labels))])


def _first(scored: Sequence[Scored], steps: int) -> list[tuple[Episode, np.ndarray]]:
    lengths = np.cumsum([len(episode.poses) for episode, _ in scored])
    return [(episode, scores()) for episode, scores in scored[: int(np.searchsorted(lengths, steps)) + 1]]


def _objective(attempts: Sequence[Attempt], labels: set[str], late_price: float) -> float:
    """F1 on these labels, less a price for the delay of recorded spans."""
    hits = true = 0
    found, times = 0.0, []
    for attempt in attempts:
        pairs = [(span, event) for span, event in attempt.pairs if span.label in labels]
        hits, true = hits + len(pairs), true + sum(span.label in labels for span in attempt.truth)
        weight = 1 if attempt.episode.recorded or attempt.truth else IDLE_WEIGHT
        found += weight * sum(event.label in labels for event in attempt.found)
        if attempt.rule is SPAN_RULE:
            times += [(event.decided - span.start, span.end - span.start) for span, event in pairs]
    delay, length = np.quantile(times or [(0, 0)], [0.4, 0.45, 0.5, 0.55, 0.6], axis=0).mean(axis=0)
    late = max(delay - max(PROMPT_SECONDS, length - REMAINING_SECONDS), 0)
    return float(f1_score(hits, true, round(found)) - DELAY_PRICE * delay - late_price * late)


def _label_medians(values: np.ndarray, labels: np.ndarray, count: int) -> np.ndarray:
    """Each label's median, drawn towards that of all where it has few values."""
    prior = [np.median(values)] * 3
    return np.array([np.median([*values[labels == label], *prior]) for label in range(count)])


def _reliability(attempts: Sequence[Attempt]) -> tuple[float, float]:
    """Logistic regression from an event's score to its being real, drawn towards the score itself."""
    verdicts = [
        (event.confidence, index in attempt.hits.values())
        for attempt in attempts
        if attempt.truth
        for index, event in enumerate(attempt.found)
    ]
    score, real = np.array(verdicts).T
    score = score.clip(1e-4, 1 - 1e-4)
    inputs = np.stack([np.log(score / (1 - score)), np.ones(len(score))], axis=1)
    weights = prior = np.array([1.0, 0.0])
    for _ in range(50):  # Newton's method, with the logistic's largest curvature so that it cannot overshoot
        gradient = inputs.T @ (0.5 + 0.5 * np.tanh(inputs @ weights / 2) - real) + 2 * (weights - prior)
        weights = weights - np.linalg.solve(inputs.T @ inputs / 4 + 2 * np.eye(2), gradient)
    return max(float(weights[0]), 0.1), float(weights[1])
