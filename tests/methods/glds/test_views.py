from dataclasses import replace

from streamsig.capture.performer import take
from streamsig.methods.glds.views import takes_of

NAMES = ["a/1_v10.csv", "b/1_v2.csv", "a/1_v2.csv", "a_v1/1.csv", "a_v2/1.csv", "same", "same"]
CLIPS = [replace(take("wave", 0), name=name) for name in NAMES]


def test_only_names_that_end_in_a_view_are_grouped():
    assert takes_of(CLIPS, 3) == [[2, 0], [1], [3], [4], [5], [6]]


def test_with_one_view_every_clip_stands_alone():
    assert takes_of(CLIPS, 1) == [[index] for index in range(len(NAMES))]
