from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from streamsig.capture.performer import take
from streamsig.methods.psf.normalisation import MAX_STEPS, Normalisation
from streamsig.training.anatomy import learn_body
from streamsig.training.config import BodySettings


@pytest.fixture(scope="module")
def clip():
    return take("wave", 0)


@pytest.fixture(scope="module")
def body(clip):
    return learn_body([clip], BodySettings(), "kinect20")


def poses(body, clip, people=1, **settings):
    return Normalisation(30.0, **settings).motion(body, clip, people).poses


def without(clip, frames, joints=slice(None)):
    points = clip.points.copy()
    points[frames, :, joints] = np.nan
    return replace(clip, points=points)


def test_a_clip_is_centred_and_fills_the_unit_range_in_any_unit(body, clip):
    result = poses(body, clip)
    assert np.abs(result).max() == pytest.approx(1)
    np.testing.assert_allclose(result.mean(axis=(0, 1)), 0, atol=1e-5)
    np.testing.assert_allclose(poses(body, replace(clip, points=1000 * clip.points + 50)), result, atol=1e-5)
    np.testing.assert_allclose(poses(body, clip, centre="frame").mean(axis=1), 0, atol=1e-5)


def test_missing_frames_are_filled_by_a_cubic_spline(body, clip):
    time = clip.times - clip.times[0]
    cubic = replace(clip, points=clip.points[:1] + 0.05 * (time**3 - time)[:, None, None, None])
    gappy = without(without(cubic, slice(20, 30)), slice(35, 42), 7)
    np.testing.assert_allclose(poses(body, gappy), poses(body, cubic), atol=1e-4)


def test_a_joint_that_is_never_seen_takes_its_place_at_rest(body, clip):
    ankle = body.layout.index("left_ankle")
    assert np.abs(poses(body, without(clip, slice(None), ankle)) - poses(body, clip)).max() < 0.2


def test_any_frame_rate_gives_the_same_frames_and_a_long_clip_a_bounded_number(body, clip):
    odd = clip.select(slice(len(clip.times) // 2 * 2 - 1))
    assert np.abs(poses(body, odd.select(slice(None, None, 2))) - poses(body, odd)).mean() < 0.01
    assert len(poses(body, replace(clip, times=clip.times * 1e5))) == MAX_STEPS + 1


def test_alignment_undoes_the_cameras_angle(body, clip):
    turned = replace(clip, points=clip.points @ Rotation.from_euler("yxz", [70, 20, -10], True).as_matrix())
    aligned = poses(body, turned, align=True)
    np.testing.assert_allclose(aligned, poses(body, clip, align=True), atol=1e-4)
    left, right, head = aligned[
        0, [body.layout.index(j) for j in ("left_shoulder", "right_shoulder", "head")]
    ]
    assert right[0] > left[0] and right[1:] == pytest.approx(left[1:], abs=1e-5) and head[1] > left[1]


def test_people_are_ranked_by_movement_and_an_absent_one_lies_at_zero(body, clip):
    still = np.broadcast_to(clip.points[:1] - [1, 0, 0], clip.points.shape)
    pair = replace(clip, points=np.concatenate([still, clip.points], axis=1), confidence=None)
    by_position, by_movement = (poses(body, pair, 2, order=order) for order in ("position", "movement"))
    assert by_position[:, :20].std(axis=0).max() < 1e-5
    np.testing.assert_allclose(by_movement, np.roll(by_position, 20, axis=1), atol=1e-6)
    np.testing.assert_allclose(poses(body, pair, 1), poses(body, clip), atol=1e-5)

    alone = replace(pair, points=np.concatenate([still * np.nan, clip.points], axis=1))
    np.testing.assert_allclose(poses(body, alone, 2)[:, :20], poses(body, clip), atol=1e-5)
    assert not poses(body, alone, 2)[:, 20:].any()


def test_confidence_is_one_more_coordinate_and_zero_where_a_joint_is_missing(body, clip):
    sure = replace(without(clip, slice(None), 3), confidence=np.full(clip.points.shape[:3], 0.5))
    result = poses(body, sure, confidence=True)
    assert result[..., 3].tolist() == [[0.5] * 3 + [0] + [0.5] * 16] * len(result)


def test_one_frame_or_nobody_still_gives_finite_poses(body, clip):
    assert np.isfinite(poses(body, clip.select(slice(1)), align=True)).all()
    assert not poses(body, without(clip, slice(None))).any()
