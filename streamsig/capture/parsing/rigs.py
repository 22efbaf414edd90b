"""Finding our joints among the bones of an animation rig.

Rigs disagree on most names: "LeftShoulder" is the collarbone in one and the shoulder in the next. They agree
on hands and feet, so the limbs are found by walking up from those.
"""

import re
from collections.abc import Iterator, Sequence

from streamsig.capture.parsing.joint_names import KNOWN_JOINTS, words

END = "end site"
"""The name of the tip of a bone that has no children."""
_SIDES = {"l": "left", "left": "left", "r": "right", "right": "right"}
_PREFIX = re.compile(r"^.*[:|]|^(mixamorig\d*|bip\d*)[ _]?", re.IGNORECASE)
_BETWEEN_JOINTS = re.compile(r"roll|twist|dummy|(arm|leg)_?02$|_001$")
_LIMBS = {"wrist|hand": ("wrist", "elbow", "shoulder", "clavicle"), "ankle|foot": ("ankle", "knee", "hip")}


def name_joints(bones: Sequence[str], parents: Sequence[int]) -> dict[int, str]:
    """A name for each bone that is worth keeping. Parents come before their children; a root's is -1."""
    names = [_plain(bone) for bone in bones]
    ours = _human_joints(names, parents)
    is_human = len(ours) >= 6
    chosen: dict[int, str] = {}
    taken = set(ours.values()) if is_human else set()
    for index, name in enumerate(names):
        if is_human and index in ours:
            chosen[index] = ours[index]
        elif bones[index] != END or not is_human:
            name = f"{chosen.get(parents[index])}_end" if bones[index] == END else name
            if is_human and name in KNOWN_JOINTS and not re.search("spine|chest|eye", name):
                name += "_bone"  # the rig means another place by it than we do
            chosen[index] = f"{name}_{index}" if name in taken else name
            taken.add(chosen[index])
    return chosen


def _plain(bone: str) -> str:
    """
    >>> _plain("mixamorig:LeftUpLeg"), _plain("hand.R"), _plain("lShldr")
    ('left_up_leg', 'right_hand', 'left_shldr')
    """
    bone = re.sub(r"^([lr])(hand|wrist|foot|ankle)$", r"\1 \2", _PREFIX.sub("", bone), flags=re.IGNORECASE)
    parts = words(re.sub(r"^(left|right)", r"\1 ", bone, flags=re.IGNORECASE))
    sides = [_SIDES[part] for part in parts if part in _SIDES]
    return "_".join(sides[:1] + [part for part in parts if part not in _SIDES]) or "bone"


def _human_joints(names: list[str], parents: Sequence[int]) -> dict[int, str]:
    def first(pattern: str) -> int | None:
        return next((index for index, name in enumerate(names) if re.fullmatch(pattern, name)), None)

    def upwards(index: int) -> Iterator[int]:
        while index >= 0:
            if not _BETWEEN_JOINTS.search(names[index]):
                yield index
            index = parents[index]

    def tip(index: int) -> int | None:
        children = [child for child, parent in enumerate(parents) if parent == index]
        return children[0] if len(children) == 1 else None

    ours: dict[int, str] = {}
    for ends, joints in _LIMBS.items():
        left, right = (first(rf"{side}_(\w+_)?({ends})") for side in ("left", "right"))
        if left is None or right is None:
            continue
        shared = set(upwards(left)) & set(upwards(right))
        for side, end in (("left", left), ("right", right)):
            limb = [index for index in upwards(end) if index not in shared]
            if len(limb) >= 3:
                ours |= {index: f"{side}_{joint}" for index, joint in zip(limb, joints, strict=False)}
                if (beyond := tip(end)) is not None:
                    ours[beyond] = f"{side}_{'hand' if joints[0] == 'wrist' else 'foot'}"
        if joints[0] == "ankle" and shared:
            ours[max(shared)] = "pelvis"
    for pattern, joint in ((r"(\w+_)?neck(_?\d+)?", "upper_neck"), (r"(\w+_)?head", "head")):
        if (index := first(pattern)) is not None:
            ours.setdefault(index, joint)
    return ours
