import numpy as np
import pytest


@pytest.fixture
def random_bases():
    """Makes (count, 3, 12) bases, scattered by `spread` around a centre that the seed decides."""

    def make(count, seed=0, spread=10.0):
        rng = np.random.default_rng(seed)
        columns = rng.normal(size=(12, 3)) + spread * rng.normal(size=(count, 12, 3))
        return np.ascontiguousarray(np.linalg.qr(columns)[0].mT)

    return make
