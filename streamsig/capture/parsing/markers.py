"""From the markers of a motion capture, named `marker` or `subject:marker`, to people and their joints."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from streamsig.capture.parsing.joint_names import named_layout, our_names
from streamsig.capture.parsing.raw import Rows
from streamsig.capture.parsing.text import shown
from streamsig.errors import StreamsigError
from streamsig.pose.layouts import Layout

ENOUGH_JOINTS = 8
"""A marker set with this many names that we know is a person's, however many others it has."""


@dataclass(frozen=True)
class MarkerSet:
    layout: Layout
    people: list[int | str]
    markers: list[list[int]]
    """For each person, the file's marker for each joint."""

    def rows(self, times: np.ndarray, points: np.ndarray) -> Rows:
        """`points` is (frames, the file's markers, 3). A marker at zero was not seen."""
        poses = points[:, self.markers].reshape(-1, len(self.layout), 3)
        poses[~poses.any(axis=2)] = np.nan
        return Rows(self.layout, times.repeat(len(self.people)), poses, ids=self.people * len(times))


def marker_set(path: Path, names: Sequence[str]) -> MarkerSet:
    """Subjects with the same markers are people; others, such as props, join one skeleton.

    Markers without a name, or with Vicon's `*12` for one, are left out.
    """
    subjects: dict[str, dict[str, int]] = {}
    for index, name in enumerate(names):
        subject, _, marker = name.strip().rpartition(":")
        if not marker or marker.startswith("*"):
            continue
        if subjects.setdefault(subject, {}).setdefault(marker, index) != index:
            raise StreamsigError(f"{path} has two markers {shown(name.strip())}. Rename one.")
    if len(subjects) > 1 and len({frozenset(markers) for markers in subjects.values()}) == 1:
        joints = list(next(iter(subjects.values())))
        people: list[int | str] = list(subjects)
        places = [[markers[joint] for joint in joints] for markers in subjects.values()]
    else:
        joints = [marker for markers in subjects.values() for marker in markers]
        people, places = [0], [[index for markers in subjects.values() for index in markers.values()]]
        joints = joints if len(set(joints)) == len(joints) else [names[index].strip() for index in places[0]]
    return MarkerSet(named_layout(path, our_names(joints, ENOUGH_JOINTS)), people, places)
