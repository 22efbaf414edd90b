"""What a model knows about the skeleton that it watches."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import msgspec
import numpy as np

from streamsig.arrays import require, require_array, require_indices
from streamsig.errors import StreamsigError
from streamsig.pose.acting import part_alone
from streamsig.pose.layouts import LAYOUTS, Layout, get_layout
from streamsig.pose.mapping import missing_joints
from streamsig.pose.parts import HAND_TRAVEL, SIDES, Part, PartName
from streamsig.pose.recording import Recording


class Body(msgspec.Struct, frozen=True, dict=True, eq=False):
    """One person, two taken as one, or a part of one. Indices count the first person's joints first.

    Lengths are in body radii: the root mean square distance of a person's joints from their centre,
    about half a metre for a standing adult, and 5 cm for a hand.
    """

    trained_layout: str
    joints: tuple[str, ...]
    dims: int
    people: int
    rate: float
    """Steps a second."""
    rest: np.ndarray
    """(people * joints, dims): the typical pose, which stands in for joints out of view."""
    bones: np.ndarray
    """(bones, 2): pairs of joints that keep their distance."""
    lengths: np.ndarray
    """(bones,): that distance. A person's size is how much longer their bones are."""
    anchors: np.ndarray
    """The joints whose mean is the origin."""
    across: np.ndarray
    """(pairs, 2): joints that point from left to right. With none, the body is not turned to face front."""
    part: Part = "body"
    """The joints of a `hand` are named without a side, and stand for those of either."""

    def __post_init__(self) -> None:
        require(self.dims in (2, 3) and self.people in (1, 2) and 1 <= self.rate <= 240, "body")
        require_array(self.rest, "rest", self.people * len(self.layout), self.dims)
        require_indices(self.bones, "bones", self.points, None, 2)
        require_array(self.lengths, "lengths", len(self.bones))
        require_indices(self.anchors, "anchors", self.points, None)
        require_indices(self.across, "across", self.points, None, 2)
        require(len(self.anchors) > 0 and bool((self.lengths > 0).all()), "body")

    @property
    def points(self) -> int:
        return self.people * len(self.joints)

    @property
    def is_hands(self) -> bool:
        """One hand or both. Their path is part of their gesture, whereas a body acts wherever it goes."""
        return self.part != "body"

    @property
    def needs_fingers(self) -> bool:
        """Also true of a body that was told to use joints which only `--track body+hands` finds."""
        lacking = missing_joints(LAYOUTS["mediapipe33"], self.joints)
        return self.is_hands or lacking != missing_joints(LAYOUTS["mediapipe73"], self.joints)

    @property
    def travel_unit(self) -> float:
        """The body radii that count as one in the origin's velocity."""
        return HAND_TRAVEL if self.is_hands else 1.0

    @cached_property
    def layout(self) -> Layout:
        return get_layout(self.joints)

    @cached_property
    def neighbours(self) -> np.ndarray:
        """(points, points): for each joint, all joints, the nearest along the bones first."""
        distance = np.full((self.points, self.points), np.inf, np.float32)
        first, second = self.bones.T
        distance[first, second] = distance[second, first] = self.lengths
        for via in range(self.points):
            np.minimum(distance, distance[:, via, None] + distance[via], out=distance)
        return np.argsort(distance, axis=1, kind="stable")

    def places(self, poses: np.ndarray) -> np.ndarray:
        """(steps, points + 1, dims) -> (steps, points, dims): the joints, for hands along their path."""
        return poses[:, :-1] + self.path(poses)[:, None] if self.is_hands else poses[:, :-1]

    def path(self, poses: np.ndarray) -> np.ndarray:
        """(steps, dims): where the origin of hands is, from the first step. That of a body counts as 0."""
        return (poses[:, -1].cumsum(axis=0) - poses[0, -1]) * (self.is_hands / self.rate)

    def orders(self, poses: np.ndarray) -> list[np.ndarray]:
        """Poses, (..., points + 1, dims), and for a pair turned to face front also as seen from behind.

        Which of the two is on the left depends only on where the sensor stands.
        """
        if self.people == 1 or not len(self.across) or self.dims == 2:
            return [poses]
        half = len(self.joints)
        return [
            poses,
            poses[..., [*range(half, 2 * half), *range(half), -1], :] * np.array([-1, 1, -1], poses.dtype),
        ]

    def joints_in(self, layout: Layout) -> dict[PartName | None, tuple[str, ...]]:
        """What an input calls these joints, for each part of a person that they stand for."""
        if self.part != "hand":
            return {"hands" if self.part == "hands" else None: self.joints}
        sided: dict[PartName | None, tuple[str, ...]] = {
            name: tuple(side + joint for joint in self.joints)
            for name, side in SIDES.items()
            if side in layout.hands
        }
        return sided or {None: self.joints}

    @property
    def point_names(self) -> list[str]:
        """The joints' names; for two people, each behind `A:` or `B:`."""
        return [person + joint for person in ([""], ["A:", "B:"])[self.people - 1] for joint in self.joints]

    def objection(self, layout: Layout, dims: int) -> str | None:
        """Why poses of this kind cannot serve, if they cannot."""
        if self.is_hands and not layout.hands:
            return (
                f"The model recognizes hand gestures, and the input's layout, {layout.name}, has no fingers. "
                "For a camera or a video, give --track hands."
            )
        wanted = [joint for joints in self.joints_in(layout).values() for joint in joints]
        if missing := missing_joints(layout, wanted):
            hint = " The starter model for hands runs with --track hands." if layout.is_only_hands else ""
            return (
                f"The model was trained on the layout {self.trained_layout}, and the input's layout, "
                f"{layout.name}, lacks {', '.join(missing)}. Train a model on recordings of this layout."
                + hint
            )
        if dims < self.dims:
            return (
                f"The model was trained on {self.trained_layout} in 3D, and the input, {layout.name}, lacks "
                "the z axis. Train on 2D recordings, or with `dims = 2` under [body] in a config."
            )
        return None

    def adapt(self, recording: Recording) -> Recording:
        """The recording's most active people, on this body's joints and axes."""
        if objection := self.objection(recording.layout, recording.dims):
            raise StreamsigError(f"{recording.name}: {objection}")
        return most_active(part_alone(recording, self.part), self.layout, self.dims, self.people)


def most_active(recording: Recording, layout: Layout, dims: int, people: int) -> Recording:
    """So many of the most active people, on these joints and axes, from left to right as they start.

    One who is not there has an empty column.
    """
    chosen: Sequence[int] = recording.movers()[:people]
    result = recording.select(people=chosen).with_joints(layout, dims)
    if len(chosen) > 1:
        places = [np.nan_to_num(_first_place(result.points[:, column]), nan=np.inf) for column in (0, 1)]
        return result.select(people=np.argsort(places).tolist())
    if people > 1:
        result = result.select(people=[0, 0])
        points = result.points.copy()
        points[:, 1] = np.nan
        return replace(result, points=points)
    return result


def _first_place(points: np.ndarray) -> float:
    """The x at which a person, (frames, joints, dims), is first seen."""
    seen = np.flatnonzero(~np.isnan(points[..., 0]).all(axis=1))
    return float(np.nanmean(points[seen[0], :, 0])) if len(seen) else np.nan
