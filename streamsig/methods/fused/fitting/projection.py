"""Fitting an embedding: weigh the families of features, then keep their principal directions."""

from dataclasses import dataclass

import numpy as np
import scipy.linalg

from streamsig.glds.grassmann import projection_kernel
from streamsig.methods.fused.embedding import Embedding
from streamsig.methods.fused.features import FeatureSpec
from streamsig.pose.body import Body

SPREAD_FLOOR = 0.5
"""A feature is divided by its spread plus this share of its block's mean spread, to keep noise small."""


@dataclass(frozen=True)
class Emphasis:
    """The weight of each block of features, against 1 for the directions between joints."""

    distances: float
    travel: float
    signatures: float
    subspaces: float
    whitening: float
    """0 keeps distances in the embedding; 0.5 would give each of its directions the same variance."""


def fit_embedding(
    spec: FeatureSpec, body: Body, sample: np.ndarray, size: int, emphasis: Emphasis, rng: np.random.Generator
) -> Embedding:
    """An embedding under which `sample`, (n, features) and overwritten, has a mean square length of 1/4."""
    mean = sample.mean(axis=0)
    sample -= mean
    scale = _scale(spec, body, emphasis, np.sqrt(np.einsum("ij,ij->j", sample, sample) / len(sample)))
    sample *= scale
    mixers = _mixers(spec, body, emphasis.subspaces, sample)
    for columns, mixer in mixers:
        sample[:, columns] = sample[:, columns] @ mixer
    directions, variances = _principal_directions(sample, size, rng)
    for columns, mixer in mixers:
        directions[:, columns] = directions[:, columns] @ mixer
    gains = (variances / variances[0]) ** -emphasis.whitening
    gains /= 2 * np.sqrt(variances @ gains**2)
    # Evening out the columns and then the rows lets a byte hold every entry about equally well.
    column_sizes = np.sqrt(np.mean(directions**2, axis=0)) + 1e-9
    directions /= column_sizes
    row_steps = abs(directions).max(axis=1) / 127 + 1e-9
    directions = np.round(directions / row_steps[:, None]).astype(np.int8, order="C")
    return Embedding(spec, mean, scale * column_sizes, directions, (gains * row_steps).astype(np.float32))


def _scale(spec: FeatureSpec, body: Body, emphasis: Emphasis, spread: np.ndarray) -> np.ndarray:
    """Factors that standardise each feature and give each block its weight, however many features it has."""
    shapes = spec.shapes(body)
    places = np.split(np.arange(len(spread)), np.cumsum([np.prod(shape) for shape in shapes[:-1]]))
    moments = places[0].reshape(shapes[0])
    blocks = [(places[1], emphasis.signatures)]
    if body.is_hands:  # the origin's signature tells which way a path turns, and would be one among many
        paths = places[1].reshape(shapes[1])
        blocks = [(paths[..., :-1], emphasis.signatures), (paths[..., -1], emphasis.travel)]
    for moment in (0, 1):
        blocks += [
            (moments[:, moment, 0, :-1], emphasis.distances),
            (moments[:, moment, 1:, :-1], 1.0),
            (moments[:, moment, :, -1], emphasis.travel),
        ]
    scale = np.ones_like(spread)
    for place, weight in blocks:
        if place.size:
            factors = (spread[place] > 1e-5) / (spread[place] + SPREAD_FLOOR * spread[place].mean() + 1e-5)
            scale[place] = factors * weight / max(np.linalg.norm(factors * spread[place]), 1e-3)
    return scale


def _mixers(
    spec: FeatureSpec, body: Body, weight: float, sample: np.ndarray
) -> list[tuple[slice, np.ndarray]]:
    """For each group of subspaces, the symmetric matrix that turns similarity to its atoms into coordinates
    whose inner product is the projection kernel itself (Nystroem's method)."""
    mixers, first = [], spec.size(body) - sum(len(system.atoms) for system in spec.subspaces)
    for system in spec.subspaces:
        columns, atoms = slice(first, first + len(system.atoms)), system.atoms.astype(np.float32)
        values, vectors = np.linalg.eigh(projection_kernel(atoms, atoms))
        mixer = vectors / np.sqrt(values.clip(0) + 0.05) @ vectors.T
        length = np.linalg.norm(sample[:, columns] @ mixer) / np.sqrt(len(sample))
        mixers.append((columns, mixer * weight / max(length, 0.05)))
        first = columns.stop
    return mixers


def _principal_directions(
    sample: np.ndarray, size: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """At most `size` orthonormal rows and the variance along each, by a randomized range finder.

    scikit-learn's `randomized_svd` takes 1.8 times as long here, which would add a tenth to training.
    """
    if len(sample) > 2 * size:
        sketch = sample @ (sample.T @ rng.standard_normal((len(sample), size + 24), np.float32))
        rows = scipy.linalg.qr(sketch, mode="economic", check_finite=False)[0].T @ sample
    else:
        rows = sample
    values, vectors = np.linalg.eigh((rows @ rows.T).astype(float))
    kept = np.flatnonzero(values > max(1e-6 * values[-1], 1e-9))[::-1][:size]
    if not len(kept):  # a single example, or copies of it
        return np.zeros((1, sample.shape[1]), np.float32), np.ones(1)
    return (vectors[:, kept] / np.sqrt(values[kept])).T.astype(np.float32) @ rows, values[kept] / len(sample)
