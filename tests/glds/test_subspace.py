import numpy as np
import pytest
from scipy.linalg import subspace_angles

from benchmarks.glds_refit import textbook
from streamsig.errors import StreamsigError
from streamsig.glds.grassmann import dimensions
from streamsig.glds.subspace import Dynamics, subspaces
from streamsig.glds.system import fit_system

WINDOWS = np.random.default_rng(0).normal(size=(12, 24, 7, 4)).cumsum(axis=1).astype(np.float32)


def angle(ours, theirs):
    return subspace_angles(ours.T.astype(float), theirs.T.astype(float)).max()


@pytest.mark.parametrize("ranks", [(), (5, 3), (3, 2)])
@pytest.mark.parametrize("centred", [True, False])
def test_the_compiled_fit_agrees_with_tensorly_and_the_textbook_steps(ranks, centred):
    dynamics = Dynamics(4, 3, ranks, centred)
    for basis, window in zip(subspaces(WINDOWS, dynamics)[0], WINDOWS, strict=True):
        np.testing.assert_allclose(basis @ basis.T, np.eye(4), atol=1e-5)
        assert angle(basis, textbook(window, dynamics).T) < 1e-4


def test_the_compiled_fit_agrees_with_the_offline_one():
    dynamics = Dynamics(5, 4)
    windows = WINDOWS * 1.2 ** np.arange(24, dtype=np.float32)[:, None, None]
    for basis, window in zip(subspaces(windows, dynamics)[0], windows, strict=True):
        assert angle(basis, fit_system(window, dynamics, "scale").basis(4)) < 1e-3


def test_a_subspace_ignores_amplitude_and_place_and_the_energy_does_not():
    bases, energy = subspaces(WINDOWS, Dynamics(3, 4))
    moved, more = subspaces(10 * WINDOWS + 5, Dynamics(3, 4))
    assert max(map(angle, bases, moved)) < 1e-4
    np.testing.assert_allclose(energy, np.sqrt(WINDOWS.var(axis=1).sum(axis=(1, 2))), rtol=1e-5)
    np.testing.assert_allclose(more, 10 * energy, rtol=1e-5)


def test_a_subspace_tells_a_motion_from_its_reverse():
    there, back = subspaces(np.stack([WINDOWS[0], WINDOWS[0, ::-1]]), Dynamics(3, 4))[0]
    assert angle(there, back) > 0.1


@pytest.mark.parametrize("ranks", [(), (5, 3)])
@pytest.mark.parametrize("centred", [True, False])
def test_windows_of_low_rank_fill_fewer_rows(ranks, centred):
    windows = np.zeros((4, 24, 7, 4), np.float32)
    windows[1, -1] = 1
    windows[2, :, 0, 0], windows[2, :, 1, 1] = np.arange(24), np.arange(24) ** 2
    windows[3, 5, 0, 0] = np.nan
    bases, energy = subspaces(windows, Dynamics(4, 3, ranks, centred))
    np.testing.assert_allclose(dimensions(bases), [0, 1, 2, 0], atol=1e-5)
    assert energy[0] == energy[3] == 0


@pytest.mark.parametrize("values", [(0, 3), (3, 0), (1000, 3), (3, 3, (0, 1))])
def test_impossible_dynamics_are_refused(values):
    with pytest.raises(StreamsigError):
        Dynamics(*values)
