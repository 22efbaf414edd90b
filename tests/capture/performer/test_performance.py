import threading
from itertools import groupby, islice

import numpy as np
import pytest

from streamsig.capture.performer import (
    ACTIONS,
    DEMO_ACTIONS,
    DEMO_GESTURES,
    GESTURES,
    Cue,
    Performer,
    improvise,
    perform,
    take,
)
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


def test_improvising_covers_every_action_in_a_minute():
    assert {frame.labels[0] for frame in islice(improvise(), 1800)} == {*DEMO_ACTIONS, "none"}


@pytest.mark.parametrize(
    ("script", "message"), [(["wav"], "Did you mean 'wave'"), (["sit_down", "kick"], "while seated")]
)
def test_an_impossible_script_is_refused(script, message):
    with pytest.raises(StreamsigError, match=message):
        perform(script)


def stroke(label, side="right", seed=0):
    """(frames, 21, 3): the acting hand while the label holds, in palm lengths, without lost frames."""
    stream = perform([Cue("enter", side=side), Cue(label, side=side)], seed, track="hands")
    [span] = stream.spans
    hand = stream.points[(stream.times >= span.start) & (stream.times <= span.end), 0]
    hand = hand[:, :21] if side == "left" else hand[:, 21:]
    hand = hand[np.isfinite(hand[:, 0, 0])]
    return hand / np.linalg.norm(hand[:, 9] - hand[:, 0], axis=1).mean()


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize(
    ("label", "straight"),
    [
        ("open_palm", 4),
        ("three", 3),
        ("victory", 2),
        ("point", 1),
        ("fist", 0),
        ("grab", 0),
        ("thumbs_up", 0),
    ],
)
def test_a_shape_ends_with_its_fingers_straight(label, straight, side):
    for seed in range(5):
        hand = stroke(label, side, seed)[-1]
        reach = np.linalg.norm(hand[8::4] - hand[0], axis=1)
        assert (reach > 1.3).tolist() == [finger < straight for finger in range(4)]


@pytest.mark.parametrize(("side", "outwards"), [("right", 1), ("left", -1)])
def test_hands_are_in_the_products_axes(side, outwards):
    palm, fist = stroke("open_palm", side)[-1], stroke("fist", side)[-1]
    assert outwards * (palm[17, 0] - palm[4, 0]) > 0.5  # the thumb is on the inside
    assert palm[12, 1] - palm[0, 1] > 1.5
    assert fist[11, 2] < fist[9, 2] - 0.2  # fingers close towards the camera
    assert stroke("thumbs_up", side)[-1, :, 1].argmax() == 4
    assert np.linalg.norm(np.subtract(*stroke("pinch", side)[-1, [4, 8]])) < 0.2
    for label, way in [("swipe_left", -1), ("swipe_right", 1)]:
        path = stroke(label, side)[:, 9, 0]
        assert way * (path[-1] - path[0]) > 1.2


@pytest.mark.parametrize("label", GESTURES)
def test_fingers_keep_their_length_and_do_not_jump(label):
    clip = take(label, seed=1, track="body+hands")
    bones = np.array([bone for bone in clip.layout.bones if bone[1] >= 33])
    lengths = np.linalg.norm(clip.points[:, 0, bones[:, 0]] - clip.points[:, 0, bones[:, 1]], axis=2)
    assert len(bones) == 40
    assert lengths.mean(axis=0).max() < 0.12
    assert lengths.std(axis=0).max() < 0.008
    assert np.linalg.norm(np.diff(clip.points, axis=0), axis=3).max() * 30 < 7


def test_a_hand_is_in_the_picture_between_entering_and_leaving():
    stream = perform([1.0, "enter", 2.0, "fidget", "leave", 1.0], track="hands")
    is_seen = np.isfinite(stream.points[:, 0, [0, 21], 0])
    assert stream.spans == ()
    assert not is_seen[:, 0].any()
    assert not is_seen[:30].any()
    assert not is_seen[-30:].any()
    assert is_seen[70:-70, 1].mean() > 0.95


def test_improvising_with_hands_covers_every_gesture():
    frames = list(islice(improvise(track="hands"), 1500))
    assert {label for frame in frames for label in frame.labels} == {*DEMO_GESTURES, "none"}
    assert {len(frame.points) for frame in frames} == {0, 1}


def test_a_performer_is_idle_until_another_thread_asks():
    performer = Performer()
    assert {frame.labels[0] for frame in islice(performer, 90)} == {"none"}
    asking = threading.Thread(target=lambda: [performer.act(name) for name in ("clap", "stand_up", "squat")])
    asking.start()
    asking.join()
    labels = [frame.labels[0] for frame in islice(performer, 600)]
    assert labels.index("clap") <= 6
    acted = [label for label, _ in groupby(labels) if label != "none"]
    assert acted == ["clap", "sit_down", "stand_up", "squat"]
    with pytest.raises(StreamsigError, match="cannot 'pinch'"):
        performer.act("pinch")
