"""Named skeletons. One joint name means one place on the body in all of them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np

from streamsig.errors import StreamsigError, suggestion

MAX_JOINTS = 1024


@dataclass(frozen=True)
class Layout:
    """Joint names in the order of an array's rows. A set that is not built in is called `custom`."""

    name: str
    joints: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.joints)

    def index(self, joint: str) -> int:
        return self.joints.index(joint)

    @cached_property
    def mirrored(self) -> tuple[int, ...]:
        """For each joint, the index of its twin on the other side, or its own."""
        places = {joint: index for index, joint in enumerate(self.joints)}
        return tuple(places.get(swap_sides(joint), index) for index, joint in enumerate(self.joints))

    @cached_property
    def is_sided(self) -> np.ndarray:
        """(joints,) bool: which joints have a twin on the other side."""
        return np.array(self.mirrored) != np.arange(len(self))

    @cached_property
    def hands(self) -> tuple[str, ...]:
        """The prefix of each hand that has fingers: `left_`, `right_`, or none in a layout of one hand."""
        return tuple(side for side in ("", "left_", "right_") if f"{side}index_finger_tip" in self.joints)

    @cached_property
    def is_only_hands(self) -> bool:
        return bool(self.hands) and not any(joint.endswith(("elbow", "shoulder")) for joint in self.joints)

    @cached_property
    def bones(self) -> tuple[tuple[int, int], ...]:
        """Index pairs that anatomy connects, skipping absent joints. Unknown names have none."""
        places = {joint: index for index, joint in enumerate(self.joints)}
        bones = []
        for joint, index in places.items():
            parent = _PARENTS.get(joint)
            while parent is not None and parent not in places:
                parent = _PARENTS.get(parent)
            if parent is not None:
                bones.append((places[parent], index))
        if "neck" not in places or "pelvis" not in places:
            bones += [(places[a], places[b]) for a, b in _TORSO_FRAME if a in places and b in places]
        return tuple(bones)


def swap_sides(name: str) -> str:
    """The name of the same joint or action on the other side.

    >>> swap_sides("left_wrist"), swap_sides("swipeRight"), swap_sides("upright")
    ('right_wrist', 'swipeLeft', 'upright')
    """
    return _SIDE.sub(lambda side: _OTHER_SIDE[side[0]], name)


_SIDE = re.compile(r"((?<![A-Za-z])(left|right)|Left|Right)(?![a-z])|(?<![A-Z])(LEFT|RIGHT)(?![A-Z])")
_OTHER_SIDE = {
    case(a): case(b)
    for a, b in [("left", "right"), ("right", "left")]
    for case in (str.lower, str.upper, str.title)
}


def _left(names: str) -> str:
    return " ".join(f"left_{name}" for name in names.split())


def _right(names: str) -> str:
    return " ".join(f"right_{name}" for name in names.split())


def _by_side(names: str) -> str:
    return f"{_left(names)} {_right(names)}"


def _in_pairs(names: str) -> str:
    return " ".join(_by_side(name) for name in names.split())


