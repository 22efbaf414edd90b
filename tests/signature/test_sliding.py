import iisignature
import numpy as np
import pytest

import streamsig
from streamsig.signature.intervals import dyadic_intervals
from streamsig.signature.sliding import SignatureBank

ODD_INTERVALS = [(0, 32), (0, 16), (8, 24), (3, 10), (0, 1), (5, 6), (1, 30), (8, 24), (40, 45)]


def reference(points, intervals, level):
    """(intervals, paths, terms) at the last of (steps, paths, dim), by iisignature."""
    history = np.concatenate([points[:1].repeat(max(b for _, b in intervals), axis=0), points])
    pieces = [history[len(history) - 1 - b : len(history) - a] for a, b in intervals]
    return np.array([iisignature.sig(piece.transpose(1, 0, 2), level) for piece in pieces])


def assert_close(terms, expected):
    """A relative error of 1e-4 at most, for each interval of each path."""
    errors, sizes = np.linalg.norm(terms - expected, axis=-1), np.linalg.norm(expected, axis=-1)
    assert (errors <= 1e-4 * sizes).all()


def walk(steps, paths, dim, seed=0):
    return np.random.default_rng(seed).normal(0, 0.3, (steps, paths, dim)).cumsum(axis=0)


@pytest.mark.parametrize(
    ("paths", "dim", "level"),
    [(1, 1, 1), (3, 1, 4), (25, 3, 1), (76, 3, 2), (20, 4, 3), (24, 2, 4), (5, 4, 5), (49, 2, 6)],
)
def test_agrees_with_iisignature_at_every_step(paths, dim, level):
    points = walk(70, paths, dim)
    window = streamsig.SlidingSignature(dim, level, ODD_INTERVALS)
    for step, point in enumerate(points):
        assert_close(window.push(point), reference(points[: step + 1], ODD_INTERVALS, level))


def test_agrees_on_the_dyadic_intervals_of_a_long_window():
    points, intervals = walk(700, 4, 3), dyadic_intervals(512, 3)
    window = streamsig.SlidingSignature(3, 3, intervals)
    for step, point in enumerate(points):
        terms = window.push(point)
        if step % 53 == 0:
            assert_close(terms, reference(points[: step + 1], intervals, 3))


def test_still_agrees_after_a_million_steps_with_a_time_axis():
    points, intervals = walk(1_000_000, 1, 3), dyadic_intervals(32, 2)
    points[..., 2] = 1.8e9 + np.arange(len(points))[:, None] / 30
    bank = SignatureBank(3, 2, intervals, paths=1)
    bank.reset(0)
    for chunk in np.split(points, 100):
        terms = bank.advance(np.zeros(len(chunk), int), chunk)
    assert_close(terms[-1].transpose(0, 2, 1), reference(points[-40:] - points[-1], intervals, 2))


@pytest.mark.parametrize("bad", [np.nan, np.inf, 1e30])
@pytest.mark.parametrize("when", [0, 20])
def test_a_bad_value_spoils_only_its_path_and_is_gone_one_window_later(bad, when):
    clean, intervals = walk(70, 20, 3), dyadic_intervals(32, 3)
    points = clean.copy()
    points[when, 0, 1] = bad
    window = streamsig.SlidingSignature(3, 3, intervals)
    for step, point in enumerate(points):
        terms, expected = window.push(point), reference(clean[: step + 1], intervals, 3)
        assert_close(terms[:, 1:], expected[:, 1:])
        if step > when + 32:
            assert_close(terms, expected)
        elif step > when:
            assert not np.isfinite(terms[0, 0]).all()


def test_slots_are_independent_and_a_reset_one_starts_afresh():
    first, second = walk(40, 5, 2, seed=1), walk(40, 5, 2, seed=2)
    bank = SignatureBank(2, 3, ODD_INTERVALS, paths=5)
    bank.reset(0)
    bank.advance(np.zeros(20, int), first[:20])
    bank.reset(7)
    terms = bank.advance(np.tile([0, 7], 20), np.stack([first[20:], second[:20]], axis=1).reshape(40, 5, 2))
    assert_close(terms[-2].transpose(0, 2, 1), reference(first, ODD_INTERVALS, 3))
    assert_close(terms[-1].transpose(0, 2, 1), reference(second[:20], ODD_INTERVALS, 3))
    bank.reset(0)
    terms = bank.advance_by(np.zeros(9, int), np.diff(second[:10], axis=0))
    assert_close(terms[-1].transpose(0, 2, 1), reference(second[:10], ODD_INTERVALS, 3))


@pytest.mark.parametrize(("slots", "shape"), [([1], (1, 5, 2)), ([-1], (1, 5, 2)), ([0], (1, 4, 2))])
def test_the_bank_refuses_what_would_pass_its_memory(slots, shape):
    bank = SignatureBank(2, 2, [(0, 4)], paths=5)
    bank.reset(0)
    with pytest.raises(ValueError, match="wrong shape, or a slot"):
        bank.advance(np.array(slots), np.zeros(shape))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ((3, 2, []), "at least one"),
        ((3, 2, [(32, 0)]), "0 <= a < b"),
        ((3, 2, [(-1, 4)]), "0 <= a < b"),
        ((3, 2, [(0, 1.5)]), "whole numbers"),
        ((3, 2, (0, 32)), "two whole numbers"),
        ((3, 0, [(0, 4)]), "from 1 up"),
        ((30, 12, [(0, 4)]), "lower level"),
        ((3, 2, [(0, 2**30)]), "shorter window"),
    ],
)
def test_bad_settings_are_refused_at_once(settings, message):
    with pytest.raises(streamsig.StreamsigError, match=message):
        streamsig.SlidingSignature(*settings)


def test_points_of_another_shape_are_refused_and_change_nothing():
    window = streamsig.SlidingSignature(2, 1, [(0, 4)])
    with pytest.raises(streamsig.StreamsigError, match=r"\(paths, 2\); got \(3,\)"):
        window.push([1, 2, 3])
    window.push([[0, 0]])
    with pytest.raises(streamsig.StreamsigError, match=r"\(1, 2\), as before"):
        window.push(np.zeros((2, 2)))
    assert window.push([[1, 2]]).tolist() == [[[1, 2]]]
