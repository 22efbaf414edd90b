from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import precision_recall_fscore_support

from streamsig.capture.performer import perform, take
from streamsig.evaluation.metrics import (
    calibration_error,
    clip_scores,
    event_confusions,
    event_scores,
    events_per_action,
)
from streamsig.evaluation.outcomes import ClipOutcome, StreamOutcome
from streamsig.pose.recording import Span
from streamsig.training.matching import Detection, Overlap, match

CLIP = take("wave")


def clip_outcomes(truth, given):
    return [ClipOutcome(replace(CLIP, label=a), b, 0.9) for a, b in zip(truth, given, strict=True)]


@pytest.fixture(scope="module")
def outcome():
    truth = [Span(1, 2, "wave"), Span(4, 5, "wave"), Span(7, 8, "clap"), Span(10, 11, "clap")]
    found = [
        Detection(1, 2, "wave", decided=1.2),
        Detection(4, 5, "wave", decided=4.4),
        Detection(7, 8, "wave", decided=7.1),
        Detection(20, 21, "clap", decided=20.1),
        Detection(25, 26, "clap", decided=25.1),
    ]
    return StreamOutcome(perform([30.0]), Overlap(), truth, found, match(truth, found, Overlap()))


def test_label_scores_agree_with_scikit_learn():
    truth, given = np.random.default_rng(0).choice(list("abcd"), (2, 200)).tolist()
    scores = clip_scores([clip_outcomes(truth, given)]).labels
    ours = [(s.precision, s.recall, s.f1, s.true) for s in scores]
    np.testing.assert_allclose(ours, np.transpose(precision_recall_fscore_support(truth, given)))


def test_accuracy_is_the_mean_over_folds():
    scores = clip_scores([clip_outcomes("a", "a"), clip_outcomes("aaaa", "abbb"), []])
    assert (scores.accuracy, scores.right, scores.clips) == (0.625, 2, 5)


def test_every_event_that_is_no_hit_is_false(outcome):
    scores = event_scores([outcome])
    assert (scores.hits, scores.true, scores.found) == (2, 4, 5)
    assert (scores.precision, scores.recall, scores.f1) == pytest.approx((0.4, 0.5, 4 / 9))
    assert scores.median_delay == pytest.approx(0.3)
    assert scores.false_per_minute == pytest.approx(6, rel=0.01)
    assert [(s.label, s.true, s.found, s.hits) for s in scores.labels] == [
        ("clap", 2, 2, 0),
        ("wave", 2, 3, 2),
    ]
    assert events_per_action([outcome]) == 1.25


def test_confusions_tell_wrong_labels_from_misses_and_false_events(outcome):
    expected = {("wave", "wave"): 2, ("clap", "wave"): 1, ("clap", "none"): 1, ("none", "clap"): 2}
    assert event_confusions([outcome]) == expected


def test_calibration_error_does_not_let_opposite_gaps_cancel():
    assert calibration_error([(0.8, True)] * 8 + [(0.8, False)] * 2) == pytest.approx(0)
    assert calibration_error([(1.0, False), (0.0, True)]) == 1
    assert calibration_error([]) is None
