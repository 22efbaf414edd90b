import subprocess
import time

import pytest
from msgspec.structs import replace

from streamsig.capture.performer import DEMO_ACTIONS, DEMO_GESTURES
from tests.commands import STREAMSIG, run
from tests.displays import press, virtual_display
from tests.peers import assert_paired
from tests.videos import cv2

FAST = ["--no-publish", "--no-window", "--speed", "inf"]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("track", "known"), [([], DEMO_ACTIONS), (["--track", "hands"], DEMO_GESTURES)])
def test_every_performed_action_is_recognized_and_nothing_else(seed, track, known):
    outcome = run("demo", "--seconds", 100, "--seed", seed, "--json", *track, *FAST)
    performed = [line.split()[-1] for line in outcome.err.splitlines() if "the performer begins" in line]
    recognized = [end["label"] for end in assert_paired(outcome.messages)]
    assert set(performed) == set(known)
    assert recognized in (performed, performed[:-1])  # the last may have only just begun
    assert "synthetic" in outcome.err
    assert (
        f"Recognized {len(recognized)} of {len(recognized)} performed actions; false events: 0."
        in outcome.err
    )


def test_squats_are_counted():
    ends = assert_paired(run("demo", "--seconds", 36, "--json", *FAST).messages)
    assert [end["count"] for end in ends if end["label"] == "squat"] == [1, 2, 3]


def test_what_a_model_misses_is_counted(performer_model_path):
    rows = [
        line.split()
        for line in run("demo", "--seconds", 20, "--model", performer_model_path, *FAST).out.splitlines()
    ]
    assert ["kick", "1", "0", "0"] in rows
    assert ["wave", "1", "1"] in [row[:3] for row in rows]


def test_the_performer_shows_what_a_model_of_ones_own_knows(performer_model, tmp_path):
    replace(performer_model, labels=("bow", "swipe_left", "wave")).save(path := tmp_path / "own.ssm")
    outcome = run("demo", "--seconds", 12, "--model", path, *FAST)
    performed = [line.split()[-1] for line in outcome.err.splitlines() if "the performer begins" in line]
    assert performed[:3] == ["swipe_left", "wave", "clap"]


def test_the_annotated_video_lasts_as_long_as_the_performance(tmp_path, performer_model_path):
    path = tmp_path / "demo.mp4"
    arguments = ["demo", "--seconds", 1, "--model", performer_model_path, "--save-video", path, *FAST]
    assert run(*arguments).status == 0
    assert cv2.VideoCapture(str(path)).get(cv2.CAP_PROP_FRAME_COUNT) == 30
    again = run(*arguments)
    assert (again.status, "exists already" in again.err) == (2, True)


def test_q_closes_the_window(performer_model_path):
    command = [*STREAMSIG, "demo", "--no-publish", "--model", performer_model_path]
    with (
        virtual_display() as display,
        subprocess.Popen(command, env=display, stdout=subprocess.PIPE, text=True) as demo,
    ):
        try:
            while demo.poll() is None:
                press("q", display)
                time.sleep(0.3)
            assert "performed actions" in demo.stdout.read()
            assert demo.returncode == 0
        finally:
            demo.kill()
