"""The offline commands on a model of the body, of either hand and of both hands."""

from dataclasses import replace

import numpy as np
import pytest

import streamsig
from streamsig.capture.files import read_recording
from streamsig.capture.labels import labels_beside, write_labels
from streamsig.capture.performer import Cue, perform, take
from streamsig.capture.writing import write_recording
from streamsig.training.config import Config
from streamsig.training.parts import by_part
from tests.commands import run

PARTS = {"fist": "hand", "kick": "body", "squat": "body", "victory": "hand", "zoom": "hands"}
TRACKS = {"body": "body+hands", "hand": "hands", "hands": "hands"}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    takes = [take(label, seed, track=TRACKS[part]) for label, part in PARTS.items() for seed in range(3)]
    streamsig.train(takes, {"rehearsal": {"effort": 0.5}}).save(
        path := tmp_path_factory.mktemp("m") / "m.ssm"
    )
    return path


@pytest.fixture
def both(tmp_path):
    """The right hand makes two fists while the left one holds a victory sign."""
    left = perform([1.0, Cue("victory", 7, "left"), 6.0], 7, track="hands")
    right = perform([2.0, "fist", 0.5, "fist", 9.0], 8, track="hands").select(slice(len(left.times)))
    points = np.concatenate([left.points[: len(right.times), :, :21], right.points[:, :, 21:]], axis=2)
    write_recording(path := tmp_path / "both.csv", replace(right, points=points, confidence=None).frames())
    return path


def test_written_labels_name_the_hand_for_training_and_for_scoring(model, both):
    assert run("detect", both, "--model", model, "--write-labels", "csv").status == 0
    victory, first, second = spans = labels_beside(both)
    assert [(s.label, s.part) for s in spans] == [("victory", "left_hand"), *[("fist", "right_hand")] * 2]
    assert victory.start < first.start < second.end < victory.end

    hands = by_part(streamsig.load_dataset(both).recordings, Config())["hand"]
    assert [[span.label for span in hand.spans] for hand in hands] == [["victory"], ["fist", "fist"]]
    events = streamsig.evaluate(both, model).events
    assert (events.f1, [row.part for row in events.predictions]) == (1, [span.part for span in spans])
    assert run("convert", both, "-o", both.with_name("copy.npz")).status == 0
    assert streamsig.evaluate(both.with_name("copy.npz"), model).events.hits == 3
    assert [span.part for span in read_recording(both.with_name("copy.npz")).spans] == [s.part for s in spans]
    write_labels(both.with_suffix(".labels.csv"), [replace(span, part="left_hand") for span in spans])
    assert streamsig.evaluate(both, model).events.hits == 1


def test_each_hand_has_sets_of_its_own(model, tmp_path):
    script = ["enter", 1.0, "fist", 0.5, "fist", 0.5, "fist", 0.5, Cue("fist", side="left"), 2.0]
    write_recording(path := tmp_path / "a.csv", perform(script, 7, track="hands").frames())
    rows = run("count", path, "--model", model, "--json", "--picture", tmp_path / "a.png").messages
    assert [(row["part"], row["count"]) for row in rows] == [("right_hand", 3), ("left_hand", 1)]


def test_a_clip_gets_a_label_of_the_part_that_acts(model, tmp_path):
    for label, part in PARTS.items():
        write_recording(tmp_path / f"{label}.csv", take(label, 9, track=TRACKS[part]).frames())
    rows = run("predict", *sorted(tmp_path.iterdir()), "--model", model, "--json").messages
    assert [row["label"] for row in rows] == list(PARTS)


def test_each_label_is_explained_and_listed_with_its_part(model, tmp_path):
    rows = {row["label"]: row for row in run("explain", model, "--json", "-o", tmp_path / "a.png").messages}
    assert {label: row["part"] for label, row in rows.items()} == PARTS
    assert "finger" in rows["victory"]["groups"][0]["joints"][0]
    assert not any("finger" in joint for group in rows["kick"]["groups"] for joint in group["joints"])
    lines = [" ".join(line.split()) for line in run("info", model).out.splitlines()]
    assert {"Tracks body+hands", "Body kick, squat", "Either hand fist, victory", "Both hands zoom"} <= set(
        lines
    )


def test_a_hand_that_is_out_of_view_is_no_problem(tmp_path):
    write_recording(path := tmp_path / "a.csv", take("fist", track="hands").frames())
    [info] = run("info", path, "--json").messages
    assert (info["hands_in_view"], info["missing_joints"], info["problems"]) == (
        {"left": 0, "right": 1},
        {},
        [],
    )


def test_predict_refuses_a_clip_without_the_hands_that_the_labels_need(tmp_path):
    streamsig.train(take("zoom", track="hands"), {"rehearsal": {"effort": 0.1}}).save(tmp_path / "zoom.ssm")
    write_recording(path := tmp_path / "one.csv", take("fist", track="hands").frames())
    result = run("predict", path, "--model", tmp_path / "zoom.ssm")
    assert result.status == 2 and "one.csv: no frame shows both hands" in result.err
