import json

import numpy as np
import pytest

from streamsig.capture.network.pose_message import decode, encode, stream_of
from streamsig.capture.options import ReadOptions
from streamsig.errors import StreamsigError
from streamsig.pose.frame import Frame
from streamsig.pose.layouts import get_layout
from tests.peers import pose

GOOD = json.dumps(pose())
POINTS = pose()["people"][0]["points"]


def read(message, **options):
    return decode("cam0", json.dumps(message).encode(), ReadOptions(**options))


@pytest.mark.parametrize("dims", [2, 3])
@pytest.mark.parametrize("layout", ["coco17", ["snout", "left_paw", "right_paw"]])
def test_a_frame_survives_the_trip_exactly(layout, dims):
    layout, random = get_layout(layout), np.random.default_rng(0)
    points, confidence = random.normal(size=(2, len(layout), dims)), random.random((2, len(layout)))
    points[0, 0] = confidence[1, 1] = np.nan
    frame = Frame(1798725000.123456, layout, points, confidence, (np.int64(7), "anna"))
    assert json.loads(encode(frame))["people"][0]["points"][0] is None
    back = decode("cam0", encode(frame), ReadOptions())
    assert (back.time, back.layout, back.ids, back.stream) == (frame.time, layout, (7, "anna"), "cam0")
    np.testing.assert_array_equal(back.points, points)
    np.testing.assert_array_equal(back.confidence, confidence)


def test_unknown_fields_are_ignored_and_nobody_needs_no_layout():
    assert read(pose(battery={"level": [3]})).points.shape == (1, 20, 3)
    assert len(read({"v": 1, "time": 2, "people": []}).points) == 0
    assert len(read(pose(people=[{"points": [None] * 20}])).points) == 0


@pytest.mark.parametrize(
    ("given", "ids"), [([7.0, 1 << 63], (7, 1 << 63)), ([0, 0], None), ([1, None], None)]
)
def test_ids_count_only_if_they_tell_people_apart(given, ids):
    assert read(pose(people=[{"id": name, "points": POINTS} for name in given])).ids == ids


def test_a_message_may_name_its_own_axes_and_options_serve_the_others():
    plain = read(pose()).points
    np.testing.assert_array_equal(read(pose(), axes="image").points, plain * [-1, -1, 1])
    np.testing.assert_array_equal(read(pose(axes="x,y,-z"), axes="image").points, plain * [1, 1, -1])
    np.testing.assert_array_equal(read(pose(layout=None), layout="kinect20").points, plain)
    left, right = map(get_layout("kinect20").index, ("left_hand", "right_hand"))
    np.testing.assert_array_equal(read(pose(), mirror=True).points[0, left], plain[0, right] * [-1, 1, 1])


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (GOOD[:-5], "not JSON"),
        (b'{"layout": "\xff"}', "not JSON"),
        ("[]", "Expected `object`"),
        (GOOD.replace("2.0", "Infinity", 1), "not JSON"),
        (GOOD.replace("2.0", "1e999", 1), "out of range"),
        (GOOD.replace("2.0", "1e300", 1), r"points\[0\]\[1\]"),
        (GOOD.replace("2.0", "9" * 5000, 1), "out of range"),
        (GOOD.replace("{", '{"extra": ' + "[" * 100_000, 1), "not JSON"),
        (pose(v=2), "version 2"),
        (pose(time="now"), "time"),
        (pose(time=1.8e18), "time"),
        (pose(layout="kinekt20"), "Did you mean 'kinect20'"),
        (pose(layout=None), "neither a `layout` nor its `joints`"),
        (pose(layout="coco17"), "need 17 rows"),
        (pose(joints=["a"] * 20), "named twice"),
        (pose(joints=[str(n) for n in range(1025)]), "<= 1024"),
        (pose(axes="sideways"), "Cannot understand"),
        (pose(people=[{"points": POINTS}] * 101), "<= 100"),
        (pose(people=[{"points": POINTS, "confidence": [1]}]), "need 20 rows"),
        (pose(people=[{"points": [[1, 2], *POINTS[1:]]}]), "2D and in 3D"),
        (pose(people=[{"points": [[1, 2, 3, 4]] * 20}]), "<= 3"),
    ],
    ids=lambda value: value if len(str(value)) < 30 else "",
)
def test_a_bad_message_is_refused_with_its_reason(body, words):
    body = json.dumps(body) if isinstance(body, dict) else body
    with pytest.raises(StreamsigError, match=words):
        decode("cam0", body if isinstance(body, bytes) else body.encode(), ReadOptions())


@pytest.mark.parametrize(
    "topic",
    [b"pose/cam0", b"pose//", b"pose/a/b/", b"pose/\xff/", b"pose/\x1b[2J/", b"pose/" + b"a" * 101 + b"/"],
)
def test_a_bad_topic_is_refused(topic):
    assert stream_of("pose/挥手 1/".encode()) == "挥手 1"
    with pytest.raises(StreamsigError):
        stream_of(topic)
