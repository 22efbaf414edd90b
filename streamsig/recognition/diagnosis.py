"""Noticing input that is well formed and yet can never give an event."""

import logging
import math
from collections import Counter
from functools import lru_cache
from typing import Literal

import numpy as np

from streamsig.pose.body import Body
from streamsig.pose.clock import Tick
from streamsig.pose.frame import MAX_PEOPLE, Frame
from streamsig.pose.layouts import Layout
from streamsig.pose.mapping import joint_map, missing_joints
from streamsig.pose.observer import Observation

log = logging.getLogger("streamsig")
Fault = Literal["stalled", "sparse", "crowded", "upside_down", "z_up"]
ADVICE: dict[Fault, str] = {
    "stalled": "the time does not move forward, so frames are not used. Give each frame its own time, in "
    "seconds with fractions.",
    "sparse": "frames are too far apart to recognize anything. Is time in seconds?",
    "crowded": f"more than {MAX_PEOPLE} people are there at once, and the rest are left out. Split them into "
    "several streams.",
    "upside_down": "the body is upside down. If y points down, as in a picture, give --axes y-down, or "
    "negate both x and y.",
    "z_up": "the body lies along z. If the person is upright, give --axes, such as z-up, or swap the axes so "
    "that y points up.",
}
STALLED_FRAMES = 25
"""More than a late frame or a small step back causes at 30 frames a second."""
SPARSE_FRAMES = 10
SAMPLE_SECONDS = 0.2
SAMPLES = 10
"""A posture is believed once this many samples in a row show it."""
ALONG = 0.9
"""The cosine from which a trunk counts as pointing along an axis."""
FORESHORTENED = 0.2
"""With less than this share of a trunk's length along y, its direction in the picture means nothing."""


class Diagnosis:
    """Watches one stream, warns once of each fault, and counts the frames that have it.

    People do lie down and stand on their hands, so the axes are doubted only until somebody has stood
    upright, and only if the model's own rest pose does.
    """

    def __init__(self, body: Body | None = None) -> None:
        """`body` is the model's. Without one, people may be any way up."""
        self._rests_upright = body is not None and _rests_upright(body)
        self.faults: Counter[Fault] = Counter()
        self._skips = self._breaks = self._samples = 0
        self._full_at = math.nan
        self._next_sample = -math.inf
        self._posture: Fault | Literal["upright"] | None = None

    def check(self, stream: str, frame: Frame, observation: Observation) -> None:
        """Take each frame, with what the observer made of it."""
        self._check_time(stream, frame, observation.tick)
        if self._rests_upright and observation.persons and observation.tick is not Tick.SKIP:
            self._check_axes(stream, frame, observation.points)

    def _check_time(self, stream: str, frame: Frame, tick: Tick) -> None:
        if tick is Tick.BREAK:  # the sender may have restarted with other axes
            self._next_sample, self._samples = -math.inf, 0
        if tick is Tick.NEXT:
            self._skips = self._breaks = 0
        elif not len(frame.points):
            return
        elif frame.time == self._full_at:  # a reader puts those beyond the limit in a further frame
            self._report(stream, "crowded")
        elif tick is Tick.BREAK:
            self._skips, self._breaks = 0, self._breaks + 1
            if self._breaks >= SPARSE_FRAMES:
                self._report(stream, "sparse")
        else:
            self._skips += 1
            if self._skips >= STALLED_FRAMES:
                self._report(stream, "stalled")
        if len(frame.points) == MAX_PEOPLE:
            self._full_at = frame.time

    def _check_axes(self, stream: str, frame: Frame, points: np.ndarray) -> None:
        if frame.time >= self._next_sample:
            posture = _posture(frame.layout, points)
            self._samples = self._samples + 1 if posture == self._posture else 1
            self._posture = posture
            settled = posture == "upright" and self._samples >= SAMPLES
            self._next_sample = math.inf if settled else frame.time + SAMPLE_SECONDS
        if self._posture in ADVICE and self._samples >= SAMPLES:
            self._report(stream, self._posture)

    def _report(self, stream: str, fault: Fault) -> None:
        if not self.faults[fault]:
            log.warning("%s: %s", stream, ADVICE[fault])
        self.faults[fault] += 1


@lru_cache(maxsize=64)
def _rests_upright(body: Body) -> bool:
    return _posture(body.layout, body.rest.reshape(body.people, -1, body.dims)) == "upright"


def _posture(layout: Layout, points: np.ndarray) -> Fault | Literal["upright"] | None:
    """Where the trunks of (people, joints, dims) point on average; None if aslant or out of view."""
    spine = tuple(joint for joint in ("pelvis", "neck", "head") if not missing_joints(layout, [joint]))
    if len(spine) < 2:
        return None
    up = np.nansum(np.diff(joint_map(layout, spine)(points), axis=1), axis=(0, 1))
    length = np.linalg.norm(up)
    if len(up) == 3 and up[2] > ALONG * length:
        return "z_up"
    # Depth guessed from a picture tilts people far towards the camera, so x and y alone decide.
    if abs(up[1]) > max(abs(up[0]), FORESHORTENED * length):
        return "upright" if up[1] > 0 else "upside_down"
    return None
