import iisignature
import msgspec
import numpy as np
import pytest

from streamsig.methods.psf.extraction import Motion, extract
from streamsig.methods.psf.fitting.budget import choose_features
from streamsig.methods.psf.fitting.settings import Settings
from streamsig.methods.psf.sliding import SlidingFeatures, window_motion
from streamsig.signature.backends import get_backend

RESET = {"invisibility_reset": True}
VARIANTS = {
    "the paper's": {},
    "reset": {"joint_paths": {"level": 3, **RESET}, "evolution": RESET},
    "time-dependent": {"joint_paths": {"level": 3, "time": "dependent", "overlap": False, **RESET}},
    "time-independent": {"joint_paths": {"time": "independent", "depth": 1}, "evolution": {"lead_lag": 1}},
    "others": {
        "subposes": [{"size": 4, "level": 2, "spatial": False}, {"size": 2, "level": 1, "temporal": False}],
        "evolution": {"lead_lag": 4, "depth": 2},
        "frames": 1,
        "raw_level": 2,
    },
}


def features_of(changes, points=5, dim=2):
    return choose_features(msgspec.convert(changes, Settings), points, dim)


def poses_of(frames, points=5, dim=2, seed=0):
    return (
        np.random.default_rng(seed).normal(0, 0.15, (frames, points, dim)).cumsum(axis=0).astype(np.float32)
    )


def test_each_block_is_what_the_paper_defines():
    features, poses, times = features_of({}), poses_of(17), np.arange(17) / 30
    blocks = features.split(extract(features, Motion(poses, times)))
    triple = features.subposes[1].groups.tolist().index([0, 2, 3])
    spatial = iisignature.sig(poses[:, [0, 2, 3]], 3)
    np.testing.assert_allclose(blocks["S-J", 0][[0, -1]], poses[[0, -1]].transpose(0, 2, 1))
    np.testing.assert_allclose(blocks["S-PSF", 1][[0, -1], :, triple], spatial[[0, -1]], atol=1e-6)

    middle_half = iisignature.sig(np.column_stack([poses[4:13, 1], times[4:13]]), 5)
    np.testing.assert_allclose(blocks["T-J-PSF", 0][2, :, 1], middle_half, atol=1e-6)

    term = spatial[:, 3]
    lead_lag = np.column_stack([term, [0, *term[:-1]], [0, 0, *term[:-2]]])
    evolution = blocks["T-S-PSF", 1].reshape(11, 12, 14, -1)[:, :, 3, triple]
    expected = [iisignature.sig(lead_lag, 2), iisignature.sig(lead_lag[12:], 2)]
    np.testing.assert_allclose(evolution[[0, -1]], expected, atol=1e-6)


def test_the_two_parts_of_a_timed_path_make_up_its_signature():
    motion = Motion(poses_of(9), np.arange(9) / 30)
    both, independent, dependent = (
        extract(features_of({"coordinates": False, "subposes": [], "joint_paths": {"time": part}}), motion)
        for part in ("both", "independent", "dependent")
    )
    np.testing.assert_allclose(np.sort(np.concatenate([independent, dependent])), np.sort(both), atol=1e-7)


@pytest.mark.parametrize("changes", VARIANTS.values(), ids=VARIANTS)
@pytest.mark.parametrize("frames", [1, 3, 23])
def test_the_iisignature_backend_gives_the_same_row(changes, frames):
    features, motion = features_of(changes), Motion(poses_of(frames), np.arange(frames) / 30)
    theirs = extract(features, motion, get_backend("iisignature"))
    np.testing.assert_allclose(extract(features, motion), theirs, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("changes", VARIANTS.values(), ids=VARIANTS)
def test_features_frame_by_frame_equal_those_of_training_windows(changes):
    features, window, rate = features_of(changes, points=4, dim=3), 12, 15.0
    streams = [poses_of(20, 5, 3, seed) for seed in (1, 2)]
    sliding = SlidingFeatures(features, window, rate)
    sliding.reset(0)
    sliding.advance(np.zeros(2, int), streams[1][5:7])
    for slot in (0, 1):
        sliding.reset(slot)
    for step in range(20):
        rows = sliding.advance(np.array([1, 0]), np.array([streams[1][step], streams[0][step]]))
        for row, poses in zip(rows[::-1], streams, strict=True):
            expected = extract(features, window_motion(poses, step, window, features.lag, rate))
            np.testing.assert_allclose(row, expected, rtol=1e-3, atol=1e-4)
