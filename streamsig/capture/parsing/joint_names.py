"""From other tools' names for joints, or from none at all, to a layout."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import product
from pathlib import Path

from streamsig.capture.options import ReadOptions
from streamsig.capture.parsing.table import squash
from streamsig.errors import StreamsigError
from streamsig.pose.layouts import LAYOUTS, Layout, get_layout

KNOWN_JOINTS = {joint for layout in LAYOUTS.values() for joint in layout.joints}
OPENPOSE18 = get_layout([joint for joint in LAYOUTS["body25"].joints[:19] if joint != "pelvis"])


def _finger_spellings() -> Iterator[tuple[str, str]]:
    """Other trackers' names for the joints of `hand21`, and ours. OpenXR names a joint by its bone."""
    for joint in LAYOUTS["hand21"].joints[1:]:
        finger, place = joint.split("_")[0], joint.split("_")[-1]
        bones = {
            "cmc": "metacarpal",
            "mcp": "proximal",
            "pip": "intermediate",
            "dip": "distal",
            "ip": "distal",
        }
        places = (place, bones[place], "phalanx" + bones[place]) if place in bones else (place,)
        fingers = (finger, "little") if finger == "pinky" else (finger,)
        for parts in product(fingers, ("", "finger"), places):
            yield "".join(parts), joint


_SPELLINGS = {
    **{
        prefix + spelling: side + joint
        for spelling, joint in [*_finger_spellings(), ("wrist", "wrist")]
        for side, prefixes in [
            ("", [""]),
            ("left_", ["left", "lefthand", "l"]),
            ("right_", ["right", "righthand", "r"]),
        ]
        for prefix in prefixes
    },
    **{
        squash(spelling): joint
        for joint in KNOWN_JOINTS
        for side, _, part in [joint.partition("_")]
        if side in ("left", "right")
        for spelling in (part + side, side[0] + part, f"{part}{side[0]}")
    },
    **{squash(joint): joint for joint in KNOWN_JOINTS},
    **dict.fromkeys(["hipcenter", "spinebase", "midhip"], "pelvis"),
    **dict.fromkeys(["spinemid", "spinenavel"], "spine"),
    **dict.fromkeys(["shouldercenter", "spineshoulder"], "neck"),
    "spinechest": "chest",
}


def words(name: str) -> list[str]:
    """
    >>> words("leftWrist"), words("LWrist"), words("TAIL BASE.2")
    (['left', 'wrist'], ['l', 'wrist'], ['tail', 'base', '2'])
    """
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name).lower())


def is_known(name: str) -> bool:
    return squash(name) in _SPELLINGS


def our_names(names: Sequence[str], enough: int | None = None) -> list[str]:
    """Our spelling of a human skeleton's joints. Any other set of names stays as it is.

    It is human if most of its names are known, or `enough` of them.

    >>> our_names(["HipCenter", "WristLeft", "RKnee", "racket"]), our_names(["Head", "Tail"])
    (['pelvis', 'left_wrist', 'right_knee', 'racket'], ['Head', 'Tail'])
    >>> our_names(["index_tip", "ThumbProximal", "pinky-finger-phalanx-distal", "LeftHand_LittleTip"])
    ['index_finger_tip', 'thumb_mcp', 'pinky_dip', 'left_pinky_tip']
    """
    keys = [squash(name) for name in names]
    spellings = _SPELLINGS
    if "spineshoulder" in keys or "spinechest" in keys:  # later Kinects' neck is above the shoulders
        spellings = spellings | {"neck": "upper_neck"}
    ours = [spellings.get(key, name) for key, name in zip(keys, names, strict=True)]
    is_human = sum(key in spellings for key in keys) >= min(len(keys) // 2 + 1, enough or len(keys))
    return ours if is_human and len(set(ours)) == len(set(names)) else list(names)


@lru_cache(maxsize=64)
def feed_layout(names: tuple[str, ...]) -> Layout:
    """The layout of the joints that a feed names, in our spelling if it has fingers."""
    ours = get_layout(our_names(names))
    return ours if ours.hands else get_layout(names)


def named_layout(path: Path, names: Sequence[str]) -> Layout:
    try:
        return get_layout(our_names(names))
    except StreamsigError as error:
        raise StreamsigError(f"{path}: {error}") from None


def numbered_layout(count: int) -> Layout:
    """Also stands in for the values of a file until their meaning is known, so it may be of any length."""
    return Layout("custom", tuple(f"joint{index}" for index in range(count)))


def in_numbered_order(names: Sequence[str]) -> list[str] | None:
    """Names that only count another tool's points, in order. None for others, and for those that we give.

    >>> in_numbered_order(["L10", "L9"]), in_numbered_order(["joint0", "joint1"])
    (['L9', 'L10'], None)
    """
    matches = [match for name in names if (match := re.fullmatch(r"(\D*)([0-9]{1,4})", name))]
    stems = list(dict.fromkeys(match[1] for match in matches))
    if len(matches) < len(names) or stems == ["joint"] or len(stems) > 4:
        return None
    return [match[0] for match in sorted(matches, key=lambda match: (stems.index(match[1]), int(match[2])))]


def given_layout(path: Path, options: ReadOptions, count: int) -> Layout:
    """What `--layout` stands for in a file of `count` joints."""
    if options.layout == "numbered":
        return named_layout(path, numbered_layout(count).joints)
    names = [name.strip() for name in (options.layout or "").split(",")]
    return named_layout(path, names) if len(names) > 1 else get_layout(names[0])
