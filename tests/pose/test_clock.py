import pytest

from streamsig.pose.clock import Clock

YEAR = 3e7


@pytest.mark.parametrize(
    ("times", "ticks"),
    [
        ([0, 0.1, 0.1, 0.2], "next next skip next"),
        ([5, 5.1, 4.9, 5.2], "next next skip next"),
        ([5, 5.1, YEAR, 5.2], "next next skip next"),
        ([5, 5.1, YEAR, YEAR + 0.1, YEAR + 0.2], "next next skip break next"),
        ([50, 50.1, 0, 0.1, 0.2], "next next skip break next"),
        ([1.8e9, 1.8e9 + 0.03, 1.8e9 + 10], "next next break"),
    ],
)
def test_only_a_confirmed_change_moves_the_clock(times, ticks):
    clock = Clock()
    assert " ".join(clock.tick(time).name.lower() for time in times) == ticks