_FINGERS = ["thumb_cmc thumb_mcp thumb_ip thumb_tip"] + [
    " ".join(f"{finger}_{joint}" for joint in ("mcp", "pip", "dip", "tip"))
    for finger in ("index_finger", "middle_finger", "ring_finger", "pinky")
]
_KINECT_LIMBS = f"{_by_side('shoulder elbow wrist hand')} {_by_side('hip knee ankle foot')}"
_COCO = f"nose {_in_pairs('eye ear shoulder elbow wrist hip knee ankle')}"
_TOES = _by_side("big_toe small_toe heel")
_JOINTS = {
    "kinect20": f"pelvis spine neck head {_KINECT_LIMBS}",
    # The SDK's "spine shoulder" lies between the shoulders, so it is our neck.
    "kinect25": f"pelvis spine upper_neck head {_KINECT_LIMBS} neck {_by_side('hand_tip thumb')}",
    "azure32": "pelvis spine chest upper_neck "
    f"{_by_side('clavicle shoulder elbow wrist hand hand_tip thumb')} "
    f"{_by_side('hip knee ankle foot')} head nose {_by_side('eye ear')}",
    "mediapipe33": f"nose {_by_side('eye_inner eye eye_outer')} {_in_pairs('ear')} mouth_left mouth_right "
    + _in_pairs("shoulder elbow wrist pinky index thumb hip knee ankle heel foot_index"),
    "coco17": _COCO,
    "body25": f"nose neck {_right('shoulder elbow wrist')} {_left('shoulder elbow wrist')} pelvis "
    f"{_right('hip knee ankle')} {_left('hip knee ankle')} right_eye left_eye right_ear left_ear {_TOES}",
    "body25b": f"{_COCO} upper_neck head_top {_TOES}",
    "h36m17": f"pelvis {_right('hip knee ankle')} {_left('hip knee ankle')} spine neck nose head_top "
    + _by_side("shoulder elbow wrist"),
    "sbu15": f"head neck spine {_by_side('shoulder elbow hand')} {_by_side('hip knee foot')}",
    "jhmdb15": "neck spine head "
    + " ".join(
        f"right_{name} left_{name}" for name in ("shoulder", "hip", "elbow", "knee", "wrist", "ankle")
    ),
    "hand21": f"wrist {' '.join(_FINGERS)}",
}
_JOINTS["hands42"] = _by_side(_JOINTS["hand21"])
_JOINTS["mediapipe73"] = f"{_JOINTS['mediapipe33']} {_by_side(' '.join(_FINGERS))}"
LAYOUTS = {name: Layout(name, tuple(joints.split())) for name, joints in _JOINTS.items()}

_LIMB_CHAINS = [
    "neck *clavicle *shoulder *elbow *wrist *hand *hand_tip",
    "*wrist *thumb",
    "*wrist *index",
    "*wrist *pinky",
    "pelvis *hip *knee *ankle *foot *foot_index",
    "*ankle *heel",
    "*foot *big_toe",
    "*foot *small_toe",
    "nose *eye_inner *eye *eye_outer *ear",
    *("*" + f"wrist {finger}".replace(" ", " *") for finger in _FINGERS),
]
_CHAINS = [
    "pelvis spine chest neck upper_neck head nose",
    "head head_top",
    "mouth_left mouth_right",
    *(chain.replace("*", side) for chain in _LIMB_CHAINS for side in ("left_", "right_")),
    *(f"wrist {finger}" for finger in _FINGERS),
]
_PARENTS = {child: parent for chain in map(str.split, _CHAINS) for parent, child in pairwise(chain)}
# Without a backbone, the shoulders and hips hold the body together.
_TORSO_FRAME = [
    ("left_shoulder", "right_shoulder"),
    ("left_hip", "right_hip"),
    ("left_shoulder", "left_hip"),
    ("right_shoulder", "right_hip"),
]


def get_layout(layout: str | Layout | Sequence[str]) -> Layout:
    """A built-in layout by name, or the layout of these joint names in this order."""
    if isinstance(layout, Layout):
        return layout
    if not isinstance(layout, str):
        return _layout_of(tuple(layout))
    if layout.lower() not in LAYOUTS:
        raise StreamsigError(f"There is no layout {layout[:60]!r}. {suggestion(layout[:60], LAYOUTS)}")
    return LAYOUTS[layout.lower()]


def layout_in_usual_order(joints: Sequence[str]) -> Layout:
    """As `get_layout`, for files whose column order is free: a built-in set takes its own order."""
    given = get_layout(joints)
    return next((known for known in LAYOUTS.values() if set(known.joints) == set(joints)), given)


@lru_cache(maxsize=256)
def _layout_of(joints: tuple[str, ...]) -> Layout:
    if not 0 < len(joints) <= MAX_JOINTS:
        raise StreamsigError(f"A skeleton has 1 to {MAX_JOINTS} joints, not {len(joints)}.")
    if len(set(joints)) < len(joints):
        repeated = next(joint for joint in joints if joints.count(joint) > 1)
        raise StreamsigError(f"The joint {repeated!r} is named twice. Give each joint its own name.")
    return next((known for known in LAYOUTS.values() if known.joints == joints), Layout("custom", joints))
