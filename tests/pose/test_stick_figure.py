import numpy as np
import pytest

from streamsig.pose.layouts import LAYOUTS, get_layout
from streamsig.pose.stick_figure import as_in_a_mirror, stick_figure


def drawn(layout):
    return {(layout.joints[s.start], layout.joints[s.end]): s for s in stick_figure(layout).lines}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_both_sides_are_drawn_alike(layout):
    sides = [line.side for line in stick_figure(layout).lines]
    assert sides.count("left") == sides.count("right")
    assert len(sides) >= 12


def test_fingers_replace_a_bodys_sketch_of_a_hand():
    body, both = drawn(LAYOUTS["mediapipe33"]), drawn(LAYOUTS["mediapipe73"])
    assert ("left_wrist", "left_index") in body.keys() - both.keys()
    assert sum(line.is_finger for line in both.values()) == 42
    assert both["left_shoulder", "right_shoulder"].side is None
    assert both["right_index_finger_mcp", "right_middle_finger_mcp"].side == "right"


def test_unknown_joints_are_dots_and_unseen_ones_are_left_out():
    layout = get_layout(["tail", "PawLeft"])
    assert {ends: line.side for ends, line in drawn(layout).items()} == {
        ("tail", "tail"): None,
        ("PawLeft", "PawLeft"): "left",
    }
    assert [line.start for line in stick_figure(layout).seen(np.array([[0, 0], [np.nan] * 2]))] == [0]


def test_only_a_body_is_turned_to_show_its_depth():
    points = np.array([[1.0, 2.0, -1.0]])
    assert as_in_a_mirror(points, LAYOUTS["hands42"]).tolist() == [[1, -2]]
    assert as_in_a_mirror(points, LAYOUTS["kinect20"])[0, 0] > 1
