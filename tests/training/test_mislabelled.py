"""Takes that show another label than the one that they were recorded under."""

from dataclasses import replace

import numpy as np
import pytest

import streamsig
from streamsig.capture.performer import perform, take
from streamsig.training import mislabelled
from streamsig.training.config import Config
from streamsig.training.parts import by_part
from streamsig.training.preparation import prepare
from streamsig.training.task import RunOptions
from tests.streams import labels, takes


def slip(shown, label, seed):
    return replace(take(shown, seed), label=label, subject=None, name=f"/home/me/{label}/{seed}.csv")


def task_of(recordings, config=None):
    ((part, examples),) = by_part(recordings, config := config or Config()).items()
    return prepare(examples, config, RunOptions(), part)


@pytest.mark.parametrize("wrong", [1, 2])
def test_takes_of_the_gesture_before_are_left_out_and_named(wrong, caplog):
    slips, shares = [slip("clap", "kick", 3 + index) for index in range(wrong)], []
    recordings = takes(["squat", "clap"]) + slips + takes(["kick"], 3 - wrong)
    model = streamsig.train(recordings, progress=lambda what, share: shares.append(share))
    assert model.trained_on["mislabelled"] == {"kick": {f"{3 + n}.csv": "clap" for n in range(wrong)}}
    assert "Left out '/home/me/kick/3.csv': it looks like 'clap'" in caplog.text
    assert labels(model, perform([2.0, "clap", 2.0] * 3 + ["squat", 2.0], 7)) == ["clap"] * 3 + ["squat"]
    assert model.trained_on["examples"]["kick"] == 3
    assert shares == sorted(shares)


def test_sound_takes_raise_no_suspicion():
    assert mislabelled.suspects(task_of(takes(["squat", "clap", "kick", "wave", "punch", "hands_up"]))) == {}


def test_a_label_keeps_a_take_even_if_all_show_another():
    task = task_of(takes(["squat"]) + [slip("squat", "kick", seed) for seed in range(3, 6)])
    assert set(mislabelled.without(task, mislabelled.suspects(task)).targets) == {0, 1}


def test_a_take_in_another_style_stays_although_distances_suspect_it():
    recordings = [
        take(label, seed, track="hands") for label in ("open_palm", "swipe_right") for seed in range(3)
    ]
    assert mislabelled.suspects(task_of(recordings))
    assert "mislabelled" not in streamsig.train(recordings).trained_on


def test_time_warping_forgives_a_delay_but_not_another_order():
    steps = np.arange(mislabelled.STEPS)
    early, late = (np.interp(steps, [at, at + 6], [0, 1]) for at in (5, 11))
    distances = mislabelled._warped_distances(np.array([early, late, early[::-1]])[..., None])
    np.testing.assert_allclose(distances, distances.T)
    assert distances[0, 1] < 1e-6 and distances[0, 2] > 10
