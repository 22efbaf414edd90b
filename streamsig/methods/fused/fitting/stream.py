"""Fitting the stream read-out."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain

import numpy as np
from msgspec.structs import replace

from streamsig.methods.fused.embedding import Embedding
from streamsig.methods.fused.features import FeatureBank, FeatureSpec
from streamsig.methods.fused.fitting.design import (
    CANDIDATES_PER_ATOM,
    STREAM_ATOMS,
    STREAM_WINDOW,
    stream_features,
)
from streamsig.methods.fused.fitting.network import fit_network
from streamsig.methods.fused.fitting.projection import Emphasis, fit_embedding
from streamsig.methods.fused.fitting.settings import Settings
from streamsig.methods.fused.stream import Network, StreamReadout
from streamsig.pose.body import Body
from streamsig.training.targets import FOLDS, Episode, balanced, without_fold
from streamsig.training.task import StreamFit, Task
from streamsig.training.workers import chunked, map_chunks, map_rows

EXCERPTS, EXCERPT_STEPS, PER_EXCERPT = 500, 48, 5
"""The embedding is fitted to a few windows from each of many excerpts."""
EMPHASIS = Emphasis(distances=0.5, travel=0.35, signatures=1.6, subspaces=0.65, whitening=0.2)
HAND_EMPHASIS = Emphasis(distances=1.0, travel=1.2, signatures=0.8, subspaces=0.65, whitening=0.2)
"""The path of a hand is part of its gesture, and distances tell its shape at any angle."""
PHASES = 6
STRIDE = 3
CHUNK = 16
BLOCK = 144
"""The steps whose features are computed at once, and stay in the processor's cache."""
UPDATES, USUAL_ROWS, MOST_UPDATES = 600, 24_000, 3.5
"""A network gets `UPDATES` * clip(recorded rows / `USUAL_ROWS`, 1, `MOST_UPDATES`) updates."""
NOISE_SHARE = (1, 0.6)
"""The share of the input noise, from no recorded rows to only such: recordings bring their own variety."""
WHOLE_NETWORKS = (1, 3.5)
"""How many networks learn from all folds, from no recorded rows to only such."""


def fit_stream(task: Task, episodes: list[Episode]) -> StreamFit:
    """Small networks, joined into one. For each fold one does without it, so that it can be scored."""
    rng, labels = np.random.default_rng(task.run.seed), len(task.labels)
    embedding = _fit_embedding(task, episodes, rng)
    wanted = [(episode.poses, _embedded_steps(episode)) for episode in episodes]
    embedded = map_chunks(
        partial(_embed, embedding, task.body),
        chunked(wanted, CHUNK),
        "Stream features",
        task.progress(0.15, 0.5),
    )
    points = list(chain.from_iterable(embedded))

    # Neighbouring steps teach nearly the same.
    inputs = np.concatenate(
        [rows[steps % STRIDE == 0] for rows, (_, steps) in zip(points, wanted, strict=True)]
    )
    recorded = np.concatenate([np.full(len(e.poses[::STRIDE]), e.recorded) for e in episodes])
    updates = UPDATES * task.config.rehearsal.effort * np.clip(recorded.sum() / USUAL_ROWS, 1, MOST_UPDATES)
    noise, whole = (np.interp(recorded.mean(), [0, 1], ends) for ends in (NOISE_SHARE, WHOLE_NETWORKS))
    targets = [
        np.concatenate([e.classes(labels, PHASES, rng)[::STRIDE] for e in without_fold(episodes, fold)])
        for fold in range(FOLDS + round(whole))
    ]
    settings = replace(task.config.fused, noise=noise * task.config.fused.noise)
    fit = partial(_fit, inputs, recorded, labels * (PHASES + 1), settings, round(updates))
    seeds = rng.integers(1 << 32, size=len(targets)).tolist()
    networks = list(
        map_chunks(fit, list(zip(targets, seeds, strict=True)), "Fitting the network", task.progress(0.5, 1))
    )
    scores = {
        index: partial(_score, networks[episode.fold], points[index], wanted[index][1])
        for index, episode in enumerate(episodes)
        if episode.spans is not None
    }
    return StreamFit(StreamReadout(embedding, _joined(networks)), PHASES, scores, is_linear=False)


def _embedded_steps(episode: Episode) -> np.ndarray:
    """The steps that teach; and all of a stream as it was recorded, where the moment of an event matters."""
    return np.arange(0, len(episode.poses), 1 if episode.recorded and episode.spans else STRIDE)


