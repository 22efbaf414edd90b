import numpy as np
import pytest

from streamsig.errors import StreamsigError
from streamsig.pose.layouts import LAYOUTS, get_layout, layout_in_usual_order, swap_sides
from streamsig.pose.mapping import JointMap, missing_joints
from streamsig.training.anatomy import CORE_JOINTS
from tests.figures import KINECT, STANDING

BODIES = [name for name, layout in LAYOUTS.items() if not layout.is_only_hands]


@pytest.mark.parametrize("name", LAYOUTS)
def test_bones_join_every_joint(name):
    layout = LAYOUTS[name]
    assert {joint for bone in layout.bones for joint in bone} == set(range(len(layout)))


@pytest.mark.parametrize("name", BODIES)
def test_every_body_serves_a_kinect_model(name):
    assert missing_joints(LAYOUTS[name], (*CORE_JOINTS, *KINECT.joints)) == []


def test_names_decide_the_layout():
    assert get_layout(list(KINECT.joints)) is KINECT
    assert get_layout(KINECT.joints[::-1]).name == "custom"
    assert layout_in_usual_order(KINECT.joints[::-1]) is KINECT


@pytest.mark.parametrize(
    ("given", "message"), [("kinekt20", "kinect20"), (["a", "a"], "twice"), ([], "1 to")]
)
def test_bad_layouts_are_explained(given, message):
    with pytest.raises(StreamsigError, match=message):
        get_layout(given)


@pytest.mark.parametrize("name", ["left_paw", "swipe-left", "turnLeft", "LEFT_JAB", "Left punch"])
def test_sides_swap_in_any_spelling(name):
    assert "right" in swap_sides(name).lower()
    assert swap_sides(swap_sides(name)) == name


def test_joints_are_derived_from_those_in_view():
    coco = LAYOUTS["coco17"]
    points = np.full((17, 3), np.nan)
    for joint in set(coco.joints) & set(KINECT.joints):
        points[coco.index(joint)] = STANDING[KINECT.index(joint)]
    points[coco.index("nose")] = (0, 0.7, 2.4)
    points[coco.index("left_knee")] = np.nan
    pelvis, neck, head, foot = JointMap(coco, ("pelvis", "neck", "head", "left_foot"))(points)
    np.testing.assert_allclose([pelvis, neck, head], [(0, -0.07, 2.5), (0, 0.42, 2.5), (0, 0.7, 2.4)])
    assert np.isnan(foot).all()
