"""A long CSV is read by Arrow as far as it can be, with the results and the messages of the usual reader."""

import logging

import numpy as np
import pytest

from streamsig.capture.files import read_frames, read_recording
from streamsig.capture.parsing import plain_table
from streamsig.capture.parsing.table import Table
from streamsig.errors import StreamsigError
from streamsig.pose.recording import Recording
from tests.capture.samples import csv_rows, lines, motion, save

POINTS = np.concatenate([motion("kinect20", seed) for seed in range(100)])
LABELS = ["", "grüßen", "'=1"] * 4
HEADER, *BODY = ROWS = csv_rows(points=POINTS, label=np.repeat(LABELS, 100).tolist())
TEXT, ODD = lines(ROWS), 700


def with_row(*rows):
    return lines([*ROWS[:ODD], *rows, *ROWS[ODD + 1 :]])


def with_cell(cell, column=5):
    return with_row([cell if place == column else value for place, value in enumerate(ROWS[ODD])])


PLAIN = {
    "as it is": TEXT,
    "people": lines([[*HEADER, "person"], *([*row, name] for row in BODY for name in (7, "bo"))]),
    "byte-order mark, title and CRLF": "\ufeffTake 3\r\n" + lines(ROWS, end="\r\n"),
    "decimal commas": lines(ROWS, ";").replace(".", ","),
    "quotes": lines([f'"{cell}"' for cell in row] for row in ROWS),
    "milliseconds": lines([HEADER, *([40 * index, *row[1:]] for index, row in enumerate(BODY))]),
    "a total": TEXT + lines([["Total", *BODY[0][1:]]]) + "\n",
    "cut short": TEXT[:-150],
    "nobody": with_row([ROWS[ODD][0], *[""] * 61]),
    "R's missing value": with_cell("NA"),
    "a step back": with_cell(1.5, 0),
}
OTHER = {
    **{
        repr(cell): with_cell(cell)
        for cell in ("x", "1_0", "-", " 1.5 ", "1e999", "0x1", '"', '"1,5"', "+.5")
    },
    **{f"label {cell!r}": with_cell(cell, 61) for cell in ('"a\nb"', ' "a"', '"a"b', '"a', "a\rb", "a,b")},
    **{f"time {cell!r}": with_cell(cell, 0) for cell in ("", "inf", "0:28.0")},
    "an empty line": with_row([], ROWS[ODD]),
    "an empty row": with_row([""] * 62, ROWS[ODD]),
    "a comment": with_row(["# note"], ROWS[ODD]),
    "a repeated header": with_row(HEADER, ROWS[ODD]),
    "a short row": with_row(ROWS[ODD][:30]),
    "words where a block begins": lines([*ROWS[:513], ["a"] * 62, *ROWS[513:]]),
    "a cell beyond the header": lines([*row, "x" * (index == ODD)] for index, row in enumerate(ROWS)),
    "old Mac line ends": lines(ROWS, end="\r"),
}


def outcome(path, caplog):
    caplog.clear()
    frames = []
    try:
        frames += ((it.time, it.points.tobytes(), it.ids, it.labels) for it in read_frames(path))
    except StreamsigError as error:
        frames.append(str(error))
    return frames, caplog.messages


@pytest.mark.parametrize("name", [*PLAIN, *OTHER])
def test_both_readers_agree(name, tmp_path, monkeypatch, caplog):
    caplog.set_level(logging.INFO, "streamsig")
    path, starts, rows = save(tmp_path / "a.csv", (PLAIN | OTHER)[name]), [], Table.rows
    monkeypatch.setattr(
        Table, "rows", lambda table, **given: starts.append(table.start) or rows(table, **given)
    )
    monkeypatch.setattr(plain_table, "CHUNK_LINES", 256)
    fast = outcome(path, caplog)
    assert name in OTHER or starts[-1][1] > 1000
    monkeypatch.setattr(plain_table, "LEAST_BYTES", 1 << 40)
    assert fast == outcome(path, caplog)


@pytest.mark.parametrize(("jump", "gap"), [(0, 0), (0, 80), (5, 0), (5, 20), (5, 80)])
def test_one_person_without_an_id_is_tracked_as_frame_by_frame(jump, gap, tmp_path):
    points = POINTS[:200].copy()
    points[100:, :, 0] += jump
    points[100 - gap : 100] = np.nan
    path = save(tmp_path / "a.csv", lines(csv_rows(points=points)))
    np.testing.assert_array_equal(
        read_recording(path).points, Recording.from_frames(read_frames(path), "").points
    )
