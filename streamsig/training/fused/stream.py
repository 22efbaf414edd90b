"""Fitting the stream read-out."""

from collections.abc import Sequence
from functools import partial
from itertools import chain

import numpy as np
from msgspec.structs import replace

from streamsig.pose.body import Body
from streamsig.recognition.fused.embedding import Embedding
from streamsig.recognition.fused.features import FeatureBank, FeatureSpec
from streamsig.recognition.fused.stream import Network, StreamReadout
from streamsig.training.fused.design import CANDIDATES_PER_ATOM, STREAM_ATOMS, STREAM_WINDOW, stream_features
from streamsig.training.fused.network import fit_network
from streamsig.training.fused.projection import Emphasis, fit_embedding
from streamsig.training.fused.settings import Settings
from streamsig.training.fused.stages import choose_timing, staged_targets, with_odds
from streamsig.training.task import UNSURE, Episode, StreamFit, Task
from streamsig.training.workers import chunked, map_chunks

EXCERPTS, EXCERPT_STEPS, PER_EXCERPT = 500, 48, 5
"""The embedding is fitted to a few windows from each of many excerpts."""
EMPHASIS = Emphasis(distances=0.5, travel=0.35, signatures=1.2, subspaces=0.65, whitening=0.2)
STRIDE = 3
SCORED_PERFORMANCES = 150
CHUNK = 16
UPDATES, USUAL_ROWS, MOST_WEALTH = 900, 30_000, 2.5
"""Recorded streams that give more rows get more updates, up to this many times."""
FEWEST_NETWORKS = 3
"""One less does as well where there are many takes."""
NOISE_ON_RECORDED = 0.75
"""Recorded streams bring their own variety, and noise blurs when their actions begin."""


def episode_features(bank: FeatureBank, poses: np.ndarray, wanted: np.ndarray | None = None) -> np.ndarray:
    """(steps, features) of one episode, from the kernels that run live."""
    bank.reset(0)
    return bank.advance(np.zeros(len(poses), np.int64), poses, wanted)


def fit_stream(task: Task, episodes: Sequence[Episode]) -> StreamFit:
    """Several small networks, some without a fold so that the decoder can be calibrated, joined into one."""
    rng, labels = np.random.default_rng(task.run.seed), len(task.labels)
    embedding, timing = _fit_embedding(task, episodes, rng), choose_timing(task, episodes)
    timed = tuple(timing.labels.tolist()) if timing else ()
    tried = _folds_to_hold_out(task, episodes)
    scored = _scored(task, episodes, tried)
    # Neighbouring steps teach nearly the same, so all of them are embedded only where they are scored.
    staged = [staged_targets(task, timing, episode) for episode in episodes]
    taught = [STRIDE * np.flatnonzero(targets[::STRIDE] != UNSURE) for targets in staged]
    wanted = [(e.poses, None if scored[i] else taught[i]) for i, e in enumerate(episodes)]
    embedded = map_chunks(partial(_embed, embedding, task.body), chunked(wanted, CHUNK), "Stream features")
    points = list(chain.from_iterable(embedded))

    inputs = np.concatenate([part[taught[i]] if scored[i] else part for i, part in enumerate(points)])
    targets = np.concatenate([part[rows] for part, rows in zip(staged, taught, strict=True)])
    folds = np.repeat([episode.fold for episode in episodes], list(map(len, taught)))
    lessons = [np.where(folds == fold, UNSURE, targets) for fold in tried]
    thrifty = task.spare_takes > 0 and task.config.rehearsal.effort <= 1
    lessons += [targets] * max(1, FEWEST_NETWORKS - thrifty - len(tried))
    wealth = np.clip(len(inputs) / USUAL_ROWS, 1, MOST_WEALTH) if task.has_recorded_actions else 1
    updates = round(UPDATES * task.config.rehearsal.effort * wealth)
    settings = task.config.fused
    noise = settings.noise * (NOISE_ON_RECORDED if task.has_recorded_actions else 1)
    fit = partial(_fit, inputs, labels, labels + 1 + len(timed), replace(settings, noise=noise), updates)
    seeds = rng.integers(1 << 32, size=len(lessons)).tolist()
    networks = list(map_chunks(fit, list(zip(lessons, seeds, strict=True)), "Fitting the network"))

    judges = dict(zip(tried, networks, strict=False))
    scores = {
        i: judges.get(episodes[i].fold, networks[0])(points[i]) for i in np.flatnonzero(scored).tolist()
    }
    if timing and scores and not task.has_recorded_actions:
        timing = with_odds(
            timing, np.concatenate([*scores.values()]), np.concatenate([staged[i] for i in scores])
        )
    if timing:
        scores = {i: timing.of_episode(stages) for i, stages in scores.items()}
    return StreamFit(StreamReadout(embedding, _joined(networks), timing), scores, timed)


