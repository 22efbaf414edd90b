import numpy as np

from benchmarks import corrections, webcam


def test_a_false_event_that_is_called_nothing_goes_away(data):
    fold = next(fold for fold in webcam.folds() if fold.name == "group 18")
    corrected, stay, false, later, found, found_later = np.sum([*corrections.trials([fold], seed=0)], axis=0)
    assert stay <= corrected / 2 and later < false and found_later > 0.85 * found
