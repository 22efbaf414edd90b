import os
import signal
import subprocess
import sys

import pytest

import streamsig
from streamsig.capture.files import read_recording
from streamsig.capture.options import ReadOptions
from streamsig.capture.performer import perform
from streamsig.capture.writing import write_recording
from tests.commands import STREAMSIG, run
from tests.peers import Publisher, until

QUICK = ["--no-window", "--seconds", "0.5", "--countdown", "0.5", "--rest", "0.5"]


@pytest.fixture
def source(tmp_path):
    write_recording(tmp_path / "source.csv", perform([1.0, "wave", "clap", "punch", 60.0], fps=10).frames())
    return tmp_path / "source.csv"


def takes_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.glob("*/*.csv"))


def test_gestures_are_taught_unattended_and_then_recognized(tmp_path):
    script = []
    for label in ["punch"] * 3 + ["swipe_left"] * 3:  # in time with the default countdown and takes
        script += [6 * len(script) / 2 + 3.7 - (perform(script).duration if script else 0), label]
    write_recording(tmp_path / "lesson.csv", perform([*script, 15.0]).frames())
    write_recording(tmp_path / "later.csv", perform([2.0, "swipe_left", 2.0, "punch", 2.0], seed=1).frames())
    source, model = ["--source", tmp_path / "lesson.csv", "--speed", "inf"], tmp_path / "mine.ssm"
    outcome = run("record", tmp_path / "set", "--labels", "jab,挥手", *source, "--no-window", "-o", model)
    assert outcome.status == 0, outcome.err
    assert len(takes_in(tmp_path / "set")) == 7
    messages = run("detect", tmp_path / "later.csv", "--model", model, "--json").messages
    assert [message["label"] for message in messages if message["type"] == "start"] == ["挥手", "jab"]


def test_a_second_session_adds_to_the_first(tmp_path, source):
    command = [
        "record",
        tmp_path / "set",
        "--labels",
        "a",
        "--takes",
        1,
        "--source",
        source,
        "--speed",
        "inf",
    ]
    run(*command, *QUICK)
    outcome = run(*command, *QUICK, "--mirror")
    assert takes_in(tmp_path / "set") == [
        f"{label}/take_00{n}.csv" for label in ("a", "none") for n in (1, 2)
    ]
    assert "streamsig train " in outcome.err
    assert outcome.err.rstrip().endswith("--mirror")


def test_interactions_are_trained_for_two_people(tmp_path, source):
    given = ["--source", source, "--speed", "inf", "--max-people", 2, *QUICK]
    assert ".ssm --people=2\n" in run("record", tmp_path / "set", "--labels", "hug", *given).err.replace(
        "'", ""
    )


@pytest.mark.parametrize(
    ("mistake", "cause"), [(["-o", "no/folder/model.ssm"], "no folder"), (["--bind"], "--source tcp://")]
)
def test_a_mistake_is_refused_before_anyone_performs(tmp_path, source, mistake, cause):
    outcome = run("record", tmp_path / "set", "--labels", "a", "--source", source, *QUICK, *mistake)
    assert (outcome.status, takes_in(tmp_path / "set")) == (2, [])
    assert cause in outcome.err


@pytest.mark.parametrize(
    ("seconds", "status", "message"), [(40, 0, "ended early"), (400, 2, "before the first take")]
)
def test_a_source_that_is_too_short_is_reported(tmp_path, source, seconds, status, message):
    given = ["--source", source, "--speed", "inf", "--seconds", seconds, "--no-window"]
    outcome = run("record", tmp_path / "set", "--labels", "a", *given)
    assert outcome.status == status
    assert message in outcome.err


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize(("how", "status"), [("SIGINT", 0), ("SIGKILL", -9)])
def test_finished_takes_outlive_a_stop_on_a_silent_feed(tmp_path, how, status):
    sender = Publisher()
    command = [*STREAMSIG, "record", tmp_path, "--labels", "a", "--source", sender.endpoint, *QUICK]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL) as process:
        try:
            performance = perform([600.0], fps=10).frames()
            while not takes_in(tmp_path):
                assert process.poll() is None
                sender.play([next(performance), next(performance)], speed=1)
            process.send_signal(getattr(signal, how))
            assert process.wait(30) == status
        finally:
            process.kill()
            sender.close()
    assert read_recording(tmp_path / "a/take_001.csv", ReadOptions()).duration >= 0.5


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_at_a_terminal_a_take_is_redone_and_training_is_offered(tmp_path, source):
    import fcntl
    import termios

    ours, theirs = os.openpty()
    log, folder = tmp_path / "log", tmp_path / "set"
    command = [
        *STREAMSIG,
        "record",
        folder,
        "--labels",
        "a,b",
        "--takes",
        "1",
        "--source",
        source,
        "--speed",
        "2",
    ]
    with log.open("w") as errors:
        process = subprocess.Popen(
            [*command, "--no-window", "--seconds", "2", "--countdown", "0.5", "--rest", "0.5"],
            stdin=theirs,
            stderr=errors,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
    try:
        for cue, keys in [("none/take_001.csv", b"r"), ("Train the model", b"\n"), ("Go live", b"n\n")]:
            until(lambda cue=cue: cue in log.read_text(), 300)
            os.write(ours, keys)
        assert process.wait(30) == 0
    finally:
        process.kill()
        os.close(ours)
        os.close(theirs)
    assert log.read_text().count("none/take_001.csv") == 2
    assert streamsig.load(tmp_path / "set.ssm").labels == ("a", "b")


def test_a_counter_example_is_recorded_alone(tmp_path, source):
    command = [
        "record",
        tmp_path / "set",
        "--labels",
        "none",
        "--source",
        source,
        "--speed",
        "inf",
        "--no-window",
    ]
    assert run(*command, "--rest", 2).status == 0
    assert takes_in(tmp_path / "set") == ["none/take_001.csv"]
    refusal = run(*command, "--rest", 0)
    assert (refusal.status, "--rest" in refusal.err) == (2, True)


@pytest.mark.parametrize(("track", "labels"), [("body", "sit_down,stand_up"), ("hands", "thumbs_up,victory")])
def test_the_performer_acts_what_is_recorded_and_the_model_says_what_to_track(tmp_path, track, labels):
    given = [
        "--source",
        "demo",
        "--speed",
        "inf",
        "--no-window",
        "--takes",
        2,
        "-o",
        model := tmp_path / "m.ssm",
    ]
    assert run("record", tmp_path / "set", "--labels", labels, "--track", track, *given).status == 0
    events = streamsig.recognize("demo", model, speed=float("inf"), duration=30)
    found = {(event.label, event.part) for event in events}
    assert {(label, "right_hand" if track == "hands" else None) for label in labels.split(",")} <= found


def test_a_label_that_the_performer_does_not_know_is_refused(tmp_path):
    outcome = run("record", tmp_path, "--labels", "waves", "--source", "demo", *QUICK)
    assert (outcome.status, "Did you mean 'wave'" in outcome.err, takes_in(tmp_path)) == (2, True, [])
