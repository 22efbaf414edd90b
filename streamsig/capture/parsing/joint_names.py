"""From other tools' names for joints, or from none at all, to a layout."""

import re
from collections.abc import Sequence
from pathlib import Path

from streamsig.capture.options import ReadOptions
from streamsig.capture.parsing.table import squash
from streamsig.capture.parsing.take import UnsettledError
from streamsig.errors import StreamsigError
from streamsig.pose.layouts import LAYOUTS, Layout, get_layout

KNOWN_JOINTS = {joint for layout in LAYOUTS.values() for joint in layout.joints}
OPENPOSE18 = get_layout([joint for joint in LAYOUTS["body25"].joints[:19] if joint != "pelvis"])
_SPELLINGS = {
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


def our_names(names: Sequence[str]) -> list[str]:
    """Our spelling of a human skeleton's joints. Any other set of names stays as it is.

    >>> our_names(["HipCenter", "WristLeft", "RKnee", "racket"]), our_names(["Head", "Tail"])
    (['pelvis', 'left_wrist', 'right_knee', 'racket'], ['Head', 'Tail'])
    """
    keys = [squash(name) for name in names]
    spellings = _SPELLINGS
    if "spineshoulder" in keys or "spinechest" in keys:  # later Kinects' neck is above the shoulders
        spellings = spellings | {"neck": "upper_neck"}
    ours = [spellings.get(key, name) for key, name in zip(keys, names, strict=True)]
    is_human = 2 * sum(key in spellings for key in keys) > len(keys)
    return ours if is_human and len(set(ours)) == len(set(names)) else list(names)


def named_layout(path: Path, names: Sequence[str]) -> Layout:
    try:
        return get_layout(our_names(names))
    except StreamsigError as error:
        raise StreamsigError(f"{path}: {error}") from None


def unnamed_layout(path: Path, count: int, options: ReadOptions, likely: Sequence[str] = ()) -> Layout:
    """The layout that `--layout` gives to `count` joints without names."""
    if options.layout == "numbered":
        return named_layout(path, [f"joint{index}" for index in range(count)])
    if options.layout is not None:
        names = [name.strip() for name in options.layout.split(",")]
        layout = named_layout(path, names) if len(names) > 1 else get_layout(names[0])
        if len(layout) == count:
            return layout
    fitting = likely or [name for name, layout in LAYOUTS.items() if len(layout) == count]
    choices = " or ".join(f"--layout {name}" for name in fitting or ["NAME,NAME,...", "numbered"])
    problem = (
        "does not name them" if options.layout is None else f"--layout {options.layout} has {len(layout)}"
    )
    also = "" if options.fps else " If the file has no times, give --fps too."
    raise UnsettledError(f"{path} has {count} joints, and {problem}. Give {choices}.{also}")
