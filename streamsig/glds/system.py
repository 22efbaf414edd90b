"""The whole tensor system of a series, noise included, through TensorLy: the offline path."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from streamsig.glds.eigen import NEGLIGIBLE
from streamsig.glds.stability import constrain, excess_radius
from streamsig.glds.subspace import Dynamics, observability
from streamsig.glds.tucker import MAX_SWEEPS, TOLERANCE

Stability = Literal["constraints", "scale", "none"]


@dataclass(frozen=True, eq=False)
class System:
    """y[t] = mean + C x[t] + w[t] and x[t + 1] = A x[t] + v[t], for flattened frames y.

    Tucker's state has as many entries as its core has in space, but moves in only `order` dimensions.
    Those are the state here.
    """

    mean: np.ndarray
    """(size,)."""
    observation: np.ndarray
    """C, (size, order), with orthonormal columns."""
    transition: np.ndarray
    """A, (order, order)."""
    states: np.ndarray
    """x, (steps, order)."""
    errors: np.ndarray
    """w, (steps, size)."""

    @property
    def state_noise(self) -> np.ndarray:
        """Q, (order, order): the covariance of v."""
        residuals = self.states[1:] - self.states[:-1] @ self.transition.T
        return residuals.T @ residuals / len(residuals)

    @property
    def observation_noise(self) -> np.ndarray:
        """R, (size, size): the covariance of w."""
        return self.errors.T @ self.errors / len(self.errors)

    def basis(self, blocks: int) -> np.ndarray:
        """(order, blocks * size): orthonormal rows that span the columns of [C; CA; CA^2; ...]."""
        size, order = self.observation.shape
        observability(np.ascontiguousarray(self.transition), 1.0, rows := np.zeros((order, blocks * order)))
        return (rows.reshape(order * blocks, order) @ self.observation.T).reshape(order, blocks * size)


def fit_system(series: np.ndarray, dynamics: Dynamics, stability: Stability = "constraints") -> System:
    """The system of (steps, *frame), for frames of any number of axes. Too little rank lowers its order."""
    frames = series.reshape(len(series), -1).astype(float)
    mean = frames.mean(axis=0) * dynamics.centred
    frames = frames - mean
    states, observation = _decompose(frames.reshape(series.shape), dynamics.ranks, dynamics.order)
    transition = states[1:].T @ np.linalg.pinv(states[:-1].T, rcond=1e-10)
    if stability == "constraints":
        transition = constrain(transition, states)
    elif stability == "scale":
        transition = transition / excess_radius(transition)
    return System(mean, observation, transition, states, frames - states @ observation.T)


def _decompose(series: np.ndarray, ranks: Sequence[int], order: int) -> tuple[np.ndarray, np.ndarray]:
    """States, (steps, order), and an orthonormal observation matrix, (size, order)."""
    if ranks and series.any():
        series = _tucker_approximation(series, ranks, order)
    temporal, values, spatial = np.linalg.svd(series.reshape(len(series), -1), full_matrices=False)
    order = min(order, int(np.sum(values**2 > NEGLIGIBLE * (values**2).sum())))
    return temporal[:, :order] * values[:order], spatial[:order].T


def _tucker_approximation(series: np.ndarray, ranks: Sequence[int], order: int) -> np.ndarray:
    from tensorly.decomposition import partial_tucker
    from tensorly.tenalg import multi_mode_dot

    tensor = np.moveaxis(series, 0, -1)
    wanted = np.minimum([*ranks, order], tensor.shape)
    # At full rank a factor only turns its axis, so it is not sought. If that leaves time alone, the first
    # sweep is exact.
    modes = [*np.flatnonzero(wanted[:-1] < tensor.shape[:-1]).tolist(), len(ranks)]
    # No axis of the core can have more rank than the others have entries.
    wanted = np.minimum(wanted, wanted.prod() // wanted)[modes].tolist()
    sweeps = MAX_SWEEPS if len(modes) > 1 else 1
    (core, factors), _ = partial_tucker(tensor, wanted, modes, sweeps, tol=TOLERANCE, random_state=0)
    return np.moveaxis(multi_mode_dot(core, factors, modes), -1, 0)