def _score(network: Network, points: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """The probabilities at all steps up to the last of those that were embedded, interpolated."""
    known = network(points)
    places = np.interp(np.arange(steps[-1] + 1), steps, np.arange(len(steps)))
    before, share = places.astype(int), (places % 1)[:, None]
    return (1 - share) * known[before] + share * known[(before + 1).clip(max=len(steps) - 1)]


def _fit_embedding(task: Task, episodes: Sequence[Episode], rng: np.random.Generator) -> Embedding:
    body, targets = task.body, np.concatenate([episode.targets for episode in episodes])
    odds = balanced(targets, len(task.labels))

    def windows(count: int, steps: int, odds: np.ndarray) -> np.ndarray:
        ends = rng.choice(len(targets), count, p=(odds + 1e-12) / (odds + 1e-12).sum())
        return _windows(episodes, ends, max(round(steps * body.rate / 15), 4))

    in_action = windows(
        CANDIDATES_PER_ATOM * STREAM_ATOMS, STREAM_WINDOW, odds * (targets < len(task.labels))
    )
    spec = stream_features(body, task.config.fused, in_action)
    excerpts = chunked(windows(EXCERPTS, EXCERPT_STEPS, odds), 4 * CHUNK)
    room = np.empty((EXCERPTS * PER_EXCERPT, spec.size(body)), np.float32)
    sample = map_rows(partial(_sample, spec, body), excerpts, room, "Sampling windows", task.progress(0, 0.1))
    emphasis = HAND_EMPHASIS if body.is_hands else EMPHASIS
    return fit_embedding(spec, body, sample, task.config.fused.stream_size, emphasis, rng)


def _fit(
    points: np.ndarray,
    recorded: np.ndarray,
    none: int,
    settings: Settings,
    updates: int,
    job: tuple[np.ndarray, int],
) -> Network:
    targets, seed = job
    # Mining makes up for the negatives that takes lack. Where most rows are recorded, it only delays events.
    mined = np.flatnonzero((targets == none) & ~recorded & (recorded.mean() < 0.5))
    return fit_network(points, targets, balanced(targets, none), none + 1, settings, updates, seed, mined)


def _joined(networks: Sequence[Network]) -> Network:
    """One wide network whose logits are the mean of theirs."""
    return Network(
        np.hstack([network.hidden for network in networks]),
        np.hstack([network.hidden_bias for network in networks]),
        np.vstack([network.output for network in networks]) / len(networks),
        np.mean([network.output_bias for network in networks], axis=0),
    )


def _windows(episodes: Sequence[Episode], ends: np.ndarray, steps: int) -> np.ndarray:
    """(ends, steps, points + 1, dims): what led up to some steps, counted through all episodes."""
    firsts = np.cumsum([0, *(len(episode.poses) for episode in episodes)])
    owners = np.searchsorted(firsts, ends, side="right") - 1
    back = np.arange(1 - steps, 1)
    return np.array(
        [episodes[i].poses[(end - firsts[i] + back).clip(0)] for i, end in zip(owners, ends, strict=True)]
    )


def _sample(spec: FeatureSpec, body: Body, excerpts: np.ndarray) -> np.ndarray:
    """The features at a few steps in the second half of each excerpt."""
    bank, steps = FeatureBank(spec, body), excerpts.shape[1]
    wanted = np.sort(np.arange(steps - 1, steps // 2, -max(steps // 2 // PER_EXCERPT, 1))[:PER_EXCERPT])
    return np.concatenate([rows for poses in excerpts for rows in episode_features(bank, poses, wanted)])


def _embed(
    embedding: Embedding, body: Body, episodes: Sequence[tuple[np.ndarray, np.ndarray]]
) -> list[np.ndarray]:
    bank = FeatureBank(embedding.features, body)
    return [np.concatenate(list(map(embedding, episode_features(bank, *episode)))) for episode in episodes]


def episode_features(bank: FeatureBank, poses: np.ndarray, wanted: np.ndarray) -> Iterator[np.ndarray]:
    """Blocks of (steps, features) at the `wanted` steps of one episode, from the kernels that run live."""
    bank.reset(0)
    for first in range(0, len(poses), BLOCK):
        block, rows = poses[first : first + BLOCK], wanted[(first <= wanted) & (wanted < first + BLOCK)]
        yield bank.advance(np.zeros(len(block), np.int64), block, rows - first)
