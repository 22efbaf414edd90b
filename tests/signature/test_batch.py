import iisignature
import numpy as np
import pytest

from streamsig.signature.batch import concatenated, interval_signatures, signature
from streamsig.signature.chen import term_count, words
from streamsig.signature.intervals import dyadic_intervals
from streamsig.signature.transforms import invisibility_reset


def walk(*shape):
    return np.random.default_rng(0).normal(0, 0.3, shape).cumsum(axis=0)


@pytest.mark.parametrize(
    ("paths", "dim", "level"), [(1, 1, 3), (1, 12, 3), (7, 4, 5), (501, 3, 2), (50, 2, 6)]
)
def test_spans_agree_with_iisignature(paths, dim, level):
    points, spans = walk(24, dim, paths), [*dyadic_intervals(23, 3), (4, 4), (2, 3)]
    for terms, (first, last) in zip(interval_signatures(points, level, spans), spans, strict=True):
        expected = iisignature.sig(points[first : last + 1].transpose(2, 0, 1), level)
        assert (np.linalg.norm(terms.T - expected, axis=1) <= 1e-4 * np.linalg.norm(expected, axis=1)).all()


def test_leading_axes_are_kept_and_a_single_point_has_no_signature():
    assert signature(walk(2, 5, 9, 3), 2).shape == (2, 5, 12)
    assert not signature([[1.0, 2.0]], 3).any()


def test_chens_identity():
    path = walk(20, 3)
    joined = concatenated(signature(path[:8], 4)[:, None], signature(path[7:], 4)[:, None], 3, 4)
    np.testing.assert_allclose(joined[:, 0], signature(path, 4), atol=1e-5)


def test_the_shuffle_product():
    terms = dict(zip(words(2, 3), signature(walk(20, 2), 3), strict=True))
    assert terms[0,] * terms[1,] == pytest.approx(terms[0, 1] + terms[1, 0], abs=1e-5)
    assert terms[0,] * terms[0, 1] == pytest.approx(2 * terms[0, 0, 1] + terms[0, 1, 0], abs=1e-5)


def test_neither_place_nor_speed_matters():
    path = walk(10, 3)
    slower = np.insert(path.repeat(2, axis=0), 2, path[:2].mean(axis=0), axis=0)
    np.testing.assert_allclose(signature(slower + 1e6, 3), signature(path, 3), atol=1e-5)


def test_invisibility_reset_keeps_the_start_and_the_shape():
    path = walk(10, 2)
    terms = dict(zip(words(3, 3), signature(invisibility_reset(path[..., None])[..., 0], 3), strict=True))
    np.testing.assert_allclose([terms[0,], terms[1,]], -path[0], atol=1e-5)
    np.testing.assert_allclose([terms[(*word, 2)] for word in words(2, 2)], -signature(path, 2), atol=1e-5)


@pytest.mark.parametrize("depth", [1, 2, 3, 4])
def test_dyadic_intervals_are_as_many_as_the_paper_says(depth):
    assert len(dyadic_intervals(39, depth)) == 2 ** (depth + 1) - depth - 2
    assert sum(b - a for a, b in dyadic_intervals(39, depth, overlap=False)) == 39 * depth


def test_term_counts_agree_with_iisignature():
    assert all(term_count(dim, 4) == iisignature.siglength(dim, 4) for dim in range(1, 6))


def test_a_span_outside_the_path_is_refused():
    with pytest.raises(ValueError, match="within 5 points"):
        interval_signatures(walk(5, 2, 3), 2, [(0, 5)])
