"""In every command, an option takes effect or is refused."""

import click
import numpy as np
import pytest

import streamsig
from streamsig.capture.performer import take
from streamsig.capture.writing import write_recording
from streamsig.cli import COMMANDS
from streamsig.cli import streamsig as group
from streamsig.cli.unused_options import NEEDS, OVERRULES
from tests.commands import run

OPTIONS = {
    name: [it for it in group.get_command(None, name).params if isinstance(it, click.Option)]
    for name in COMMANDS
}
NAMES = {command: {name for it in options for name in it.opts} for command, options in OPTIONS.items()}
READERS = [command for command in COMMANDS if "--layout" in NAMES[command]]
QUIET = ["--no-publish", "--no-window"]
WAVE = take("wave")


def reading(command, source):
    """The least that makes a command read this source."""
    return {
        "live": ["live", source, *QUIET],
        "record": ["record", "takes", "--labels", "a", "--no-window", "--source", source],
        "studio": ["studio", "takes", "--no-browser", "--source", source],
        "train": ["train", source, "-o", "model.ssm"],
        "convert": ["convert", source, "-o", "out.csv"],
    }.get(command, [command, source])


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_recording(tmp_path / "wave.csv", WAVE.frames())
    (tmp_path / "videos/wave").mkdir(parents=True)
    for video in ("talk.mp4", "videos/wave/1.mp4"):
        (tmp_path / video).write_text("refused before it is read")
    return tmp_path


def assert_refused(arguments, words):
    outcome = run(*arguments)
    assert (outcome.status, outcome.out) == (2, "")
    assert words in outcome.err


@pytest.mark.parametrize("command", COMMANDS)
def test_a_second_value_is_refused_and_does_not_replace_the_first(command):
    for option in OPTIONS[command]:
        if not (option.is_flag or option.multiple):
            twice = [option.opts[0], "1", option.opts[-1], "2"]
            assert_refused([command, *twice], f"{option.opts[-1]} is given 2 times")


@pytest.mark.parametrize("command", READERS)
@pytest.mark.parametrize(
    ("source", "option", "value"),
    [
        ("talk.mp4", "--layout", "coco17"),
        ("talk.mp4", "--axes", "y-down"),
        ("talk.mp4", "--aspect", "16:9"),
        ("wave.csv", "--max-people", "3"),
        ("wave.csv", "--pose-model", "pose.task"),
    ],
)
def test_an_option_for_another_kind_of_input_is_refused(command, source, option, value):
    assert_refused([*reading(command, source), option, value], f"{option} has no effect on a")


@pytest.mark.parametrize("command", READERS)
@pytest.mark.parametrize(("option", "value"), [("--layout", "coco17"), ("--aspect", "16:9")])
def test_an_option_that_the_file_contradicts_is_refused(command, option, value):
    assert_refused([*reading(command, "wave.csv"), option, value], option)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("train videos -o m.ssm --layout coco17", "--layout has no effect on a video"),
        ("train wave.csv -o m.ssm --backend iisignature", "It is for --config psf"),
        ("evaluate wave.csv --config glds --device cuda", "It is for --config psf"),
        ("evaluate wave.csv --model m.ssm --seed 1", "--seed has no effect with --model"),
        ("evaluate wave.csv --clips --sensitivity 0.7", "--sensitivity has no effect with --clips"),
        ("evaluate wave.csv --list-protocols --report r.html", "--report has no effect"),
        ("detect wave.csv --force", "without --write-labels or --output"),
        ("info wave.csv --of wave", "without --picture"),
        ("info --mirror", "no effect on a model"),
        ("demo --no-publish --publish tcp://127.0.0.1:*", "--publish has no effect"),
        ("live wave.csv --no-publish --insecure", "nothing is bound"),
        ("record takes --labels a --source wave.csv --insecure", "--insecure has no effect on a recording"),
    ],
)
def test_an_option_that_the_others_leave_nothing_to_do_is_refused(arguments, words):
    assert_refused(arguments.split(), words)


def test_the_rules_name_options_that_exist():
    for command, rules in (*NEEDS.items(), *OVERRULES.items()):
        assert set(rules).union(*rules.values()) <= NAMES[command]


@pytest.mark.parametrize("command", ["live", "detect", "predict"])
def test_the_options_that_describe_a_file_reach_the_model(command, folder):
    mirrored = WAVE.points[:, 0, list(WAVE.layout.mirrored)] * (-1, 1, 1)
    np.save(folder / "odd.npy", mirrored * (-1, -1, 1))
    described = ["--layout", "kinect20", "--fps", 30, "--axes", "y-down", "--mirror"]

    def results(source, *options):
        speed = ["--speed", "inf"] * (command == "live")
        messages = run(*reading(command, source), *options, *speed, "--json").messages
        return [(it["label"], round(it["confidence"], 2)) for it in messages]

    assert results("odd.npy", *described) == results("wave.csv") != []


def test_open_source_refuses_a_setting_that_its_source_cannot_use():
    with pytest.raises(streamsig.StreamsigError, match="--layout has no effect on a video"):
        streamsig.open_source("talk.mp4", layout="coco17")


@pytest.mark.parametrize("command", READERS)
def test_a_rate_that_the_files_times_contradict_is_refused(command):
    assert_refused([*reading(command, "wave.csv"), "--fps", 15], "--fps has no effect: wave.csv has times")


def test_a_rate_is_accepted_if_one_file_needs_or_repeats_it(folder):
    assert run("info", "wave.csv", "--fps", 30).status == 0
    (takes := folder / "takes/wave").mkdir(parents=True)
    write_recording(takes / "a.csv", WAVE.frames())
    np.savez(takes / "b.npz", points=take("wave", 1).points, layout="kinect20", fps=30)
    assert_refused(["info", "takes", "--fps", 15], "--fps has no effect")
    np.save(takes / "c.npy", take("wave", 2).points)
    assert run("info", "takes", "--fps", 15).status == 0
    assert run("detect", "wave.csv", takes / "c.npy", "--fps", 15).status == 0
