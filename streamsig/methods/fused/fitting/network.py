"""A softmax network with one hidden layer, trained by Adam in NumPy."""

import numpy as np
from numba import njit

from streamsig.methods.fused.fitting.settings import Settings
from streamsig.methods.fused.stream import Network

BATCH = 256
DROPOUT = 0.4
RATE, WARM_UP, DECAY = 0.06, 30, 0.1
POOL = 50_000
HARD_ODDS = 20
kernel = njit(cache=True, nogil=True, fastmath=True, error_model="numpy")


def fit_network(
    inputs: np.ndarray,
    targets: np.ndarray,
    odds: np.ndarray,
    classes: int,
    settings: Settings,
    updates: int,
    seed: int,
    mined: np.ndarray | None = None,
) -> Network:
    """Rows of (n, size) `inputs` are drawn in proportion to `odds`.

    After a third of the updates, those of the `mined` rows that it gets wrong are drawn more often.
    """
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
    batch, active, back, error = (np.empty((BATCH, n), np.float32) for n in (size, hidden, hidden, classes))
    for update, (rows, place) in enumerate(zip(batches, rng.integers(POOL, size=updates), strict=True)):
        if update == updates // 3 and mined is not None and len(mined):
            odds = _with_hard_negatives(odds, mined, Network(w1 / spread, b1, w2, b2)(inputs[mined])[:, -1])
            batches[update + 1 :] = rng.choice(len(inputs), batches[update + 1 :].shape, p=odds / odds.sum())
        _draw(inputs, rows, float(1 / spread), noise[place:], batch)
        _activate(np.matmul(batch, w1, out=active), b1, keep[place:])
        _lower(np.matmul(active, w2, out=error), b2)
        _softmax_error(np.exp(error, out=error), targets[rows], c2)  # NumPy's exp is vectorised
        _pass_back(np.matmul(error, w2.T, out=back), active, c1)
        np.matmul(active.T, error, out=g2)
        np.matmul(batch.T, back, out=g1)
        rate = RATE / np.sqrt(size) * min((update + 1) / WARM_UP, 1) * (1 - update / updates)
        _adam(flat, update + 1, rate)
    return Network((w1 / spread).astype(np.float32), b1.copy(), w2.copy(), b2.copy())


def _with_hard_negatives(odds: np.ndarray, rows: np.ndarray, none: np.ndarray) -> np.ndarray:
    """The odds of these rows shifted towards those whose probability of `none` is low."""
    factors, odds = 1 + HARD_ODDS * (1 - none), odds.copy()
    odds[rows] *= factors / factors.mean()
    return odds


def _views(flat: np.ndarray, shapes: list) -> list[np.ndarray]:
    ends = np.cumsum([np.prod(shape) for shape in shapes])
    return [part.reshape(shape) for part, shape in zip(np.split(flat, ends[:-1]), shapes, strict=True)]


@kernel
def _draw(inputs: np.ndarray, rows: np.ndarray, factor: float, noise: np.ndarray, batch: np.ndarray) -> None:
    size = batch.shape[1]
    for index, row in enumerate(rows):
        given, added, out = inputs[row], noise[index * size :], batch[index]
        for i in range(size):
            out[i] = np.float32(factor) * given[i] + added[i]


@kernel
def _activate(active: np.ndarray, bias: np.ndarray, keep: np.ndarray) -> None:
    """Rectify and drop out, in place."""
    for row in range(len(active)):
        units, kept = active[row], keep[row * len(bias) :]
        for i in range(len(bias)):
            units[i] = max(units[i] + bias[i], np.float32(0)) * kept[i]


@kernel
def _lower(logits: np.ndarray, bias: np.ndarray) -> None:
    """Add the bias, and bring each row into the range from -30 to 0, in place."""
    for values in logits:
        top = np.float32(-1e30)
        for i in range(len(bias)):
            values[i] += bias[i]
            top = max(top, values[i])
        for i in range(len(bias)):
            values[i] = max(values[i] - top, np.float32(-30))


@kernel
def _softmax_error(odds: np.ndarray, targets: np.ndarray, total: np.ndarray) -> None:
    """Turn odds into the gradient of the log loss, in place, and sum that in `total`."""
    total[:] = 0
    for row, target in enumerate(targets):
        values, whole = odds[row], np.float32(0)
        for i in range(len(total)):
            whole += values[i]
        values[target] -= whole
        for i in range(len(total)):
            values[i] /= whole
            total[i] += values[i]


@kernel
def _pass_back(back: np.ndarray, active: np.ndarray, total: np.ndarray) -> None:
    """Keep the gradient of the units that were active, and sum it in `total`."""
    total[:] = 0
    for row in range(len(back)):
        slopes, units = back[row], active[row]
        for i in range(len(total)):
            slopes[i] *= np.float32(1 / (1 - DROPOUT)) if units[i] > 0 else np.float32(0)
            total[i] += slopes[i]


@kernel
def _adam(flat: np.ndarray, update: int, rate: float) -> None:
    """`flat` holds the weights, their gradients, and the running means of the gradients and their squares."""
    weights, gradients, means, squares = flat[0], flat[1], flat[2], flat[3]
    step = np.float32(rate * np.sqrt(1 - 0.99**update) / (1 - 0.9**update))
    shrink = np.float32(1 - rate * DECAY)
    for i in range(len(weights)):
        means[i] += np.float32(0.1) * (gradients[i] - means[i])
        squares[i] += np.float32(0.01) * (gradients[i] * gradients[i] + np.float32(1e-12) - squares[i])
        weights[i] = shrink * weights[i] - step * means[i] / np.sqrt(squares[i])
