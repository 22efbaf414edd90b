"""Fitting the stream read-out."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from streamsig.pose.body import Body
from streamsig.recognition.fused.embedding import Embedding
from streamsig.recognition.fused.features import FeatureBank, FeatureSpec
from streamsig.recognition.fused.stream import Network, StreamReadout
from streamsig.training.fused.design import CANDIDATES_PER_ATOM, STREAM_ATOMS, STREAM_WINDOW, stream_features
from streamsig.training.fused.network import fit_network
from streamsig.training.fused.projection import fit_embedding
from streamsig.training.task import UNSURE, Episode, StreamFit, Task
from streamsig.training.tuning import P
from streamsig.training.workers import chunked, map_chunks

SAMPLE = 3000
STRIDE = 4
CHUNK = 16


def episode_features(bank: FeatureBank, poses: np.ndarray) -> np.ndarray:
    """(steps, features) of one episode, from the kernels that run live."""
    bank.reset(0)
    return bank.advance(np.zeros(len(poses), np.int64), poses)


def fit_stream(task: Task, episodes: Sequence[Episode]) -> StreamFit:
    embedding, points = embed_episodes(task, episodes)
    return fit_head(task, episodes, embedding, points)


def embed_episodes(task: Task, episodes: Sequence[Episode]) -> tuple[Embedding, list[np.ndarray]]:
    body, rng = task.body, np.random.default_rng(task.run.seed)
    spec = stream_features(
        body, task.config.fused, _action_windows(task, episodes, rng), task.has_recorded_actions
    )
    excerpts = _excerpts(episodes, rng)
    sample = np.concatenate(
        list(map_chunks(partial(_sample, spec, body), chunked(excerpts, CHUNK), "Sampling windows"))
    )
    embedding = fit_embedding(spec, body, sample, P("K", task.config.fused.stream_size), P("white", 0.2), rng)
    chunks = chunked([episode.poses for episode in episodes], CHUNK)
    return embedding, [
        part
        for parts in map_chunks(partial(_embed, embedding, body), chunks, "Stream features")
        for part in parts
    ]


def fit_head(
    task: Task, episodes: Sequence[Episode], embedding: Embedding, points: list[np.ndarray]
) -> StreamFit:
    targets = np.concatenate([episode.targets for episode in episodes])
    folds = np.concatenate([np.full(len(episode.targets), episode.fold) for episode in episodes])
    labels = len(task.labels)
    tried = [fold for fold in np.unique(folds) if _can_hold_out(targets, folds == fold, labels)]
    if not task.has_recorded_actions:
        tried = tried[:1]
    fit = partial(
        _fit,
        task.config.fused.hidden,
        round(P("updates", 800) * task.config.rehearsal.effort),
        task.run.seed,
        labels + 1,
        np.concatenate(points),
    )
    lessons = [targets, *(np.where(folds == fold, UNSURE, targets) for fold in tried)]
    network, *partial_networks = (
        map_chunks(fit, lessons[P("skip", 0) :], "Fitting the network")
        if not P("skip", 0)
        else [None, *map(fit, lessons[1:])]
    )
    judges = dict(zip(tried, partial_networks, strict=True)) or dict.fromkeys(np.unique(folds), network)
    scores = {
        index: judges[episode.fold](points[index])
        for index, episode in enumerate(episodes)
        if episode.judged and episode.fold in judges
    }
    return StreamFit(StreamReadout(embedding, network), scores)


def _can_hold_out(targets: np.ndarray, held: np.ndarray, labels: int) -> bool:
    """Whether the fold has actions, and nearly all of them are taught elsewhere too."""
    actions = targets[held & (targets != UNSURE) & (targets < labels)]
    return len(actions) > 0 and np.isin(actions, targets[~held]).mean() > 0.9


def _fit(
    hidden: int, updates: int, seed: int, classes: int, points: np.ndarray, targets: np.ndarray
) -> Network:
    return Network(
        *fit_network(points, targets, _odds(targets, classes), classes, P("H", hidden), updates, seed)
    )


def _odds(targets: np.ndarray, classes: int) -> np.ndarray:
    """How often each step is drawn: rare labels more often, and `none` neither swamping them nor rare."""
    counts = np.bincount(targets[targets != UNSURE], minlength=classes) + 1.0
    odds, actions = counts ** -P("bal", 0.8), counts[:-1].sum()
    odds *= actions / (odds * counts)[:-1].sum()
    odds[-1] = np.clip(1, P("nlo", 0.5) * actions / counts[-1], P("nhi", 3) * actions / counts[-1])
    return np.where(targets == UNSURE, 0, odds[targets])


def _action_windows(task: Task, episodes: Sequence[Episode], rng: np.random.Generator) -> np.ndarray:
    """(windows, steps, points + 1, dims): trailing windows from inside actions."""
    window = max(round(STREAM_WINDOW * task.body.rate / 15), 4)
    targets, poses = (np.concatenate([getattr(e, name) for e in episodes]) for name in ("targets", "poses"))
    odds = _odds(targets, len(task.labels) + 1) * (targets < len(task.labels)) + 1e-12
    ends = rng.choice(len(targets), CANDIDATES_PER_ATOM * STREAM_ATOMS, p=odds / odds.sum())
    return poses[(ends[:, None] + np.arange(1 - window, 1)).clip(0)]


def _excerpts(episodes: Sequence[Episode], rng: np.random.Generator) -> list[np.ndarray]:
    """Random stretches that yield about `SAMPLE` windows in all."""
    stretches = [part for episode in episodes for part in chunked(episode.poses, 160)]
    order = rng.permutation(len(stretches))
    enough = np.searchsorted(
        np.cumsum([len(stretches[index]) for index in order]), P("pcan", SAMPLE) * STRIDE
    )
    return [stretches[index] for index in order[: enough + 1]]


def _sample(spec: FeatureSpec, body: Body, excerpts: Sequence[np.ndarray]) -> np.ndarray:
    bank = FeatureBank(spec, body)
    return np.concatenate([episode_features(bank, poses)[::-STRIDE].copy() for poses in excerpts])


def _embed(embedding: Embedding, body: Body, episodes: Sequence[np.ndarray]) -> list[np.ndarray]:
    bank = FeatureBank(embedding.features, body)
    return [embedding(episode_features(bank, poses)) for poses in episodes]
