import numpy as np
import pytest

from streamsig.signature.moments import MomentBank

INTERVALS = [(0, 32), (8, 24), (3, 10), (0, 1), (1, 30)]


def moments(values):
    bank = MomentBank(INTERVALS, values.shape[1])
    bank.reset(2)
    return bank.advance(np.full(len(values), 2), values.astype(np.float32))


@pytest.mark.parametrize("channels", [1, 24, 37])
def test_agrees_with_numpy_at_every_step(channels):
    values = np.random.default_rng(0).normal(3, 1, (80, channels))
    history = np.concatenate([values[:1].repeat(32, axis=0), values])
    for step, result in enumerate(moments(values)):
        runs = [history[33 + step - b : 33 + step - a] for a, b in INTERVALS]
        np.testing.assert_allclose(result, [(run.mean(axis=0), run.std(axis=0)) for run in runs], atol=1e-5)


def test_a_still_channel_has_no_spread_whatever_came_before():
    values = np.full((100, 3), 1234.567)
    values[:40] = np.random.default_rng(0).normal(0, 1e6, (40, 3))
    values[39] = np.nan
    assert (moments(values)[-1] == np.float32([[1234.567], [0]])).all()
