import numpy as np
import pytest
from msgspec.structs import replace

from streamsig import StreamsigError
from streamsig.recognition.decoder import DecoderSettings, decode
from streamsig.recognition.phases import transitions
from streamsig.recognition.sets import Sets
from streamsig.recognition.strokes import Strokes

PHASES, RATE, EACH = 6, 15, np.ones(2)
NONE = 2 * (PHASES + 1)
SETTINGS = DecoderSettings(
    path=np.tile((np.arange(PHASES) + 0.5) / PHASES, (2, 1)),
    odds=EACH,
    due=0.5 * EACH,
    needed=0.4 * EACH,
    sure=0.6 * EACH,
    sustain=0 * EACH,
    stroke=0 * EACH,
    cycle_stroke=0 * EACH,
    lead=0 * EACH,
    lag=0 * EACH,
)
WHOLE = list(range(PHASES + 1))


def seen(phases, label=0, steps=3, sureness=0.98):
    """Probabilities that pass through these phases of a label."""
    return sureness * np.eye(NONE + 1)[np.repeat(phases, steps) + label * (PHASES + 1)] + idle(1) * (
        1 - sureness
    )


def idle(steps=10):
    return np.eye(NONE + 1)[[NONE] * steps]


def events(*parts, settings=SETTINGS):
    return decode(settings, RATE, np.concatenate([idle(), *parts, idle()]))


@pytest.mark.parametrize("phases", [2, 3, 6, 12])
def test_transitions_are_probabilities_and_every_movement_can_follow_another(phases):
    probabilities, _, same = transitions(phases)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert probabilities[phases, 0] > 0
    assert not same[phases, 0]


@pytest.mark.parametrize("steps", [1, 3, 25])
def test_a_movement_gives_one_event_at_the_same_phase_whatever_its_tempo(steps):
    ((label, began, announced, ended, _),) = events(seen(WHOLE, 1, steps))
    assert label == 1
    assert 9 <= began <= 10 + steps
    assert ended == pytest.approx(10 + PHASES * steps, abs=1)
    assert (announced - 10) // steps == 3


def test_a_sure_movement_starts_sooner_than_a_doubtful_one():
    sure, doubtful = (events(seen(WHOLE, sureness=level))[0, 2] for level in (0.98, 0.72))
    assert sure < doubtful


@pytest.mark.parametrize("phases", [[4, 5, 6], [0, 1, 0], [5, 4, 3, 2, 1, 0], [3] * 50], ids=str)
def test_an_ending_a_beginning_a_reversal_or_a_pose_alone_is_no_event(phases):
    assert not len(events(seen(phases)))


def test_repetitions_that_touch_are_an_event_each_and_a_hold_or_a_bounce_splits_none():
    assert len(events(*[seen(WHOLE[:-1])] * 5)) == 5
    assert len(events(seen([0, 1, 2, *[3] * 20, 2, 3, 4, 5, 6]))) == 1


def test_one_bad_step_loses_nothing():
    assert len(events(seen([0, 1, 2, 3]), idle(1), seen([4, 5, 6]))) == 1
    assert len(events(seen([0, 1]), idle(1), seen([2, 3, 4, 5, 6]))) == 1


def test_a_label_that_begins_another_waits_until_that_is_ruled_out():
    shared = (seen(WHOLE[:-1]) + seen([0, 1, 2], 1, steps=6)) / 2
    (short,), (long,) = events(shared, seen([PHASES])), events(shared, seen([3, 4, 5, 6], 1))
    assert (short[0], long[0]) == (0, 1)
    assert short[2] == pytest.approx(10 + len(shared), abs=1)


def test_an_action_that_comes_to_look_like_another_is_one_event_and_the_next_is_another():
    early = replace(SETTINGS, due=0 * EACH, needed=0.05 * EACH)
    turning = 0.3 * seen([2, 3]) + 0.7 * seen([2, 3], 1)
    assert events(seen([0, 1]), turning, seen([4, 5, 6]), settings=early)[:, 0].tolist() == [0]
    assert events(seen(WHOLE[:-1]), seen(WHOLE, 1), settings=early)[:, 0].tolist() == [0, 1]


def test_cycles_that_look_like_beginnings_stay_one_event_until_they_are_left():
    sustained, bout = replace(SETTINGS, sustain=0.3 * EACH), seen([*[0, 1, 2, 3, 4] * 6, 5, 6])
    assert len(events(bout, settings=sustained)) == 1
    assert len(events(bout, bout, settings=sustained)) == 2


@pytest.mark.parametrize("seed", range(5))
def test_stepping_alternates_starts_and_ends_and_equals_a_whole_run(performer_model, seed):
    rng, body = np.random.default_rng(seed), performer_model.variants[0].body
    parts = [
        seen(WHOLE[rng.integers(2) : rng.integers(2, 8)], rng.integers(2), rng.integers(1, 5))
        for _ in range(60)
    ]
    run = np.concatenate(parts)
    run = 0.9 * run + 0.1 * rng.dirichlet([0.2] * (NONE + 1), len(run))
    run[rng.integers(len(run), size=3)] = np.nan
    decoder, pose = (
        SETTINGS.new_decoder(body, np.ones((2, body.points)), [0.5]),
        np.zeros((body.points + 1, 3), "f4"),
    )
    changes = [(step, change) for step, row in enumerate(run) for change in decoder.step(row, pose, None)]
    assert len(changes) > 10
    assert [change.started for _, change in changes] == [index % 2 == 0 for index in range(len(changes))]
    assert [[c.label, step] for step, c in changes[::2]] == decode(SETTINGS, RATE, run)[:, [0, 2]].tolist()
    assert decoder.scores.sum() == pytest.approx(1)
    assert ((decoder.progress >= 0) & (decoder.progress <= 1)).all()


@pytest.mark.parametrize("change", [{"due": np.ones(3)}, {"path": np.ones((2, 1))}, {"odds": -EACH}], ids=str)
def test_settings_that_do_not_fit_are_refused(change):
    SETTINGS.check(2)
    with pytest.raises(StreamsigError, match="do not fit together"):
        replace(SETTINGS, **change).check(2)


@pytest.mark.parametrize("shape", ["line", "circle"])
@pytest.mark.parametrize("cycles", [1, 2, 7])
def test_cycles_are_counted_and_their_stroke_is_measured(shape, cycles):
    angles = np.linspace(0, 2 * np.pi * cycles, 20 * cycles + 1)
    poses = np.zeros((len(angles), 2, 2), np.float32)
    poses[:, 0] = np.column_stack([1 - np.cos(angles), np.sin(angles) * (shape == "circle")])
    strokes = Strokes(np.ones((1, 1)), np.array([2.0]), np.array([2.0]), 2, RATE)
    for pose in poses:
        strokes.step(pose, np.array([False]))
    assert (strokes.cycles(0), strokes.longest(0)) == (cycles, pytest.approx(2))


@pytest.mark.parametrize(("seconds", "pause", "count"), [(0.5, 2, 2), (0.5, 5, 1), (10, 12, 2), (10, 20, 1)])
def test_a_set_ends_after_a_pause_that_suits_its_tempo(seconds, pause, count):
    sets = Sets(1)
    sets.begin(0, 0, 0)
    sets.finish(1, seconds)
    assert sets.counts(seconds + pause, 0) == [count - 1]
    sets.begin(0, seconds + pause, seconds + pause)
    assert sets.finish(1, 2 * seconds + pause) == count
