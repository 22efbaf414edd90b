import numpy as np
import pytest

from streamsig.pose.tracker import MEMORY, Tracker
from tests.figures import STANDING


def at(x, z=0.0):
    return STANDING + np.array([x, 0, z])


@pytest.mark.parametrize("dims", [2, 3])
@pytest.mark.parametrize("occluded", [False, True])
def test_people_keep_their_numbers_through_a_crossing(dims, occluded):
    rng, tracker, numbers = np.random.default_rng(0), Tracker(), [set(), set()]
    for time in np.arange(0, 4, 1 / 30):
        places = [at(time * 0.8 - 1.6), at(1.6 - time * 0.8, 0.3) * (1, 0.95, 1)]
        order = [0] if occluded and abs(time - 2) < 0.3 else rng.permutation(2)
        points = np.array([places[who] for who in order])[..., :dims] + rng.normal(
            0, 0.005, (len(order), 20, dims)
        )
        for who, person in zip(order, tracker.update(time, points), strict=True):
            numbers[who].add(person)
    assert sorted(map(list, numbers)) == [[0], [1]]


def test_the_ids_of_a_source_win_over_place():
    tracker = Tracker()
    points = np.array([at(0), at(2)])
    assert tracker.update(0, points, ["a", 7]) == [0, 1]
    assert tracker.update(0.1, points, [7, "a"]) == [1, 0]


def test_a_number_is_reused_only_after_its_owner_is_forgotten():
    tracker = Tracker()
    assert tracker.update(0, at(0)[None]) == [0]
    assert tracker.update(0.1, at(5)[None]) == [1]
    assert tracker.update(MEMORY + 0.05, np.array([at(5), at(-20)])) == [1, 0]


def test_a_row_without_joints_is_nobody():
    assert Tracker().update(0, np.array([at(0) * np.nan, at(1)])) == [None, 0]
