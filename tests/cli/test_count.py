from pathlib import Path

import pytest

import streamsig
from streamsig.capture.writing import write_recording
from tests.commands import run
from tests.exercises import RAISE, exercise, repetitions, rest


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("count")
    write_recording(folder / "$x^$.csv", exercise(repetitions(4), rest(7), repetitions(6, RAISE, 1)).frames())
    frames = list(exercise(rest(3)).frames())
    write_recording(folder / "still.csv", frames)
    (folder / "empty.csv").write_text("time,nose_x,nose_y\n0,,\n0.1,,\n")
    (folder / "broken.csv").write_text("time,nose_x,nose_y\n0,1,2\n0.1,1,x\n")
    return folder


@pytest.fixture(autouse=True)
def in_folder(folder, monkeypatch):
    monkeypatch.chdir(folder)


def test_json_has_a_row_for_each_set_as_python_gives_them():
    rows = run("count", "./$x^$.csv", "still.csv", "--json").messages
    assert [(row["file"], row["person"], row["label"], row["count"]) for row in rows] == [
        ("./$x^$.csv", 0, None, 4),
        ("./$x^$.csv", 0, None, 6),
    ]
    assert [list(repetition) for repetition in rows[0]["repetitions"]] == [["start", "end", "range"]] * 4
    assert rows == [{"file": "./$x^$.csv"} | found.message() for found in streamsig.count("$x^$.csv")]


def test_the_table_has_count_tempo_and_range():
    _, heading, first, second = map(str.split, run("count", "$x^$.csv").out.splitlines())
    assert heading == ["Person", "Count", "From", "To", "Tempo", "Range"]
    assert (first[1], first[6], second[1], second[6]) == ("4", "2.0", "6", "1.0")


@pytest.mark.parametrize(
    ("file", "note"), [("still.csv", "no repetitions"), ("empty.csv", "nobody is in view")]
)
def test_nothing_to_count_is_a_note_and_no_error(file, note):
    outcome = run("count", file)
    assert (outcome.status, outcome.out) == (0, "")
    assert note in outcome.err


def test_the_picture_numbers_each_repetition(tmp_path):
    assert run("count", "$x^$.csv", "still.csv", "--picture", tmp_path / "sets.svg").status == 0
    drawing = (tmp_path / "sets.svg").read_text()
    assert all(text in drawing for text in ("$x^$.csv: person 0, 4 repetitions", "<!-- 6 -->", "no set"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["count", "absent.csv"], "no file absent.csv"),
        (["count", "broken.csv"], "line 3"),
        (["count", "still.csv", "--picture", "sets.gif"], ".png"),
        (["count", "still.csv", "--picture", "absent/sets.png"], "no folder"),
        (["count", "still.csv", "--sensitivity", "0.9"], "without --model"),
        (["live", "still.csv", "--count", "--sensitivity", "0.9"], "without --model"),
    ],
)
def test_mistakes_are_named(arguments, message):
    outcome = run(*arguments)
    assert outcome.status == 2
    assert message in outcome.err


def test_live_counts_the_same_sets():
    options = ["--count", "--json", "--states", "--speed", "inf", "--no-window", "--no-publish"]
    messages = run("live", "$x^$.csv", *options).messages
    assert [it["count"] for it in messages if it["type"] == "end"] == [1, 2, 3, 4, 1, 2, 3, 4, 5, 6]
    people = [person for it in messages if it["type"] == "state" for person in it["people"]]
    assert max(person["counts"]["repetition"] for person in people) == 6
    assert max(person["progress"]["repetition"] for person in people) > 0.9


def test_recognize_counts_too():
    events = streamsig.recognize(Path("$x^$.csv"), count=True, speed=float("inf"))
    assert [event.count for event in events if event.type == "end"][-1] == 6


def test_a_model_counts_its_labels_in_sets(tmp_path):
    (takes := tmp_path / "takes" / "=1+1").mkdir(parents=True)
    for seconds in (1.6, 2.0, 2.4):
        write_recording(takes / f"{seconds}.csv", exercise(repetitions(1, seconds=seconds)).frames())
    script = (
        repetitions(3),
        repetitions(1, depth=0.4),
        repetitions(1, hold=2),
        rest(12),
        repetitions(2, depth=0.85),
    )
    write_recording(workout := tmp_path / "workout.csv", exercise(*script).frames())
    model = tmp_path / "squats.ssm"
    assert run("train", takes.parent, "-o", model).status == 0
    rows = run("count", workout, "--model", model, "--json", "--picture", tmp_path / "sets.png").messages
    assert [(row["label"], row["count"]) for row in rows] == [("=1+1", 4), ("=1+1", 2)]
    assert [row["range"] for row in rows] == pytest.approx([1, 0.85], abs=0.08)
