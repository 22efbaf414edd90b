"""A softmax network with one hidden layer, trained by Adam in NumPy."""

import numpy as np
from numba import njit

from streamsig.recognition.fused.embedding import softmax
from streamsig.training.fused.settings import Settings

BATCH = 256
DROPOUT = 0.4
RATE, WARM_UP, DECAY = 0.06, 30, 0.1
POOL = 50_000


def fit_network(
    inputs: np.ndarray,
    targets: np.ndarray,
    odds: np.ndarray,
    classes: int,
    settings: Settings,
    updates: int,
    seed: int,
) -> list[np.ndarray]:
    """Weights and biases of both layers. Rows of (n, size) `inputs` are drawn in proportion to `odds`."""
    rng, size = np.random.default_rng(seed), inputs.shape[1]
    hidden = settings.hidden
    shapes = [(size, hidden), (hidden,), (hidden, classes), (classes,)]
    flat = np.zeros((4, sum(int(np.prod(shape)) for shape in shapes)), np.float32)
    (w1, b1, w2, b2), (g1, c1, g2, c2) = (_views(row, shapes) for row in flat[:2])
    spread = np.sqrt(np.mean(inputs[:: len(inputs) // 500 + 1] ** 2)) + np.float32(1e-6)
    w1[:] = rng.normal(0, 0.5 / np.sqrt(size), w1.shape)
    w2[:] = rng.normal(0, 0.5 / np.sqrt(hidden), w2.shape)
    # Drawing noise afresh for each batch would cost more than the rest; a pool is read from random places.
    noise = rng.standard_normal(BATCH * size + POOL, np.float32) * np.float32(settings.noise)
    keep = (rng.random(BATCH * hidden + POOL) > DROPOUT).astype(np.float32) / np.float32(1 - DROPOUT)
    batches = rng.choice(len(inputs), (updates, BATCH), p=odds / odds.sum())
    for update, (rows, place) in enumerate(zip(batches, rng.integers(POOL, size=updates), strict=True)):
        batch = inputs[rows]
        batch *= np.float32(1 / spread)
        batch += noise[place : place + BATCH * size].reshape(BATCH, size)
        active = batch @ w1 + b1
        gates = keep[place : place + BATCH * hidden].reshape(BATCH, hidden) * (active > 0)
        active *= gates
        error = softmax(active @ w2 + b2)
        error[np.arange(BATCH), targets[rows]] -= 1
        back = (error @ w2.T) * gates
        np.matmul(active.T, error, out=g2)
        np.matmul(batch.T, back, out=g1)
        error.sum(axis=0, out=c2)
        back.sum(axis=0, out=c1)
        rate = RATE / np.sqrt(size) * min((update + 1) / WARM_UP, 1) * (1 - update / updates)
        _adam(flat, update + 1, rate)
    return [(w1 / spread).astype(np.float32), b1.copy(), w2.copy(), b2.copy()]


def _views(flat: np.ndarray, shapes: list) -> list[np.ndarray]:
    ends = np.cumsum([np.prod(shape) for shape in shapes])
    return [part.reshape(shape) for part, shape in zip(np.split(flat, ends[:-1]), shapes, strict=True)]


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _adam(flat: np.ndarray, update: int, rate: float) -> None:
    """`flat` holds the weights, their gradients, and the running means of the gradients and their squares."""
    weights, gradients, means, squares = flat[0], flat[1], flat[2], flat[3]
    step = np.float32(rate * np.sqrt(1 - 0.99**update) / (1 - 0.9**update))
    shrink = np.float32(1 - rate * DECAY)
    for i in range(len(weights)):
        means[i] += np.float32(0.1) * (gradients[i] - means[i])
        squares[i] += np.float32(0.01) * (gradients[i] * gradients[i] + np.float32(1e-12) - squares[i])
        weights[i] = shrink * weights[i] - step * means[i] / np.sqrt(squares[i])
