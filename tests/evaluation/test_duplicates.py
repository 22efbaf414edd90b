from dataclasses import replace

import numpy as np

from streamsig.capture.performer import perform, take
from streamsig.evaluation.duplicates import find_duplicates

TRAIN = [take("wave", 1), take("clap", 2), perform([1.0, "punch", 1.0], 3)]


def test_a_copy_is_found_whatever_its_name_label_clock_or_trimming():
    renamed = replace(TRAIN[1], name="other", label="kick", times=TRAIN[1].times + 5)
    trimmed, [cut] = TRAIN[0].select(slice(5, -5)), TRAIN[2].clips()
    duplicates = find_duplicates(TRAIN, [renamed, trimmed, cut, take("wave", 4)])
    assert duplicates == {renamed: TRAIN[1], trimmed: TRAIN[0], cut: TRAIN[2]}


def test_empty_frames_and_a_shared_frame_make_no_duplicates():
    first, second = take("wave", 1), take("wave", 2)
    first.points[5:], second.points[5:] = np.nan, np.nan
    second.points[0] = first.points[0]
    nobody = replace(first, points=np.full_like(first.points, np.nan))
    assert find_duplicates([first, nobody], [second, nobody]) == {}
