import numpy as np
import pytest

from streamsig.training.rehearsal.takes import Take
from streamsig.training.rehearsal.ways import way_in, way_out, with_openers_marked

RATE = 15


def motion(*heights):
    """One joint that goes through these heights, a step each, and an origin that stays."""
    poses = np.zeros((sum(map(len, heights)), 2, 2))
    poses[:, 0, 1] = np.concatenate(heights)
    return poses


def take(label, *heights):
    return Take(motion(*heights), label, 0, False, None)


UP, DOWN, HOLD = np.linspace(0, 2, 10), np.linspace(2, 0, 10), np.full(12, 2.0)
REST, OVERHEAD = motion([0.0, 2.1])
LIFT, LOWER = take(0, UP, HOLD), take(1, HOLD[:2], DOWN)
BEAT = take(2, 2 + 0.4 * np.sin(np.arange(20)), DOWN)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_a_way_in_is_the_beginning_of_another_take_and_ends_at_the_pose(rng):
    way = way_in(OVERHEAD, REST, [LOWER, LIFT], RATE, rng)
    np.testing.assert_allclose(way[[0, -1]], [REST, OVERHEAD], atol=1e-9)
    assert len(way) < len(UP) + 5
    np.testing.assert_array_equal(LIFT.poses, motion(UP, HOLD))


def test_a_way_out_is_the_end_of_another_take_but_never_a_whole_action(rng):
    way = way_out(OVERHEAD, REST, [BEAT], RATE, rng)
    np.testing.assert_allclose(way[[0, -1]], [OVERHEAD, REST], atol=1e-9)
    assert way_out(OVERHEAD, REST, [LOWER], RATE, rng) is None


def test_no_way_is_borrowed_near_rest_or_to_where_no_take_goes(rng):
    assert all(way_in(pose, REST, [LIFT], RATE, rng) is None for pose in motion([0.3, -2.0]))


def test_a_take_waits_longer_if_another_goes_on_from_it_but_not_if_that_starts_from_stillness():
    lift, beat = with_openers_marked([LIFT, BEAT], REST, RATE)
    assert lift.wait(RATE) == pytest.approx(LIFT.wait(RATE) + 0.3 * RATE)
    assert beat.wait(RATE) == BEAT.wait(RATE)
    assert not with_openers_marked([LIFT, take(1, HOLD[:5], DOWN)], REST, RATE)[0].opens_another
