import iisignature
import numpy as np
import pytest

from streamsig.capture.performer import perform
from streamsig.methods.fused.features import SHORTEST, TIME_STEP, FeatureBank
from streamsig.methods.fused.fitting.stream import episode_features
from streamsig.pose.conditioner import Conditioner, condition_stream


@pytest.fixture(scope="module")
def parts(performer_model):
    variant = performer_model.variants[0]
    stream = variant.body.adapt(perform([0.5, "wave", 0.5, "punch"], 7))
    return variant.body, variant.stream.embedding, stream


def features_of(bank, poses, wanted=None):
    return np.concatenate(
        list(episode_features(bank, poses, np.arange(len(poses)) if wanted is None else wanted))
    )


def test_training_features_equal_those_made_frame_by_frame(parts):
    body, embedding, stream = parts
    whole = features_of(FeatureBank(embedding.features, body), condition_stream(body, stream)[1])
    conditioner, bank, rows = Conditioner(body), FeatureBank(embedding.features, body), []
    bank.reset(0)
    bank.reset(1)
    for index, points in enumerate(stream.points.astype(float)):
        for pose in conditioner.push(stream.times[index : index + 1], points)[1]:
            rows.append(bank.advance(np.array([0, 1]), np.stack([pose[::-1], pose]))[1])
    np.testing.assert_allclose(rows, whole, atol=1e-5)


def test_features_are_the_moments_and_signatures_that_they_claim_to_be(parts):
    body, embedding, stream = parts
    spec, poses = embedding.features, condition_stream(body, stream)[1][:70]
    features = features_of(FeatureBank(spec, body), poses)[-1]
    shapes = spec.shapes(body)
    moments, terms, _ = np.split(features, np.cumsum([np.prod(shape) for shape in shapes[:2]]))
    between = poses[::-1, spec.pairs[:, 1]] - poses[::-1, spec.pairs[:, 0]]
    upwards = between[..., 1] / (np.linalg.norm(between, axis=2) + SHORTEST)
    for (a, b), (mean, spread) in zip(
        spec.moment_intervals, moments.reshape(shapes[0])[:, :, 2, :-1], strict=True
    ):
        np.testing.assert_allclose(mean, upwards[a:b].mean(axis=0), atol=1e-4)
        np.testing.assert_allclose(spread**2 - 0.01, upwards[a:b].std(axis=0), atol=1e-4)
    wrist = body.joints.index("right_wrist")
    path = np.column_stack([poses[:, wrist], np.arange(70) * TIME_STEP])
    for (a, b), found in zip(spec.path_intervals, terms.reshape(shapes[1])[..., wrist], strict=True):
        expected = iisignature.sig(path[69 - b : 70 - a], spec.level)
        np.testing.assert_allclose(found, expected / np.sqrt(abs(expected) + 0.01), atol=1e-4)


def test_the_embedding_in_whole_numbers_is_the_matrix_product(parts):
    body, embedding, stream = parts
    features = features_of(FeatureBank(embedding.features, body), condition_stream(body, stream)[1])
    expected = (
        (features - embedding.mean) * embedding.scale @ embedding.directions.T.astype(float) * embedding.gains
    )
    assert np.linalg.norm(embedding(features) - expected) < 2e-3 * np.linalg.norm(expected)


def test_asking_for_some_steps_changes_neither_them_nor_later_ones(parts):
    body, embedding, stream = parts
    poses, wanted = condition_stream(body, stream)[1], np.array([0, 7, 8, 20])
    whole, bank = (
        features_of(FeatureBank(embedding.features, body), poses),
        FeatureBank(embedding.features, body),
    )
    np.testing.assert_allclose(features_of(bank, poses[:32], wanted), whole[wanted], atol=1e-5)
    np.testing.assert_allclose(bank.advance(np.zeros(4, int), poses[32:36]), whole[32:36], atol=1e-5)
