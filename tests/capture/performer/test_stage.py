from itertools import islice

import numpy as np
import pytest

from streamsig.capture.performer import ACTIONS, DEMO_ACTIONS, Cue, improvise, perform, take
from streamsig.errors import StreamsigError


def path_of(recording, joint):
    return recording.points[:, 0, recording.layout.index(joint)]


@pytest.mark.parametrize("label", ACTIONS)
def test_limbs_keep_their_length_and_nothing_jumps(label):
    clip = take(label, seed=3)
    for a, b in [
        ("right_shoulder", "right_elbow"),
        ("right_elbow", "right_wrist"),
        ("right_hip", "right_knee"),
    ]:
        assert np.linalg.norm(path_of(clip, a) - path_of(clip, b), axis=1).std() < 0.01
    assert np.linalg.norm(np.diff(clip.points, axis=0), axis=3).max() * 30 < 7  # metres a second


@pytest.mark.parametrize(("side", "sign"), [("right", 1), ("left", -1)])
def test_the_axes_are_the_products(side, sign):
    punch, wave = take(Cue("punch", side=side)), take(Cue("wave", side=side))
    assert (path_of(punch, f"{side}_wrist") - path_of(punch, "neck"))[:, 2].min() < -0.45
    reach = path_of(wave, f"{side}_wrist") - path_of(wave, "neck")
    assert reach[:, 1].max() > 0.15
    assert (sign * reach[:, 0]).min() > 0


def test_a_seed_is_one_performance_at_any_rate():
    slow, fast = (perform([1.0, "clap", 1.0, "kick"], seed=5, fps=fps) for fps in (10, 60))
    np.testing.assert_allclose(fast.points[::6], slow.points, atol=0.025)
    np.testing.assert_array_equal(take("wave", 1).points, take("wave", 1).points)
    assert take("wave", 1).duration != take("wave", 2).duration


def test_a_script_joins_up_and_is_labelled():
    stream = perform([1.0, "sit_down", 0.5, Cue("wave", seconds=10), "stand_up", 1.0])
    assert [span.label for span in stream.spans] == ["sit_down", "wave", "stand_up"]
    assert 10 < stream.spans[1].end - stream.spans[1].start < 12.5
    np.testing.assert_allclose(np.diff(stream.times), 1 / 30)
    assert np.abs(np.diff(stream.points, axis=0)).max() < 0.2


def test_improvising_covers_every_action_in_half_a_minute():
    assert {frame.labels[0] for frame in islice(improvise(), 900)} == {*DEMO_ACTIONS, "none"}


@pytest.mark.parametrize(
    ("script", "message"), [(["wav"], "Did you mean 'wave'"), (["sit_down", "kick"], "while seated")]
)
def test_an_impossible_script_is_refused(script, message):
    with pytest.raises(StreamsigError, match=message):
        perform(script)
