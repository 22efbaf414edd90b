"""The first look at a stream's frames: their time, which joints to believe, and who is who."""

from typing import NamedTuple

import numpy as np

from streamsig.pose.clock import MAX_PAUSE, Clock, Tick
from streamsig.pose.frame import Frame
from streamsig.pose.layouts import Layout
from streamsig.pose.parts import HAND_TRAVEL
from streamsig.pose.tracker import REACH, Tracker, keeps_one_number
from streamsig.pose.trust import trusted


class Observation(NamedTuple):
    tick: Tick
    """What the clock makes of the frame's time."""
    points: np.ndarray
    """(rows, joints, dims) float64, NaN where a joint is not to be believed."""
    persons: list[int | None]
    """The person in each row. None for a row without a usable joint, and in a frame that is skipped."""
    is_new_skeleton: bool = False
    """Whether the layout or the number of axes differs from before. People are then numbered afresh."""


class Observer:
    """Takes the frames of one stream in order."""

    def __init__(self) -> None:
        self.clock, self._tracker = Clock(), Tracker()
        self.skeleton: tuple[Layout, int] | None = None
        """The layout and the number of axes of the latest frame that had people."""

    def observe(self, frame: Frame) -> Observation:
        tick = self.clock.tick(frame.time)
        if tick is Tick.SKIP or not len(frame.points):
            return Observation(tick, frame.points, [None] * len(frame.points))
        if is_new := (skeleton := (frame.layout, frame.points.shape[2])) != self.skeleton:
            self.skeleton = skeleton
            self._tracker = Tracker(_reach(frame.layout))
        points = trusted(frame.points, frame.confidence, frame.layout)
        return Observation(tick, points, self._tracker.update(frame.time, points, frame.ids), is_new)


def is_one_person(layout: Layout, times: np.ndarray, poses: np.ndarray, ids: set[int | str | None]) -> bool:
    """Whether an `Observer` would keep each of these frames of one trusted pose, and see only person 0.

    `ids` are those of the poses that have a usable joint. It spares a long recording the loop over frames.
    """
    steps = np.diff(times)
    is_steady = len(ids) < 2 and bool(((steps > 0) & (steps <= MAX_PAUSE)).all())
    return is_steady and (None not in ids or keeps_one_number(times, poses, _reach(layout)))


def _reach(layout: Layout) -> float:
    return REACH * HAND_TRAVEL if layout.is_only_hands else REACH
