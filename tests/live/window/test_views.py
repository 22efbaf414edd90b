from dataclasses import replace

import numpy as np
import pytest

from streamsig.capture.performer import take
from streamsig.errors import StreamsigError
from streamsig.live.scene import Panel
from streamsig.live.sinks.video import VideoSink
from streamsig.live.window.canvas import PALETTE, TEXT
from streamsig.live.window.dashboard import PEOPLE, SCORES, TIMELINE
from streamsig.live.window.views import Window
from streamsig.pose.frame import Frame
from streamsig.pose.layouts import LAYOUTS, get_layout
from streamsig.recognition.messages import Event, PersonState, State
from tests.videos import cv2

LABELS = ["wave", "<b>x</b>", "挥手"]
WAVING = list(take("wave").frames())[30]


def panel(frame=WAVING, label="wave", score=0.9, events=(), stream="cam0", **tallies):
    persons = list(range(len(frame.points)))
    people = [
        PersonState(person=person, label=label, id=0, scores={label: score}, **tallies) for person in persons
    ]
    return Panel(stream, frame, persons, State(stream=stream, time=frame.time, people=people), events, LABELS)


def picture(*panels):
    return Window(None).picture(panels)


def where(image, box, colour):
    """The rows and columns, within the box, that have this colour."""
    return np.nonzero(np.all(image[box.top : box.bottom, box.left : box.right] == colour, axis=2))


def test_a_raised_right_hand_is_on_the_right_as_in_a_mirror():
    rows, columns = where(picture(panel(label="none")), PEOPLE, TEXT)
    assert columns[rows.argmin()] > np.median(columns)


def test_the_picture_is_mirrored_and_the_skeleton_with_it():
    image = np.zeros((480, 640, 3), np.uint8)
    image[:, :200] = (1, 2, 3)
    pixels = 40 + 100 * np.random.default_rng(0).random((1, 20, 2)) + (0, 200)
    shown = picture(panel(replace(WAVING, image=image, pixels=pixels)))
    assert where(shown, PEOPLE, (1, 2, 3))[1].min() > PEOPLE.width / 2
    assert where(shown, PEOPLE, PALETTE[0])[1].min() > PEOPLE.width / 2


def test_a_score_bar_is_as_long_as_its_score():
    def length(score):
        rows, columns = where(picture(panel(score=score)), SCORES, PALETTE[0])
        return np.ptp(columns[rows > 100])

    assert length(0.4) / length(0.8) == pytest.approx(0.5, abs=0.02)


def test_the_progress_bar_is_as_long_as_the_progress_and_the_count_is_shown():
    def ink(progress, count):
        shown = picture(panel(progress={"wave": progress}, counts={"wave": count}))
        rows, columns = where(shown, SCORES, TEXT)
        return np.ptp(columns[(rows > 80) & (rows < 94)]), (rows < 75).sum()

    assert ink(0.4, 0)[0] / ink(0.8, 0)[0] == pytest.approx(0.5, abs=0.02)
    assert 0 == ink(0.4, 0)[1] < ink(0.4, 1)[1] < ink(0.4, 88)[1]


def test_an_event_lies_on_the_timeline_in_its_labels_colour():
    event = Event(
        type="end", id=0, stream="cam0", person=0, time=90, label="挥手", confidence=1, start=85, end=90
    )
    columns = where(picture(panel(replace(WAVING, time=100), events=(event,))), TIMELINE, PALETTE[2])[1]
    assert (columns.min(), columns.max()) == pytest.approx((130 + 1098 / 2, 130 + 1098 * 2 / 3), abs=3)


@pytest.mark.parametrize("layout", [*LAYOUTS, ("snout", "tail")])
def test_every_skeleton_is_drawn_in_2d_and_with_gaps(layout):
    layout = get_layout(layout)
    points = 1e3 * np.random.default_rng(0).normal(size=(2, len(layout), 2))
    points[0, 0] = points[1] = np.nan
    assert len(where(picture(panel(Frame(0, layout, points))), PEOPLE, PALETTE[0])[0])


def test_nobody_a_crowd_and_many_streams_are_all_shown():
    nobody = panel(replace(WAVING, points=WAVING.points[:0]))
    crowd = panel(replace(WAVING, points=WAVING.points + np.arange(12)[:, None, None] * (1, 0, 0)))
    streams = [panel(stream=f"cam{number}") for number in range(6)]
    shown = [picture(), picture(nobody), picture(crowd), picture(*streams)]
    assert {image.shape for image in shown} == {(720, 1280, 3)}
    assert len({image.tobytes() for image in shown}) == 4


@pytest.mark.parametrize("suffix", [".mp4", ".avi"])
def test_a_video_keeps_the_pace_of_the_source_through_jumps_of_its_clock(
    tmp_path, suffix, caplog, monkeypatch
):
    monkeypatch.setattr("streamsig.live.sinks.video.MAX_STILL_SECONDS", 0.2)
    saver = VideoSink(path := tmp_path / f"out{suffix}")
    for time in (5.0, 5.1, 5.11, 5.2, 1e9, 0.0):
        saver.write(panel(replace(WAVING, time=time)))
    saver.close()
    assert cv2.VideoCapture(str(path)).get(cv2.CAP_PROP_FRAME_COUNT) == 13
    assert "incomplete" not in caplog.text


@pytest.mark.parametrize(
    ("name", "message"), [("out.gif", "End its name"), ("absent/out.mp4", "folder exist")]
)
def test_a_video_that_cannot_be_written_is_refused_at_once(tmp_path, name, message):
    with pytest.raises(StreamsigError, match=message):
        VideoSink(tmp_path / name)


def test_each_hand_has_its_own_label_colour_and_lane():
    frame, hands = list(take("zoom", track="hands").frames())[15], {"left_hand": "wave", "right_hand": "挥手"}
    people = [PersonState(person=0, part=part, label=it, id=0, scores={it: 1}) for part, it in hands.items()]
    events = tuple(
        Event(
            type="start", id=0, stream="cam0", person=0, part=part, time=0, label=it, confidence=1, start=-9
        )
        for part, it in hands.items()
    )
    shown = picture(Panel("cam0", frame, [0], State(stream="cam0", time=0, people=people), events, LABELS))
    assert np.median(where(shown, PEOPLE, PALETTE[0])[1]) < np.median(where(shown, PEOPLE, PALETTE[2])[1])
    for box in (SCORES, TIMELINE):
        assert where(shown, box, PALETTE[0])[0].max() < where(shown, box, PALETTE[2])[0].min()
