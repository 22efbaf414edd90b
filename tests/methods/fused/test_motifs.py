import numpy as np
import pytest

from streamsig.capture.performer import take
from streamsig.methods.fused.clip import clip_windows
from streamsig.methods.fused.motifs import describe


@pytest.fixture(scope="module")
def parts(performer_model):
    body, clip = performer_model.variants[0].body, performer_model.variants[0].clip
    clips = [body.adapt(take(label, seed)) for label in ("wave", "clap", "punch") for seed in (7, 8)]
    return body, clip.motifs, clip_windows(body, clip.steps, [0], clips)[:, 0]


def test_each_frame_is_shared_among_the_motifs_by_its_distance(parts):
    body, motifs, windows = parts
    frames = np.concatenate(describe(body, windows[:1], motifs.quiet), axis=2)[0] * motifs.scale.astype(float)
    shares = np.exp(-((frames[:, None] - motifs.frames) ** 2).sum(axis=2))
    expected = (shares / shares.sum(axis=1, keepdims=True)).mean(axis=0)
    np.testing.assert_allclose((motifs(body, windows)[0] / motifs.gain) ** 2, expected, atol=1e-5)


def test_other_people_s_clips_lie_nearest_to_their_own_kind(parts):
    body, motifs, windows = parts
    histograms = motifs(body, windows)
    assert (histograms[::2] @ histograms[1::2].T).argmax(axis=1).tolist() == [0, 1, 2]


def test_velocities_and_accelerations_do_not_depend_on_the_size_of_a_motion(parts):
    body, _, windows = parts
    large, small = (describe(body, factor * windows, (1e-6, 1e-6))[-2:] for factor in (1, 0.5))
    np.testing.assert_allclose(large, small, atol=1e-4)
