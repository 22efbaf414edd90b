import numpy as np
import pytest

from streamsig.pose.conditioner import Conditioner, condition_stream
from streamsig.pose.stretching import condition_clip
from streamsig.training.anatomy import learn_body, turned
from streamsig.training.config import BodySettings
from tests.figures import KINECT, recording, swinging

TIMES = np.arange(121) / 30
WRIST = KINECT.index("right_wrist")


@pytest.fixture(scope="module")
def body():
    return learn_body([recording(TIMES, swinging(TIMES))], BodySettings(), "kinect20")


def poses(body, points, times=TIMES):
    return condition_stream(body, recording(times, points))[1]


def test_frame_by_frame_equals_all_at_once(body):
    rng = np.random.default_rng(0)
    times = np.cumsum(rng.uniform(0.005, 0.2, 200))
    points = swinging(times) + rng.normal(0, 0.01, (200, 20, 3))
    points[rng.random((200, 20)) < 0.1] = np.nan
    conditioner = Conditioner(body)
    steps = [conditioner.push(times[i : i + 1], points[i : i + 1])[1] for i in range(200)]
    np.testing.assert_array_equal(np.concatenate(steps), poses(body, points, times))


@pytest.mark.parametrize("seed", range(5))
def test_place_unit_and_facing_do_not_matter(body, seed):
    rng, points = np.random.default_rng(seed), swinging(TIMES)
    moved = (turned(points, rng.uniform(-3, 3)) + rng.normal(size=3)) * 10 ** rng.uniform(-2, 3)
    np.testing.assert_allclose(poses(body, moved), poses(body, points), atol=1e-4)


@pytest.mark.parametrize("fps", [10, 24, 60])
def test_the_frame_rate_does_not_matter(body, fps):
    times = np.arange(4 * fps + 1) / fps
    np.testing.assert_allclose(poses(body, swinging(times), times), poses(body, swinging(TIMES)), atol=0.02)


def test_walking_shows_as_the_velocity_of_the_origin(body):
    points = swinging(TIMES) + TIMES[:, None, None] * (0.5, 0, 0)
    radius = np.sqrt(points[0].var(axis=0).sum())
    np.testing.assert_allclose(poses(body, points)[-1, -1], (0.5 / radius, 0, 0), atol=0.02)


def test_a_missing_joint_is_held_and_then_sinks_to_rest(body):
    points = swinging(TIMES)
    points[15:, [WRIST, WRIST + 1]] = np.nan
    result = poses(body, points)
    np.testing.assert_allclose(result[10, WRIST], poses(body, swinging(TIMES))[7, WRIST], atol=0.02)
    np.testing.assert_allclose(result[-1, WRIST, :2], body.rest[WRIST, :2], atol=0.03)
    assert np.isfinite(result).all()


def test_hidden_legs_leave_the_upper_body_where_it_was(body):
    points = swinging(TIMES)
    points[:, [0, 1, *range(12, 20)]] = np.nan
    np.testing.assert_allclose(poses(body, points), poses(body, swinging(TIMES)), atol=0.08)


@pytest.mark.parametrize("frames", [1, 2, 121])
def test_a_clip_of_any_length_fills_the_window(body, frames):
    result = condition_clip(body, recording(TIMES[:frames], swinging(TIMES[:frames])), 33)
    assert result.shape == (33, 21, 3)
    assert np.isfinite(result).all()
