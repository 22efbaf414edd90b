"""Our CSV gives one result however a spreadsheet or a person saved it."""

from datetime import datetime, timedelta

import numpy as np
import pytest

from streamsig.capture.files import read_frames, read_recording
from streamsig.capture.options import ReadOptions
from streamsig.errors import StreamsigError
from streamsig.pose.frame import MAX_PEOPLE
from tests.capture.samples import FRAMES, csv_rows, lines, motion, save

HEADER, *BODY = ROWS = csv_rows(label=[""] * 4 + ["grüßen"] * 4 + ["None"] * 4)


def renamed(rename):
    return lines([[rename(name) for name in HEADER], *BODY])


def retimed(time, name="time"):
    return lines([[name, *HEADER[1:]], *([time(index), *row[1:]] for index, row in enumerate(BODY))])


def camel(name):
    first, *others = name.split("_")
    return first + "".join(map(str.title, others[:-1])) + "".join(f".{axis}" for axis in others[-1:])


def date(index):
    return datetime(2025, 3, 1, 23, 59, 59, 800_000) + timedelta(milliseconds=40 * index)


SPELLINGS = {
    "semicolons and decimal commas": lines(ROWS, ";").replace(".", ","),
    "quoted decimal commas": lines([f'"{cell}"'.replace(".", ",") for cell in row] for row in ROWS),
    "tabs": lines(ROWS, "\t"),
    "byte-order mark and CRLF": "\ufeff" + lines(ROWS, end="\r\n"),
    "old Mac line ends": lines(ROWS, end="\r"),
    "spaces": lines(ROWS, " , "),
    "title case": renamed(lambda name: name.replace("_", " ").title()),
    "camel case": renamed(camel),
    "capitals": renamed(str.upper),
    "units in the header": renamed(
        lambda name: name if name == "label" else f"{name} ({'ms'[name == 'time']})"
    ),
    "a row of units": lines([HEADER, ["s", *"m" * 60, ""], *BODY]),
    "empty rows": lines(ROWS, end="\n\n,,,\n"),
    "a title": "Take 3, by the window\nsep=,\n\n" + lines(ROWS),
    "an index column": lines([index or "", *row] for index, row in enumerate(ROWS)),
    "extra columns": lines([[*HEADER, "note", "box_x", "index"], *([*row, "a b", 1, 2] for row in BODY)]),
    "reversed columns": lines(row[::-1] for row in ROWS),
    "trailing empty cells dropped": lines(ROWS).replace(",\n", "\n"),
    "a repeated header": lines([*ROWS[:5], HEADER, *ROWS[5:]]),
    "ISO dates": retimed(lambda index: date(index).isoformat()),
    "ISO dates with a zone": retimed(lambda index: f"{date(index)}+02:00"),
    "a clock face": retimed(lambda index: f"0:00:00.{40 * index:03}"),
    "milliseconds by name": retimed(lambda index: 40 * index, "Time (ms)"),
    "decomposed letters": lines(ROWS).replace("ü", "u\u0308", 1),
}


def assert_is_the_motion(recording):
    assert recording.layout.name == "kinect20"
    np.testing.assert_allclose(recording.times, np.arange(FRAMES) / 25)
    np.testing.assert_array_equal(recording.points[:, 0], motion("kinect20").astype(np.float32))
    assert [(round(s.start, 2), round(s.end, 2), s.label) for s in recording.spans] == [
        (0.16, 0.28, "grüßen")
    ]


@pytest.fixture
def read(tmp_path):
    return lambda text, **options: read_recording(save(tmp_path / "take.csv", text), ReadOptions(**options))


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_recording(read, spelling):
    assert_is_the_motion(read(SPELLINGS[spelling]))


@pytest.mark.parametrize(
    ("step", "unit"), [(40, "milliseconds"), (40_000, "microseconds"), (4e7, "nanoseconds")]
)
def test_a_clock_in_another_unit_is_noticed(read, caplog, step, unit):
    assert_is_the_motion(read(retimed(lambda index: step * index)))
    assert unit in caplog.text


