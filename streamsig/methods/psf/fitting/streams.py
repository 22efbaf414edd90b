"""Training the stream read-out: the paper's network on trailing windows, with the decoder's classes."""

from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np
from msgspec.structs import replace

from streamsig.methods.psf.extraction import Motion, extract
from streamsig.methods.psf.features import FeatureSet
from streamsig.methods.psf.fitting.budget import choose_features
from streamsig.methods.psf.fitting.learner import Learner, rows_of
from streamsig.methods.psf.sliding import window_motion
from streamsig.methods.psf.stream import StreamReadout
from streamsig.progress import Progress, reported
from streamsig.training.holdout import held_out
from streamsig.training.targets import Episode, balanced
from streamsig.training.task import StreamFit, Task

PHASES = 3
"""A label has few phases, because each adds a row of a million weights."""
NONE_WEIGHT = 0.4
"""The weight of `none` against all actions together. A linear model cannot separate them, so 1 hides them."""
WINDOWS_FOR_LIMITS = 240
DEVIATIONS = 2.0
"""A term's range is this many standard deviations either way. Its maximum would be a tracking glitch."""
LEAST_SPREAD = 0.01
"""The least standard deviation, as a share of the mean. It keeps a constant term's rounding errors small."""
HELD_OUT_SHARE = 0.5
"""For this share of the training one fold is held out, so that its scores can calibrate the decoder."""
CALIBRATION_STEPS = 6000


def fit_readout(task: Task, episodes: list[Episode]) -> StreamFit:
    settings, body, random = task.config.psf, task.body, np.random.default_rng(task.run.seed)
    features = choose_features(settings, body.points, body.dims, task.run.seed)
    describe = partial(extract, features)
    draw = partial(_windows, task, features, random)

    sample, _ = draw(episodes, WINDOWS_FOR_LIMITS)
    limits = _usual_ranges(rows_of(describe, sample, features.size))
    network = replace(settings.network, input_length=settings.stream.input_length)
    learner = Learner(
        task.run, network, features, len(task.labels) * (PHASES + 1) + 1, describe, limits, sample
    )

    def fit(these: Sequence[Episode], share: float, progress: Progress) -> StreamReadout:
        windows, targets = draw(these, max(1, round(share * settings.stream.windows)))
        batches = np.array_split(np.arange(len(windows)), -(-len(windows) // settings.network.batch))
        rates = settings.network.learning_rate * np.linspace(1, 0, len(batches), endpoint=False)
        learner.learn(windows, targets, batches, rates.tolist(), progress)
        return StreamReadout(settings.stream.window, learner.classifier())

    scored, others = held_out(episodes, CALIBRATION_STEPS)
    scorer, scores = fit(others, HELD_OUT_SHARE, task.progress(0, 0.4)).scorer(body), {}
    for index in reported(scored, "Scoring held-out streams", task.progress(0.4, 0.6)):
        scorer.reset(0)
        poses = episodes[index].poses
        scores[index] = scorer.step(np.zeros(len(poses), np.int64), poses).view
    return StreamFit(fit(episodes, 1 - HELD_OUT_SHARE, task.progress(0.6, 1)), PHASES, scores, is_linear=True)


def _usual_ranges(rows: Iterable[np.ndarray]) -> np.ndarray:
    """(2, terms): each term's mean, less and plus `DEVIATIONS` standard deviations."""
    count, total, squares = 0, np.zeros(1), np.zeros(1)
    for row in rows:
        count, total, squares = count + 1, total + row, squares + np.square(row, dtype=float)
    mean = total / count
    spread = np.sqrt(np.maximum(squares / count - mean**2, (LEAST_SPREAD * mean) ** 2))
    return np.stack([mean - DEVIATIONS * spread, mean + DEVIATIONS * spread]).astype(np.float32)


def _windows(
    task: Task, features: FeatureSet, random: np.random.Generator, episodes: Sequence[Episode], count: int
) -> tuple[list[Motion], np.ndarray]:
    """Windows that end at random steps, and their targets. Rare classes are favoured."""
    targets = np.concatenate([episode.classes(len(task.labels), PHASES, random) for episode in episodes])
    owners = np.repeat(np.arange(len(episodes)), [len(episode.targets) for episode in episodes])
    steps = np.concatenate([np.arange(len(episode.targets)) for episode in episodes])
    none = len(task.labels) * (PHASES + 1)
    odds = balanced(targets, none) * np.where(targets == none, NONE_WEIGHT, 1)
    drawn = random.choice(len(targets), count, p=odds / odds.sum())
    shape = (task.config.psf.stream.window, features.lag, task.body.rate)
    windows = [window_motion(episodes[owners[row]].poses, steps[row], *shape) for row in drawn.tolist()]
    return windows, targets[drawn].astype(np.int64)
