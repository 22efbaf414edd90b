import json
from xml.etree import ElementTree

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix

import streamsig
from streamsig.capture.performer import perform, take
from streamsig.pose.recording import Recording, Span

TAKES = [take(action, seed) for action in ("wave", "clap") for seed in range(10, 14)]
MOMENTS = {"fused": {"families": ["moments"]}}


def test_clips_come_with_their_predictions_and_confusion_matrix(performer_model):
    wrong = Recording(**vars(take("wave", 20)) | {"label": "clap", "name": "mislabelled"})
    clips = streamsig.evaluate([*TAKES, wrong], model=performer_model, clips=True).clips
    truth, given = ([getattr(row, side) for row in clips.predictions] for side in ("truth", "label"))
    assert clips.confusion.labels == ["clap", "wave"]
    np.testing.assert_array_equal(clips.confusion.counts, confusion_matrix(truth, given))
    [mistake] = [row for row in clips.predictions if row.truth != row.label]
    assert (mistake.file, mistake.confidence) == ("mislabelled", max(mistake.scores.values()))


def test_events_are_listed_with_mistakes_and_misses_and_their_plots_stand_alone(performer_model, tmp_path):
    stream = perform([2.0, "wave", 2.0, "clap", 2.0, "punch", 6.0], 20)
    wave, clap, punch = stream.spans
    spans = (wave, Span(clap.start, clap.end, "<\x1b>"), Span(punch.end + 3, punch.end + 4, "wave"))
    result = streamsig.evaluate(Recording(**vars(stream) | {"spans": spans}), performer_model, iou=0.25)
    pairs = [("wave", "wave"), ("<\x1b>", "clap"), ("none", "punch"), ("wave", "none")]
    assert [(row.truth, row.label) for row in result.events.predictions] == pairs
    assert result.events.confusion.counts.sum() == 4

    plain = json.loads(json.dumps(result.to_dict()))
    assert [(row["truth"], row["label"]) for row in plain["events"]["predictions"]] == pairs
    assert plain["events"]["confusion"]["counts"] == result.events.confusion.counts.tolist()
    assert list(result.plots) == list(plain["plots"]) == ["event_confusion", "timeline"]
    for plot in result.plots.values():
        plot.save(tmp_path / "plot.svg")
        assert r"<\x1b>" in ElementTree.parse(tmp_path / "plot.svg").getroot().itertext()


def test_configs_are_compared_on_the_same_folds_each_as_if_alone():
    told = []
    first, second = streamsig.evaluate(
        TAKES,
        config=["default", MOMENTS],
        folds=2,
        clips=True,
        progress=lambda what, share: told.append(share),
    )
    assert (first.model, second.model) == ("config default", "config 2")
    assert [it.fold.test for it in first.outcomes.folds] == [it.fold.test for it in second.outcomes.folds]
    alone = streamsig.evaluate(TAKES, config=MOMENTS, folds=2, clips=True)
    assert second.clips.predictions == alone.clips.predictions != first.clips.predictions
    assert (np.diff(told).min() > -1e-9, told[-1]) == (True, pytest.approx(1))


@pytest.mark.parametrize(
    ("data", "settings", "advice"),
    [
        (TAKES, {"config": []}, "one config or more"),
        (TAKES, {"config": ["glds", "glds"]}, "each of them once"),
        (TAKES, {"iou": 0}, "`iou` is above 0"),
        (TAKES, {"folds": 1}, "2 or more"),
        (np.zeros((2, 9, 20, 3)), {}, "use `ActionClassifier`"),
    ],
)
def test_a_mistake_in_the_call_is_named(data, settings, advice):
    with pytest.raises(streamsig.StreamsigError, match=advice):
        streamsig.evaluate(data, **settings)
