"""A label file's people are found by the recording's ids or by our numbers, and never by a guess."""

import numpy as np
import pytest

from streamsig.capture.files import read_recording
from streamsig.capture.labels import write_labels
from streamsig.capture.options import ReadOptions
from streamsig.errors import StreamsigError
from streamsig.pose.recording import Span
from streamsig.training.datasets.discovery import find_files
from tests.capture.samples import csv_rows, lines, motion, save

HEADER = [*csv_rows()[0], "person"]


def rows_of(person, place, start=0.0):
    _, *rows = csv_rows(points=motion("kinect20") + np.array([place, 0, 0]))
    return [[start + time, *values, person] for time, *values in rows]


@pytest.fixture
def people(tmp_path):
    """Our numbers for the people whom `values` name, where people appear in the order of `ids`."""

    def people(ids, values, column="person"):
        rows = sorted(
            (row for place, name in enumerate(ids) for row in rows_of(name, place)), key=lambda row: row[0]
        )
        labels = [[0.1 * index, 0.1 * index + 0.05, "wave", value] for index, value in enumerate(values)]
        save(tmp_path / "a.labels.csv", lines([["start", "end", "label", column], *labels]))
        return [
            span.person for span in read_recording(save(tmp_path / "a.csv", lines([HEADER, *rows]))).spans
        ]

    return people


@pytest.mark.parametrize(
    ("ids", "values", "numbers"),
    [
        ([1, 2], [2, 1], [1, 0]),
        (["anna", "ben"], ["ben", "", "anna"], [1, None, 0]),
        ([72057594037931101, 72057594037931102], [72057594037931102], [1]),
        ([1, 2], [0, 1], [0, 1]),
        (["anna", "ben"], [1], [1]),
        ([0, 1], ["1.0"], [1]),
        (["", ""], [1, 0], [1, 0]),
    ],
)
def test_values_that_can_mean_only_one_thing(people, ids, values, numbers):
    assert people(ids, values) == numbers


@pytest.mark.parametrize(("ids", "values", "by_id"), [([1, 2], [1], [0]), ([1, 0], [0, 1], [1, 0])])
def test_values_that_could_be_either_are_settled_by_the_header(people, ids, values, by_id):
    with pytest.raises(StreamsigError, match=r"`person_id`.*`person_number`"):
        people(ids, values)
    assert people(ids, values, "person_id") == by_id
    assert people(ids, values, "Person number") == values


@pytest.mark.parametrize(
    ("ids", "values"), [(["anna", "ben"], ["anna", "bem"]), ([1, 2], [3]), ([1, 2], [0, 2]), ([""], ["anna"])]
)
def test_a_value_that_matches_nobody_is_an_error(people, ids, values):
    with pytest.raises(StreamsigError, match=f"{values[-1]}', who are not all among"):
        people(ids, values)


def test_an_id_is_followed_when_its_number_changes(tmp_path, caplog):
    rows = sorted(rows_of("anna", 0) + rows_of("ben", 1), key=lambda row: row[0]) + rows_of(
        "ben", 1, start=10
    )
    labels = "start,end,label,person\n0.1,0.2,wave,ben\n10.1,10.2,wave,ben\n10.3,10.4,clap,anna\n"
    save(tmp_path / "a.labels.csv", labels)
    recording = read_recording(save(tmp_path / "a.csv", lines([HEADER, *rows])))
    assert [span.person for span in recording.spans] == [1, 0]
    assert "1 labels whose person is not in view" in caplog.text


def test_a_video_is_searched_for_the_people_that_detect_numbered(tmp_path, monkeypatch):
    wanted = []
    monkeypatch.setattr(
        "streamsig.capture.video.read_video", lambda path, options: wanted.append(options.people)
    )
    [source], _ = find_files(save(tmp_path / "a.mp4", "never decoded"), ReadOptions())
    for person in (None, 0, 2):
        write_labels(tmp_path / "a.labels.csv", [Span(0, 1, "wave", person)])
        next(source.read())
    assert wanted == [1, 2, 3]
