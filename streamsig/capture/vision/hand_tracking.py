"""Following hands through pictures, each in a crop of its own.

MediaPipe finds a palm only if it is large in the picture, and looks for a second hand in every picture.
With a crop and a task for each hand, small hands are kept, and the search for more can run less often.
"""

import math
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from streamsig.capture.vision.landmarks import HAND, IMAGE, VALUES, WORLD, pixels_per_metre
from streamsig.capture.vision.libraries import opencv
from streamsig.capture.vision.task import LandmarkTask

MIN_PRESENCE = 0.4
"""For keeping a hand. MediaPipe's 0.5 loses blurred hands, and 0.3 takes forearms for hands."""
CROP_PIXELS = 448
CROP_METRES = 0.7
"""The side of the crop around a hand, which is about 0.18 m long."""
CROP_SLACK = 0.12
"""The share of its side by which a crop may be off its hand."""
MEMORY_SECONDS = 0.4
"""How long a lost hand is looked for where it was, but never for longer than it had been followed."""
MAX_RIGHTNESS = 8.0
SCALE_GAIN = 0.3
"""The weight of the newest picture in a hand's scale, which MediaPipe estimates with much noise."""
SAME_HAND_METRES = 0.035
"""Two sets of landmarks whose joints are on average closer than this are of one hand."""


class Square(NamedTuple):
    """A part of a picture, in pixels."""

    centre: np.ndarray
    side: float


@dataclass(eq=False)
class TrackedHand:
    found_at: float
    task: LandmarkTask | None = None
    landmarks: np.ndarray = field(default_factory=lambda: np.empty((len(HAND), VALUES)))
    """(21, `VALUES`) as last seen. Its metres are its pixels from the wrist, divided by `scale`."""
    crop: Square | None = None
    seen_at: float = -math.inf
    scale: float = 0.0
    """Pixels a metre, at the hand's distance."""
    rightness: float = 0.0
    """The sum over pictures of p(right hand) - p(left hand), kept within `MAX_RIGHTNESS`."""

    @property
    def pixels(self) -> np.ndarray:
        return self.landmarks[:, :2]

    def next_crop(self, is_tracking: bool) -> Square:
        """It changes no more than it must: the task keeps its own crop within it, which changes along."""
        middle, side = self.pixels.mean(axis=0), CROP_METRES * self.scale
        if is_tracking and self.crop:
            side = self.crop.side if 0.6 < side / self.crop.side < 1.6 else side
            middle = self.crop.centre.clip(middle - CROP_SLACK * side, middle + CROP_SLACK * side)
        self.crop = Square(middle, side)
        return self.crop


class HandTracker:
    """Call `follow` once for each picture, and then `search` wherever there may be a further hand."""

    def __init__(self, hand_model: Path, min_palm_confidence: float) -> None:
        self.hands: list[TrackedHand] = []
        """Those that are seen, or were lost a moment ago."""
        self._cv2 = opencv()
        self._new_task = partial(
            LandmarkTask,
            "hand",
            hand_model,
            min_hand_detection_confidence=min_palm_confidence,
            min_hand_presence_confidence=MIN_PRESENCE,
        )
        self._searcher = self._new_task(remembers=False, min_hand_presence_confidence=0.5)
        self._spare = [self._new_task(), self._new_task()]
        self._image, self._time = np.empty(0), 0.0

    @property
    def seen(self) -> list[TrackedHand]:
        """Those in the present picture."""
        return [hand for hand in self.hands if hand.seen_at == self._time]

    def follow(self, image: np.ndarray, time: float) -> None:
        """Look for each known hand where it was."""
        before, self._image, self._time = self._time, image, max(time, self._time + 1e-6)
        for hand in sorted(self.hands, key=lambda hand: -hand.seen_at):
            memory = min(MEMORY_SECONDS, hand.seen_at - hand.found_at)
            if self._time - hand.seen_at > memory and hand.seen_at != before:
                self.forget(hand)
                continue
            hand.task = hand.task or (self._spare.pop() if self._spare else self._new_task())
            crop = hand.next_crop(hand.task.is_tracking)
            # A task that loses its hand looks for a palm only when it is called again.
            if not (hand.task.is_tracking and self._look(hand.task, hand, crop)):
                self._look(hand.task, hand, crop, hide_others=True)

    def search(self, square: Square) -> TrackedHand | None:
        """A hand that is not yet seen, in a square of the picture. It may be one that was lost."""
        if not self._look(self._searcher, hand := TrackedHand(self._time), square, hide_others=True):
            return None
        self.hands.append(hand)
        return hand

    def forget(self, hand: TrackedHand) -> None:
        self.hands.remove(hand)
        if hand.task:
            hand.task.forget()
            self._spare.append(hand.task)

    def close(self) -> None:
        for task in [self._searcher, *self._spare, *(hand.task for hand in self.hands if hand.task)]:
            task.close()

    def _look(self, task: LandmarkTask, hand: TrackedHand, square: Square, hide_others: bool = False) -> bool:
        """Update `hand` from a square of the picture, if that shows a hand which is no other's."""
        corner, zoom, others = square.centre - square.side / 2, CROP_PIXELS / square.side, self.seen
        crop = self._cv2.warpAffine(self._image, zoom * np.c_[np.eye(2), -corner], (CROP_PIXELS, CROP_PIXELS))
        for other in others if hide_others else ():
            outline = self._cv2.convexHull(((other.pixels - corner) * zoom).astype(np.int32))
            self._cv2.fillConvexPoly(crop, outline, 0)
            self._cv2.polylines(crop, [outline], True, 0, math.ceil(0.025 * other.scale * zoom))
        result = task.detect(crop, self._time)
        if not result.hand_landmarks:
            return False
        joints = zip(result.hand_landmarks[0], result.hand_world_landmarks[0], strict=True)
        found = np.array([(seen.x, seen.y, seen.z, world.x, world.y, world.z, 1) for seen, world in joints])
        found[:, IMAGE] = found[:, IMAGE] * square.side + (*corner, 0)
        for other in others:
            if np.linalg.norm(found[:, :2] - other.pixels, axis=1).mean() < SAME_HAND_METRES * other.scale:
                return False
        scale, [[guess]] = pixels_per_metre(found[None]).item(), result.handedness
        hand.scale += (SCALE_GAIN if hand.scale else 1) * (scale - hand.scale)
        found[:, WORLD] = (found[:, IMAGE] - found[0, IMAGE]) / hand.scale
        vote = (2 * guess.score - 1) * (1 if guess.category_name == "Right" else -1)
        hand.rightness = min(max(hand.rightness + vote, -MAX_RIGHTNESS), MAX_RIGHTNESS)
        hand.landmarks, hand.seen_at = found, self._time
        return True
