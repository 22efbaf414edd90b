"""`train`, `predict` and `detect`."""

import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from streamsig.capture.files import read_recording
from streamsig.capture.performer import perform, take
from streamsig.capture.writing import write_recording
from tests.commands import STREAMSIG, run


@pytest.fixture
def session(tmp_path):
    write_recording(path := tmp_path / "session.csv", perform([1.0, "wave", 1.5, "punch", 1.5], 7).frames())
    return path


def test_a_folder_of_takes_trains_without_pytorch_and_predicts(tmp_path):
    for label in ("wave", "clap"):
        (tmp_path / label).mkdir()
        for seed in range(2):
            write_recording(tmp_path / label / f"{seed}.csv", take(label, seed).frames())
    model = tmp_path / "model.ssm"
    program = "import sys; sys.modules['torch'] = None; from streamsig.cli import main; main()"
    trained = subprocess.run(
        [sys.executable, "-c", program, "train", tmp_path, "-o", model], capture_output=True, text=True
    )
    assert "clap (2)" in trained.stdout, trained.stderr
    write_recording(clip := tmp_path / "new.csv", take("clap", 9).frames())
    (message,) = run("predict", clip, "--model", model, "--json").messages
    assert (message["file"], message["label"]) == (str(clip), "clap")
    assert 0.5 < message["confidence"] <= 1


def test_detect_gives_the_events_that_live_gives(session, performer_model_path):
    common = (session, "--model", performer_model_path, "--json")
    detected = run("detect", *common).messages
    assert {message.pop("file") for message in detected} == {str(session)}
    assert [message["label"] for message in detected] == ["wave", "wave", "punch", "punch"]
    assert detected == run("live", *common, "--speed", "inf", "--no-publish", "--no-window").messages


def test_detected_labels_are_written_beside_the_file_and_never_overwritten(session, performer_model_path):
    command = ("detect", session, "--model", performer_model_path, "--write-labels", "csv")
    assert run(*command).status == 0
    written = session.with_name("session.labels.csv")
    assert [line.split(",")[2] for line in written.read_text().splitlines()] == ["label", "wave", "punch"]
    written.write_text("start,end,label\n1,2,corrected\n")
    refusal = run(*command)
    assert (refusal.status, "--force" in refusal.err, "corrected" in written.read_text()) == (2, True, True)


@pytest.mark.parametrize("actor", [0, 1])
def test_detected_labels_keep_their_person_whatever_the_ids(tmp_path, performer_model_path, actor):
    def pair(frame):
        points = [still + np.array([2, 0, 0])] * 2
        points[actor] = frame.points[0]
        return replace(frame, points=np.array(points), confidence=None, ids=(1, 0))

    frames = list(perform([1.0, "wave", 1.0], 7).frames())
    still = frames[0].points[0]
    write_recording(path := tmp_path / "pair.csv", map(pair, frames))
    command = ("detect", path, "--model", performer_model_path)
    assert run(*command, "--write-labels", "csv").status == 0
    assert [(span.label, span.person) for span in read_recording(path).spans] == [("wave", actor)]
    assert run("convert", path, "-o", copy := tmp_path / "copy.csv").status == 0
    assert read_recording(copy).spans == read_recording(path).spans
    assert "cannot say which person" in run(*command, "-o", tmp_path / "events.txt").err


def test_a_file_that_breaks_halfway_still_ends_its_event(tmp_path, performer_model_path):
    write_recording(path := tmp_path / "broken.csv", perform([1.0, *["wave", 0.1] * 30], 7).frames())
    lines = path.read_text().splitlines()
    path.write_text("\n".join([*lines[:-60], lines[-60].replace(".", "x", 3), *lines[-59:]]))
    outcome = run("detect", path, "--model", performer_model_path, "--json")
    assert outcome.status == 2
    assert f"line {len(lines) - 59}" in outcome.err
    assert outcome.out.count('"type": "start"') == outcome.out.count('"type": "end"') > 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["detect", "missing.csv"], "missing.csv"),
        (["detect", "{session}", "-o", "no/folder/labels.csv"], "no folder"),
        (["predict", "{session}", "--model", "{session}"], "not a streamsig model"),
        (["train", "{session}", "-o", "{session}"], "is kept"),
        (["train", "{session}", "-o", "no/folder/model.ssm"], "no folder"),
        (["train", "{session}", "-o", "model.ssm", "--config", "gdls"], "'glds'"),
    ],
)
def test_a_mistake_gives_a_message_and_status_2(session, arguments, cause):
    outcome = run(*(argument.format(session=session) for argument in arguments))
    assert (outcome.status, outcome.out) == (2, "")
    assert cause in outcome.err


def test_a_name_that_the_output_cannot_encode_is_escaped(session):
    done = subprocess.run(
        [*STREAMSIG, "info", session.rename(session.with_name("挥手.csv"))],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
    )
    assert rb"\u6325\u624b.csv" in done.stdout, done.stderr
