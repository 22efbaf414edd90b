"""The decoder of formats 1 to 3."""

import numpy as np
import pytest
from msgspec.structs import astuple, replace

from streamsig import StreamsigError
from streamsig.recognition.legacy import ThresholdDecoder, ThresholdSettings, Timing, _scores

TIMING = Timing(np.array([0]), np.ones(1), 6.0, 25, np.array([[0.95, 0.15, 0.07]]), 0.8)


def timed(timing, given):
    return _scores(given, np.zeros(len(given), np.int64), np.zeros((1, 1, 4)), *astuple(timing))


def stages(build_up, action):
    """A timed label, a label at 0.01 that is not timed, `none`, and the build-up."""
    build_up, action = np.broadcast_arrays(np.float32(build_up), np.float32(action))
    return np.stack([action, 0 * action + 0.01, 0.99 - build_up - action, build_up], axis=1)


def performance(sureness):
    due = np.linspace(-0.5, 1.5, 21).clip(0, 1)
    return stages(sureness * (1 - due), sureness * due)


def test_a_sure_and_a_doubtful_performance_are_due_at_the_same_step():
    scores = [timed(TIMING, performance(sureness))[:, 0] for sureness in (0.98, 0.6)]
    assert [np.argmax(score > 0.3) for score in scores] == pytest.approx([10, 10], abs=1)
    assert scores[0].max() > scores[1].max()


def test_scores_stay_probabilities_and_other_labels_are_untouched():
    given = np.random.default_rng(0).dirichlet([0.3] * 4, 500).astype(np.float32)
    scores = timed(TIMING, given)
    assert (scores >= 0).all()
    np.testing.assert_allclose(scores.sum(axis=1), 1, atol=1e-5)
    np.testing.assert_array_equal(scores[:, 1], given[:, 1])


def test_the_end_of_an_action_alone_counts_little():
    assert timed(TIMING, stages(0, [0.98] * 4))[:, 0].max() < 0.3


def test_an_action_that_goes_on_is_due_although_it_looks_like_its_build_up():
    scores = timed(TIMING, stages([0.8] * 60, 0.15))[:, 0]
    assert scores[:24].max() < 0.01
    assert scores[24:].min() > 0.9


def test_a_clear_build_up_after_the_action_begins_the_next_one():
    def rises(timing, build_up):
        cycle = np.concatenate([stages([build_up] * 8, 0.98 - build_up), stages(0, [0.98] * 8)])
        high = timed(timing, np.tile(cycle, (5, 1)))[:, 0] > 0.1
        return np.sum(high[1:] & ~high[:-1])

    restarting = replace(TIMING, restart=0.9)
    assert rises(restarting, 0.95) == 5
    assert rises(restarting, 0.8) == rises(TIMING, 0.95) == 1


def test_slots_are_independent_and_a_nan_is_forgotten():
    first, second = performance(0.9), performance(0.9)[::-1]
    memory, both = np.zeros((3, 1, 4)), np.stack([first, second], axis=1)
    _scores(np.full((1, 4), np.nan, np.float32), np.array([2]), memory, *astuple(TIMING))
    scores = np.array([_scores(pair, np.array([2, 0]), memory, *astuple(TIMING)) for pair in both])
    np.testing.assert_array_equal(scores[:, 0], timed(TIMING, first))
    np.testing.assert_array_equal(scores[:, 1], timed(TIMING, second))


@pytest.mark.parametrize(
    "change", [{"labels": np.array([2])}, {"odds": np.ones(2)}, {"trust": np.ones((1, 2))}, {"restart": 0.1}]
)
def test_values_that_do_not_fit_are_refused(change):
    TIMING.check(2)
    with pytest.raises(StreamsigError, match="timing"):
        replace(TIMING, **change).check(2)


def changes(run, hold=2.0, shortest=0.0):
    """Each change with its step, and the decoder afterwards."""
    each = np.ones(2)
    decoder = ThresholdDecoder(
        ThresholdSettings(0.0, 0.5, hold * each, 0.2, 2, shortest * each, 0 * each, 0 * each), [0.5]
    )
    return [
        (step, change) for step, row in enumerate(run) for change in decoder.step(row, None, None)
    ], decoder


def scores(first, second=0.0):
    labels = np.stack(np.broadcast_arrays(np.array(first, float), second), axis=1)
    return np.column_stack([labels, 1 - labels.sum(axis=1)])


def test_a_sure_action_starts_sooner_than_a_doubtful_one():
    assert [changes(scores([0] * 3 + [level] * 12))[0][0][0] for level in (1.0, 0.625)] == [4, 10]


def test_a_spike_starts_nothing_and_a_dip_ends_nothing():
    (started, start), (ended, end) = changes(scores([0, 1, 0, 0, 1, 1, 1, 0, 1, 1, 0, 0, 0]))[0]
    assert (start.label, started - start.ago, started, ended - end.ago, end.repetitions) == (0, 4, 5, 10, 1)


def test_nothing_else_starts_while_an_action_must_still_be_going_on():
    run = scores([1, 1, 1, 0, 0, 0, 0, 0], [0, 0, 0, 1, 1, 1, 0, 0])
    assert [change.label for _, change in changes(run)[0] if change.started] == [0, 1]
    assert [change.label for _, change in changes(run, shortest=7)[0] if change.started] == [0]


@pytest.mark.parametrize("seed", range(5))
def test_starts_and_ends_alternate(seed):
    rng = np.random.default_rng(seed)
    run = rng.dirichlet([0.2] * 3, 200).repeat(rng.integers(1, 6, 200), axis=0)
    run[rng.integers(len(run), size=3)] = np.nan
    found, decoder = changes(run)
    assert [change.started for _, change in found] == [index % 2 == 0 for index in range(len(found))]
    assert np.isfinite(decoder.scores).all()
