import numpy as np
import pytest
from scipy.linalg import block_diag, subspace_angles

from streamsig.glds.subspace import Dynamics
from streamsig.glds.system import fit_system


def turn(angle):
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


TRANSITION = block_diag(0.97 * turn(0.3), 0.9 * turn(1.1))


def simulate(frame, steps, state_noise=0.0, observation_noise=0.0):
    """A series of the known system with a Kronecker observation matrix, and that matrix."""
    rng = np.random.default_rng(0)
    observation = np.ones((1, 1))
    for size in frame:
        observation = np.kron(observation, np.linalg.qr(rng.normal(size=(size, 2)))[0])
    observation = observation @ np.linalg.qr(rng.normal(size=(2 ** len(frame), 4)))[0]
    states = [np.ones(4)]
    while len(states) < steps:
        states.append(TRANSITION @ states[-1] + state_noise * rng.normal(size=4))
    series = np.array(states) @ observation.T + observation_noise * rng.normal(size=(steps, len(observation)))
    return series.reshape(steps, *frame), observation


@pytest.mark.parametrize(("frame", "ranks"), [((7, 5), ()), ((7, 5), (2, 2)), ((6, 4, 3), (2, 2, 2))])
def test_a_known_system_is_recovered(frame, ranks):
    series, observation = simulate(frame, 40)
    system = fit_system(series, Dynamics(4, 3, ranks, centred=False))
    np.testing.assert_allclose(np.poly(system.transition), np.poly(TRANSITION), atol=1e-8)
    truth = np.vstack([observation @ np.linalg.matrix_power(TRANSITION, power) for power in range(3)])
    assert subspace_angles(system.basis(3).T, truth).max() < 1e-6
    assert np.abs(system.state_noise).max() < 1e-12 and np.abs(system.observation_noise).max() < 1e-12


def test_the_noise_covariances_are_recovered():
    series, observation = simulate((5, 4), 2000, state_noise=0.5, observation_noise=0.02)
    system = fit_system(series, Dynamics(4, 3, (2, 2)))
    np.testing.assert_allclose(system.state_noise, 0.5**2 * np.eye(4), atol=0.03)
    outside = np.eye(20) - observation @ observation.T  # noise along C cannot be told from the state
    np.testing.assert_allclose(system.observation_noise, 0.02**2 * outside, atol=5e-5)


def test_tucker_finds_a_structured_system_in_noise_better_than_an_svd():
    series, observation = simulate((19, 9), 24, state_noise=0.5, observation_noise=0.1)
    tensor, plain = (
        subspace_angles(
            fit_system(series, Dynamics(4, 3, ranks, centred=False)).observation, observation
        ).max()
        for ranks in [(2, 2), ()]
    )
    assert tensor < plain / 2


@pytest.mark.parametrize(("stability", "stable"), [("constraints", True), ("scale", True), ("none", False)])
def test_a_growing_series_gives_a_stable_system(stability, stable):
    series = simulate((7, 5), 30)[0][::-1]
    system = fit_system(series, Dynamics(4, 3, centred=False), stability)
    assert (np.abs(np.linalg.eigvals(system.transition)).max() < 1 + 1e-6) == stable


@pytest.mark.parametrize("ranks", [(), (2, 2)])
def test_a_still_series_has_no_state(ranks):
    system = fit_system(np.ones((8, 4, 3)), Dynamics(3, 2, ranks))
    assert system.basis(2).shape == (0, 24)