@pytest.mark.parametrize("name", ["time", "frame", "row"])
def test_frame_numbers_need_a_rate(read, name):
    with pytest.raises(StreamsigError, match="--fps"):
        read(retimed(int, name))
    assert_is_the_motion(read(retimed(int, name), fps=25))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (lines(ROWS).replace("0.12,", "0.12,oops"), r"line 5: 'oops.* in column 2 is not a number"),
        (lines(ROWS).replace("0.12,", ","), "line 5: the time is missing"),
        (lines([*ROWS[:3], ROWS[3][:20], *ROWS[4:]]), "line 4: expected 62 cells, found 20"),
        (lines([*ROWS[:3], [*ROWS[3], 7], *ROWS[4:]]), "line 4: expected 62 cells, found 63"),
        (lines(ROWS).replace("head_z", "other"), "no column 'head_z'"),
        (lines(ROWS).replace("head_y", "Head X"), "'Head X' is there twice"),
        (lines([HEADER, *BODY[::-1]]), "Sort the rows by time"),
        (retimed(lambda index: "2025-03-01T12:00:00"), "same time"),
        (retimed(lambda index: 45_000 + index * 0.04 / 86_400), "cannot be seconds"),
        (retimed(lambda index: "01/02/2025 12:00:00"), "line 2: .* is not a time"),
        ("time;a_x;a_y\n0,0;1,5;2,5\n0,1;1.234;2,5\n", "line 3: '1.234' could be a fraction or"),
        ("time;a_x;a_y\n0,0;2.907.105;2,5\n", "line 2: '2.907.105'"),
        (lines(ROWS).replace("grüßen", '"grüßen', 1), "line 6: a quoted cell takes in the rest"),
        ("1,2\n3,4\n", "--format"),
    ],
)
def test_mistakes_are_named_with_their_line(read, text, message):
    with pytest.raises(StreamsigError, match=rf"take\.csv.*{message}"):
        read(text)


def test_other_encodings_are_refused(tmp_path):
    for encoding in ("utf-16", "cp1252"):
        (path := tmp_path / "take.csv").write_text(lines(ROWS), encoding)
        with pytest.raises(StreamsigError, match="UTF-8"):
            read_recording(path)


def test_thousands_and_missing_values(read):
    recording = read("time;a_x;a_y;b_x;b_y\n0,0;1.234,5;2,907;NA;\n0,1;1 234,5;-0,5;1;2\n")
    expected = [[[1234.5, 2.907], [np.nan, np.nan]], [[1234.5, -0.5], [1, 2]]]
    np.testing.assert_allclose(recording.points[:, 0], expected, rtol=1e-6)


def test_people_and_nobody(tmp_path):
    text = "time,person,Paw_x,Paw_y,Paw_confidence\n0,7,1,2,0.9\n0,ann,3,4,\n0.1\n0.2,,,,\n0.3,7.0,1,2,1\n"
    frames = list(read_frames(save(tmp_path / "cat.csv", text)))
    assert [(frame.time, frame.ids) for frame in frames] == [
        (0, (7, "ann")),
        (0.1, None),
        (0.2, None),
        (0.3, (7,)),
    ]
    assert (frames[0].layout.joints, frames[0].stream, frames[1].points.shape) == (("Paw",), "cat", (0, 1, 2))
    np.testing.assert_array_equal(frames[0].confidence, [[0.9], [np.nan]])


def test_without_ids_a_repeated_time_is_a_second_person_only_in_another_place(read):
    assert read(lines([*ROWS[:5], [BODY[3][0], *BODY[4][1:]], *ROWS[5:]])).points.shape[:2] == (FRAMES, 1)
    others = csv_rows(points=motion("kinect20") + np.array([1, 0, 0]), label=[""] * FRAMES)[1:]
    assert read(lines([HEADER, *sorted(BODY + others)])).points.shape[:2] == (FRAMES, 2)


def test_a_recording_that_was_cut_off_keeps_its_whole_rows(read, caplog):
    assert len(read(lines([*ROWS[:-1], ROWS[-1][:20]])).times) == FRAMES - 1
    assert "line 13: the last row is cut short" in caplog.text


@pytest.mark.parametrize("people", [MAX_PEOPLE, MAX_PEOPLE + 1])
def test_people_beyond_the_limit_are_not_left_out_in_silence(tmp_path, caplog, people):
    rows = ([time, person, person + 1, time + 1] for time in (0, 0.1) for person in range(people))
    recording = read_recording(save(tmp_path / "a.csv", lines([["time", "person", "a_x", "a_y"], *rows])))
    assert recording.points.shape[:2] == (2, MAX_PEOPLE)
    assert caplog.text.count(f"more than {MAX_PEOPLE} people") == people - MAX_PEOPLE


def test_one_joints_velocity_is_no_visibility(tmp_path):
    header, *rows = csv_rows()
    text = lines([[*header, "right_wrist_v"], *([*row, 0.1] for row in rows)])
    assert read_recording(save(tmp_path / "a.csv", text)).confidence is None
