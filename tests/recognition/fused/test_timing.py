import numpy as np
import pytest
from msgspec.structs import replace

from streamsig import StreamsigError
from streamsig.recognition.fused.timing import Timing

TIMING = Timing(np.array([0]), np.ones(1), 6.0, 25, np.array([[0.95, 0.15, 0.07]]), 0.8)


def stages(build_up, action):
    """A timed label, a label at 0.01 that is not timed, `none`, and the build-up."""
    build_up, action = np.broadcast_arrays(np.float32(build_up), np.float32(action))
    return np.stack([action, 0 * action + 0.01, 0.99 - build_up - action, build_up], axis=1)


def performance(sureness):
    due = np.linspace(-0.5, 1.5, 21).clip(0, 1)
    return stages(sureness * (1 - due), sureness * due)


def test_a_sure_and_a_doubtful_performance_are_due_at_the_same_step():
    scores = [TIMING.of_episode(performance(sureness))[:, 0] for sureness in (0.98, 0.6)]
    assert [np.argmax(score > 0.3) for score in scores] == pytest.approx([10, 10], abs=1)
    assert scores[0].max() > scores[1].max()


def test_scores_stay_probabilities_and_other_labels_are_untouched():
    given = np.random.default_rng(0).dirichlet([0.3] * 4, 500).astype(np.float32)
    scores = TIMING.of_episode(given)
    assert (scores >= 0).all()
    np.testing.assert_allclose(scores.sum(axis=1), 1, atol=1e-5)
    np.testing.assert_array_equal(scores[:, 1], given[:, 1])


def test_the_end_of_an_action_alone_counts_little():
    assert TIMING.of_episode(stages(0, [0.98] * 4))[:, 0].max() < 0.3


def test_an_action_that_goes_on_is_due_although_it_looks_like_its_build_up():
    scores = TIMING.of_episode(stages([0.8] * 60, 0.15))[:, 0]
    assert scores[:24].max() < 0.01
    assert scores[24:].min() > 0.9


def test_a_clear_build_up_after_the_action_begins_the_next_one():
    def rises(timing, build_up):
        cycle = np.concatenate([stages([build_up] * 8, 0.98 - build_up), stages(0, [0.98] * 8)])
        high = timing.of_episode(np.tile(cycle, (5, 1)))[:, 0] > 0.1
        return np.sum(high[1:] & ~high[:-1])

    restarting = replace(TIMING, restart=0.9)
    assert rises(restarting, 0.95) == 5
    assert rises(restarting, 0.8) == rises(TIMING, 0.95) == 1


def test_slots_are_independent_and_a_nan_is_forgotten():
    first, second = performance(0.9), performance(0.9)[::-1]
    memory, both = TIMING.memory(3), np.stack([first, second], axis=1)
    TIMING(np.full((1, 4), np.nan, np.float32), np.array([2]), memory)
    scores = np.array([TIMING(pair, np.array([2, 0]), memory) for pair in both])
    np.testing.assert_array_equal(scores[:, 0], TIMING.of_episode(first))
    np.testing.assert_array_equal(scores[:, 1], TIMING.of_episode(second))


@pytest.mark.parametrize(
    "change", [{"labels": np.array([2])}, {"odds": np.ones(2)}, {"trust": np.ones((1, 2))}, {"restart": 0.1}]
)
def test_values_that_do_not_fit_are_refused(change):
    TIMING.check(2)
    with pytest.raises(StreamsigError, match="timing"):
        replace(TIMING, **change).check(2)
