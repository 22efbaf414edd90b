import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from streamsig import ActionClassifier, GldsFeatures, Recognizer, SignatureFeatures, StreamsigError, load
from streamsig.capture.performer import perform, take
from streamsig.pose.layouts import LAYOUTS

ACTIONS = ("wave", "clap", "kick")
CLIPS = [take(action, seed).points[:, 0] for action in ACTIONS for seed in range(4)]
LABELS = [action for action in ACTIONS for _ in range(4)]
UNSEEN = [take(action, 9).points[:, 0] for action in ACTIONS]
ESTIMATORS = (ActionClassifier, SignatureFeatures, GldsFeatures)


def output(estimator, clips):
    return (estimator.predict_proba if hasattr(estimator, "predict") else estimator.transform)(clips)


@pytest.mark.parametrize("kind", ESTIMATORS)
def test_it_follows_scikit_learns_conventions(kind):
    estimator = kind(layout="kinect20")
    parameters = estimator.get_params()
    with pytest.raises(NotFittedError):
        output(estimator, UNSEEN)
    assert estimator.fit(CLIPS, LABELS) is estimator
    assert estimator.get_params() == clone(estimator).get_params() == parameters
    together = output(estimator, UNSEEN)
    assert np.isfinite(together).all()
    np.testing.assert_allclose(output(estimator, UNSEEN[1:2]), together[1:2], atol=1e-4)
    np.testing.assert_array_equal(output(pickle.loads(pickle.dumps(estimator)), UNSEEN), together)


@pytest.mark.parametrize("classes", [(10, 2, 1), ("none", "", "wave")])
def test_labels_come_back_as_they_were_given(classes):
    classifier = ActionClassifier(layout="kinect20").fit(CLIPS, np.repeat(classes, 4))
    assert tuple(classifier.predict(UNSEEN)) == classes
    np.testing.assert_allclose(classifier.predict_proba(UNSEEN).sum(axis=1), 1, atol=1e-5)


def test_the_classifier_is_cross_validated_on_one_array_of_clips_in_2d():
    clips = np.array([clip[np.linspace(0, len(clip) - 1, 30).astype(int), :, :2] for clip in CLIPS])
    assert cross_val_score(ActionClassifier(layout="kinect20"), clips, LABELS, cv=2).mean() > 0.8


@pytest.mark.parametrize(
    ("kind", "grid"),
    [
        (SignatureFeatures, {"signaturefeatures__level": [1, 2]}),
        (GldsFeatures, {"gldsfeatures__order": [2, 3]}),
    ],
)
def test_a_transformer_is_tuned_in_a_pipeline(kind, grid):
    pipeline = make_pipeline(kind(layout="kinect20"), StandardScaler(), RidgeClassifier())
    search = GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(CLIPS, LABELS)
    assert tuple(search.predict(UNSEEN)) == ACTIONS
    [(name, values)] = grid.items()
    first, second = (pipeline.set_params(**{name: value})[0].fit_transform(CLIPS) for value in values)
    assert not np.array_equal(first, second)


def test_the_seed_draws_the_groups_of_joints_where_not_all_fit():
    psf = {"subposes": [{"size": 3, "level": 4, "temporal": False}], "max_terms": 300_000}
    config = {"method": "psf", "psf": psf}
    first, again, other = (
        SignatureFeatures(config, "kinect20", seed=seed).fit_transform(UNSEEN) for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_a_live_classifier_holds_a_model_for_a_recognizer():
    classifier = ActionClassifier(layout="kinect20", live=True).fit(CLIPS[:8], LABELS[:8])
    recognizer = Recognizer(classifier.model_)
    events = [e for frame in perform([2.0, "clap", 2.0], 9).frames() for e in recognizer.push_frame(frame)]
    assert [event.label for event in events if event.type == "start"] == ["clap"]


@pytest.mark.parametrize(
    ("layout", "clips", "advice"),
    [
        (None, CLIPS[:2], "Name the joints"),
        ("coco17", CLIPS[:2], r"\(frames, 17, 2 or 3\)"),
        ("kinect20", CLIPS[0][:2], "X is a list of clips"),
        ("kinect20", [CLIPS[0], CLIPS[0][:0]], "Clip 1 is empty"),
        ("kinect20", ["a", "b"], "not an array"),
    ],
)
def test_bad_input_says_what_is_expected(layout, clips, advice):
    with pytest.raises(StreamsigError, match=advice):
        ActionClassifier(layout=layout).fit(clips, ["a", "b"])


def test_a_classifier_saves_a_model_that_labels_clips_as_it_does_and_runs_live(tmp_path):
    classifier = ActionClassifier({"rehearsal": {"effort": 0.3}}, "kinect20").fit(CLIPS[:8], LABELS[:8])
    classifier.save(tmp_path / "a.ssm")
    model = load(tmp_path / "a.ssm")
    unseen = [take(action, 9) for action in ACTIONS]
    np.testing.assert_allclose(model.probabilities(unseen), classifier.predict_proba(UNSEEN), atol=1e-4)
    assert {event.label for event in Recognizer(model).detect(perform([2.0, "clap", 2.0], 9).frames())} == {
        "clap"
    }

    pickled = pickle.dumps(classifier)
    assert CLIPS[0][5].astype(np.float32).tobytes() not in pickled
    with pytest.raises(StreamsigError, match="live=True"):
        pickle.loads(pickled).save(tmp_path / "b.ssm")


EVERY_KIND = {
    "method": "psf",
    "body": {"joints": ["left_shoulder", "right_shoulder", "left_wrist", "right_wrist"]},
    "psf": {"raw_level": 2, "joint_paths": {"level": 3, "time": "dependent", "invisibility_reset": True}},
}


@pytest.mark.parametrize("transformer", [SignatureFeatures(), SignatureFeatures(EVERY_KIND), GldsFeatures()])
def test_every_feature_has_a_name_of_its_own(transformer):
    features = transformer.set_params(layout="kinect20").fit_transform(UNSEEN)
    assert len(set(transformer.get_feature_names_out())) == features.shape[1]


def test_a_signature_terms_name_says_what_it_is():
    clip = np.repeat(CLIPS[0][:1], 33, axis=0)
    clip[16:, LAYOUTS["kinect20"].index("left_wrist"), 1] += np.linspace(0, 0.5, 17)
    transformer = SignatureFeatures(layout="kinect20").fit([clip])
    terms = dict(zip(transformer.get_feature_names_out(), transformer.transform([clip])[0], strict=True))
    assert terms["T-J-PSF left_wrist 0.5-1 y"] > 0.2
    for still in ("left_wrist 0-0.5 y", "left_wrist 0.5-1 x", "right_wrist 0.5-1 y"):
        assert abs(terms[f"T-J-PSF {still}"]) < terms["T-J-PSF left_wrist 0.5-1 y"] / 10
