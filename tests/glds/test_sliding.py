import numpy as np
import pytest

from streamsig.glds.sliding import SubspaceBank
from streamsig.glds.subspace import Dynamics, subspaces

DYNAMICS = Dynamics(3, 3)
FRAMES = np.random.default_rng(0).normal(size=(40, 9)).cumsum(axis=0).astype(np.float32)


def run(frames, refit_every=1):
    bank = SubspaceBank((9,), 8, DYNAMICS, refit_every)
    bank.reset(0)
    return bank.advance(np.zeros(len(frames), int), frames)


@pytest.mark.parametrize("refit_every", [1, 3])
def test_a_refit_is_the_fit_of_the_trailing_window(refit_every):
    rows, bases, energy = run(FRAMES, refit_every)
    assert rows.tolist() == list(range(0, 40, refit_every))
    expected = subspaces(FRAMES[np.maximum(rows[:, None] + np.arange(-7, 1), 0)], DYNAMICS)
    np.testing.assert_array_equal(bases, expected[0])
    np.testing.assert_array_equal(energy, expected[1])


def test_slots_are_independent_and_start_afresh():
    bank = SubspaceBank((9,), 8, DYNAMICS)
    bank.reset(0)
    bank.advance(np.zeros(5, int), -FRAMES[:5])
    bank.reset(6)
    bank.reset(0)
    bases = np.array(
        [bank.advance(np.array([6, 0]), pair)[1] for pair in np.stack([FRAMES[::-1], FRAMES], 1)]
    )
    np.testing.assert_array_equal(bases[:, 0], run(FRAMES[::-1])[1])
    np.testing.assert_array_equal(bases[:, 1], run(FRAMES)[1])


def test_a_nan_leaves_with_its_frame():
    spoiled = FRAMES.copy()
    spoiled[10, 2] = np.nan
    bases = run(spoiled)[1]
    assert not bases[10:18].any()
    np.testing.assert_array_equal(bases[18:], run(FRAMES)[1][18:])


def test_an_unknown_slot_is_refused():
    with pytest.raises(IndexError, match="reset"):
        SubspaceBank((9,), 8, DYNAMICS).advance(np.zeros(1, int), FRAMES[:1])
