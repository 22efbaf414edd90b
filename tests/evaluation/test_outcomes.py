from dataclasses import replace

import numpy as np
import pytest

from streamsig.capture.performer import perform, take
from streamsig.errors import StreamsigError
from streamsig.evaluation.folds import Fold
from streamsig.evaluation.outcomes import replay
from streamsig.evaluation.scoring import Evaluation, score_fold, score_model
from streamsig.training.datasets import Dataset
from streamsig.training.matching import Overlap


def test_an_event_is_credited_to_the_person_who_made_it(performer_model):
    waving = perform([2.0, "wave", 2.0], 7)
    still = perform([20.0], 8).points[: len(waving.times)] + np.float32([1.5, 0, 0])
    still[:15] = np.nan  # the second column is tracked first
    both = replace(waving, points=np.concatenate([still, waving.points], axis=1))
    for person, hits in [(1, 1), (0, 0)]:
        stream = replace(both, spans=(replace(waving.spans[0], person=person),))
        outcome = replay(performer_model, stream, Overlap(0.25))
        assert (len(outcome.found), len(outcome.hits)) == (1, hits)


def test_a_take_of_none_is_searched_for_false_events(performer_model):
    mislabelled = replace(perform([2.0, "wave", 2.0], 7), spans=None, label="none")
    fold = Fold("all", (), [take("clap", 7), mislabelled])
    evaluation = Evaluation([score_fold(performer_model, fold, Overlap())])
    assert evaluation.clip_scores().clips == 1
    assert (evaluation.event_scores().true, evaluation.event_scores().found) == (0, 1)


@pytest.mark.parametrize(
    ("label", "rule", "advice"),
    [(None, Overlap(), "no label"), (None, None, "no label"), ("none", None, "Leave out --clips")],
)
def test_with_nothing_to_score_there_is_no_figure(performer_model, label, rule, advice):
    dataset = Dataset("takes", (replace(take("wave"), label=label),))
    with pytest.raises(StreamsigError, match=advice):
        score_model(performer_model, dataset, rule)
