import numpy as np
import pytest

from streamsig.glds.eigen import leading_eigenvectors

SPECTRA = {
    "decaying": 0.1 ** np.arange(10),
    "flat": np.ones(12),
    "in pairs, as a sine wave gives": np.repeat([4.0, 2.0, 1.0, 0.5], 2),
    "crowded": 1 + 1e-4 * np.arange(32)[::-1],
    "one by one": np.array([3.0]),
    "two by two": np.array([3.0, 1.0]),
}


@pytest.mark.parametrize("spectrum", SPECTRA.values(), ids=SPECTRA)
@pytest.mark.parametrize("scale", [1e-20, 1, 1e20])
@pytest.mark.parametrize("turned", [True, False])
def test_vectors_are_orthonormal_eigenvectors_of_the_largest_values(spectrum, scale, turned):
    size = len(spectrum)
    axes = np.linalg.qr(np.random.default_rng(0).normal(size=(size, size)))[0] if turned else np.eye(size)
    gram = axes * spectrum @ axes.T
    [values], [vectors] = leading_eigenvectors(scale * gram[None], 9)
    assert not values[size:].any() and not vectors[size:].any()
    values, vectors = values[:size], vectors[:size]
    np.testing.assert_allclose(values / scale, spectrum[:9], rtol=1e-5)
    np.testing.assert_allclose(vectors @ vectors.T, np.eye(len(values)), atol=1e-8)
    assert np.abs(vectors @ gram / spectrum[:9, None] - vectors).max() < 1e-4


def test_directions_without_energy_are_left_out():
    factor = np.random.default_rng(0).normal(size=(16, 2))
    assert leading_eigenvectors((factor @ factor.T)[None], 5)[1].any(axis=2).tolist() == [[1, 1, 0, 0, 0]]
    for value in (0.0, np.nan, np.inf):
        assert not any(part.any() for part in leading_eigenvectors(np.full((1, 4, 4), value), 2))