def _fit_embedding(task: Task, episodes: Sequence[Episode], rng: np.random.Generator) -> Embedding:
    body, targets = task.body, np.concatenate([episode.targets for episode in episodes])
    odds = _odds(targets, len(task.labels))

    def windows(count: int, steps: int, odds: np.ndarray) -> np.ndarray:
        ends = rng.choice(len(targets), count, p=(odds + 1e-12) / (odds + 1e-12).sum())
        return _windows(episodes, ends, max(round(steps * body.rate / 15), 4))

    in_action = windows(
        CANDIDATES_PER_ATOM * STREAM_ATOMS, STREAM_WINDOW, odds * (targets < len(task.labels))
    )
    spec = stream_features(body, task.config.fused, in_action, task.has_recorded_actions)
    excerpts = chunked(windows(EXCERPTS, EXCERPT_STEPS, odds), 4 * CHUNK)
    sample = np.concatenate(list(map_chunks(partial(_sample, spec, body), excerpts, "Sampling windows")))
    return fit_embedding(spec, body, sample, task.config.fused.stream_size, EMPHASIS, rng)


def _folds_to_hold_out(task: Task, episodes: Sequence[Episode]) -> list[int]:
    """Those whose actions are nearly all taught elsewhere too. For spliced takes, one is enough."""
    counts = np.zeros((1 + max(episode.fold for episode in episodes), len(task.labels)))
    for episode in episodes:
        counts[episode.fold] += np.bincount(episode.targets + 1, minlength=len(task.labels) + 2)[1:-1]
    taught_elsewhere = (counts * (counts.sum(axis=0) > counts)).sum(axis=1)
    folds = np.flatnonzero(taught_elsewhere > 0.9 * counts.sum(axis=1)).tolist()
    return folds if task.has_recorded_actions else folds[:1]


def _scored(task: Task, episodes: Sequence[Episode], tried: list[int]) -> list[bool]:
    """Which episodes the decoder is calibrated on: those held out, or any if none can be."""
    scored = np.array([episode.judged and (episode.fold in tried or not tried) for episode in episodes])
    if not task.has_recorded_actions:
        performances = np.cumsum(scored * [len(episode.spans) for episode in episodes])
        scored &= performances <= SCORED_PERFORMANCES * task.config.rehearsal.effort
    return scored.tolist()


def _fit(
    points: np.ndarray,
    none: int,
    classes: int,
    settings: Settings,
    updates: int,
    lesson: tuple[np.ndarray, int],
) -> Network:
    targets, seed = lesson
    return Network(*fit_network(points, targets, _odds(targets, none), classes, settings, updates, seed))


def _joined(networks: Sequence[Network]) -> Network:
    """One wide network whose logits are the mean of theirs."""
    return Network(
        np.hstack([network.hidden for network in networks]),
        np.hstack([network.hidden_bias for network in networks]),
        np.vstack([network.output for network in networks]) / len(networks),
        np.mean([network.output_bias for network in networks], axis=0),
    )


def _odds(targets: np.ndarray, none: int) -> np.ndarray:
    """How often each step is drawn: rare labels more often, and `none` neither swamping them nor rare."""
    counts = np.bincount(targets[targets != UNSURE], minlength=none + 1) + 1.0
    odds, actions = counts**-0.8, counts.sum() - counts[none]
    odds *= actions / np.delete(odds * counts, none).sum()
    odds[none] = np.clip(1, 0.5 * actions / counts[none], 2 * actions / counts[none])
    return np.where(targets == UNSURE, 0, odds[targets])


def _windows(episodes: Sequence[Episode], ends: np.ndarray, steps: int) -> np.ndarray:
    """(ends, steps, points + 1, dims): what led up to some steps, counted through all episodes."""
    firsts = np.cumsum([0, *(len(episode.poses) for episode in episodes)])
    owners = np.searchsorted(firsts, ends, side="right") - 1
    back = np.arange(1 - steps, 1)
    return np.array(
        [episodes[i].poses[(end - firsts[i] + back).clip(0)] for i, end in zip(owners, ends, strict=True)]
    )


def _sample(spec: FeatureSpec, body: Body, excerpts: np.ndarray) -> np.ndarray:
    bank, steps = FeatureBank(spec, body), excerpts.shape[1]
    wanted = np.arange(steps - 1, steps // 2, -max(steps // 2 // PER_EXCERPT, 1))[
        PER_EXCERPT - 1 :: -1
    ].copy()
    return np.concatenate([episode_features(bank, poses, wanted) for poses in excerpts])


def _embed(
    embedding: Embedding, body: Body, episodes: Sequence[tuple[np.ndarray, np.ndarray | None]]
) -> list[np.ndarray]:
    bank = FeatureBank(embedding.features, body)
    return [embedding(episode_features(bank, poses, wanted)) for poses, wanted in episodes]
