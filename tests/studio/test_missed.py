from dataclasses import replace

import pytest

from streamsig import train
from streamsig.capture.performer import Cue, perform, take
from streamsig.studio.missed import find_missed


def search(model, label, script, seed, recognized=(), track="body"):
    """What is found, and the spans that were performed."""
    recent, examples = (
        perform(script, seed, track=track),
        [take(label, seed, track=track) for seed in range(3)],
    )
    taken = [(recent.spans[index].start, recent.spans[index].end) for index in recognized]
    return find_missed(model.variants[0].body, examples, replace(recent, spans=None), taken), recent.spans


def assert_is(found, span, others):
    start, end = found
    assert min(end, span.end) - max(start, span.start) > 0.8 * (span.end - span.start)
    assert all(min(end, other.end) - max(start, other.start) < 0.35 for other in others)


@pytest.mark.parametrize("seed", range(10, 14))
@pytest.mark.parametrize(
    "cue", [Cue("punch"), Cue("punch", 2.0), Cue("punch", side="left"), Cue("clap")], ids=str
)
def test_the_gesture_is_found_and_not_the_larger_movement_after_it(performer_model, cue, seed):
    found, (gesture, later) = search(performer_model, cue.label, [2.0, cue, 1.0, "sit_down", 1.0], seed)
    assert_is(found, gesture, [later])


@pytest.mark.parametrize("recognized", [0, 1])
def test_a_performance_that_was_recognized_is_passed_over(performer_model, recognized):
    found, spans = search(performer_model, "punch", [1.0, "punch", 1.0, "punch", 1.0], 10, [recognized])
    assert_is(found, spans[1 - recognized], [spans[recognized]])


@pytest.mark.parametrize("script", [[8.0], [2.0, "kick", 2.0, "sit_down", 1.0]])
@pytest.mark.parametrize("label", ["punch", "wave", "clap"])
def test_nothing_is_found_where_nothing_like_it_happened(performer_model, label, script):
    assert search(performer_model, label, script, 10)[0] is None


def test_shapes_and_paths_of_either_hand_are_found():
    labels = ("victory", "swipe_up", "pinch")
    model = train([take(label, 0, track="hands") for label in labels], {"rehearsal": {"effort": 0.1}})
    for label in labels:
        for side in ("left", "right"):
            script = [Cue("enter", side=side), 1.0, Cue(label, side=side), 1.0, Cue("fist", 1.0), 1.0]
            found, (gesture, later) = search(model, label, script, 10, track="hands")
            assert_is(found, gesture, [later])

    held = take(Cue("victory", 4.0), 0, track="hands").between(1.5, 3.5)
    recent = perform([3.0, Cue("victory", 2.0), 1.0, Cue("fist", 1.0), 1.0], 10, track="hands")
    start, end = find_missed(model.variants[0].body, [held], replace(recent, spans=None), [])
    assert recent.spans[0].start - 0.7 < start < end - 0.5 < recent.spans[0].end + 0.2
