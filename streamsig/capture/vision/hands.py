"""Finding hands in pictures, and telling whose and which each one is."""

import math
from pathlib import Path

import numpy as np

from streamsig.capture.vision.hand_tracking import (
    CROP_METRES,
    MAX_RIGHTNESS,
    HandTracker,
    Square,
    TrackedHand,
)
from streamsig.capture.vision.landmarks import BODY, HAND, VALUES, VISIBILITY, WRISTS, pixels_per_metre

SEARCH_SECONDS = 0.09
"""The pause after a search that found no further hand. A search costs more than following a hand."""
MAX_METRES_FROM_WRIST = 0.25
SIDE_METRES = 0.05
"""A hand that surely looks like a left one counts as this much nearer to a left wrist."""
_PALMS = [[BODY.index(f"{side}_{joint}") for joint in ("index", "pinky")] for side in ("left", "right")]


class HandFinder:
    """Finds the two hands of one person, with no need to see more of them."""

    def __init__(self, hand_model: Path) -> None:
        self._tracker, self._next_search = HandTracker(hand_model, min_palm_confidence=0.5), -math.inf
        self._pair: list[TrackedHand | None] = [None, None]
        """Left and right."""

    def detect(self, image: np.ndarray, time: float) -> np.ndarray:
        """The landmarks, (0 or 1, 42, `VALUES`), in a BGR picture. A hand that is not seen is NaN."""
        tracker, size = self._tracker, np.array(image.shape[1::-1])
        tracker.follow(image, time)
        self._pair = [hand if hand in tracker.hands else None for hand in self._pair]
        is_any_lost = len(tracker.seen) < max(len(tracker.hands), 1)
        if len(tracker.seen) < 2 and (is_any_lost or time >= self._next_search):
            if hand := tracker.search(Square(size / 2, size.max())):
                self._admit(hand)
            else:
                self._next_search = time + SEARCH_SECONDS
        left, right = (hand.rightness if hand and hand in tracker.seen else 0.0 for hand in self._pair)
        if left - right > max(abs(left), abs(right)) / 2:  # the margin keeps two of one side from swapping
            self._pair.reverse()
        landmarks = _landmarks_of(self._pair, tracker.seen).reshape(1, -1, VALUES)
        return landmarks[: int(bool(tracker.seen))]

    def close(self) -> None:
        self._tracker.close()

    def _admit(self, new: TrackedHand) -> None:
        """A new hand takes a lost one's place if it is near it, looks like its side, or none is free."""
        lost = [hand for hand in self._pair if hand and hand not in self._tracker.seen]
        old = max(lost, key=lambda hand: hand.rightness * new.rightness, default=None)
        if old and (all(self._pair) or old.rightness * new.rightness > 0 or _is_near(old, new)):
            new.rightness, new.found_at = new.rightness + old.rightness, old.found_at
            self._tracker.forget(old)
        else:
            old = None
        self._pair[self._pair.index(old)] = new


class FingerFinder:
    """Finds the hands of bodies. It looks around their wrists, so that distant people have hands too."""

    def __init__(self, hand_model: Path) -> None:
        # A fainter palm is believed than with no body, because a wrist must be beside it.
        self._tracker, self._next_search = HandTracker(hand_model, min_palm_confidence=0.3), -math.inf

    def detect(self, image: np.ndarray, time: float, bodies: np.ndarray) -> np.ndarray:
        """From (people, 33, `VALUES`) to (people, 73, `VALUES`). Fingers that are not seen are NaN."""
        tracker, scales = self._tracker, np.repeat(pixels_per_metre(bodies), 2)
        wrists = bodies[:, WRISTS, :2].reshape(-1, 2)
        tracker.follow(image, time)
        hands = self._owned(wrists, scales)
        if time >= self._next_search:
            self._next_search = time + SEARCH_SECONDS
            palms = bodies[:, _PALMS, :2].mean(axis=2).reshape(-1, 2)
            is_in_view = ((palms > 0) & (palms < image.shape[1::-1])).all(axis=1)
            for hand, palm, scale, in_view in zip(hands, palms, scales, is_in_view, strict=True):
                if in_view and hand is None:
                    tracker.search(Square(palm, CROP_METRES * scale))
            hands = self._owned(wrists, scales)
        fingers = _landmarks_of(hands, tracker.seen)[:, 1:]
        return np.concatenate([bodies, fingers.reshape(len(bodies), 2 * (len(HAND) - 1), VALUES)], axis=1)

    def close(self) -> None:
        self._tracker.close()

    def _owned(self, wrists: np.ndarray, scales: np.ndarray) -> list[TrackedHand | None]:
        """The hand of each of (left, right, left, ...) wrists. A hand of nobody's is no longer followed."""
        from scipy.optimize import linear_sum_assignment

        hands = list(self._tracker.hands)
        owned: list[TrackedHand | None] = [None] * len(wrists)
        ends = np.array([hand.pixels[0] for hand in hands]).reshape(-1, 1, 2)
        metres = (np.linalg.norm(ends - wrists, axis=2) / scales).clip(max=MAX_METRES_FROM_WRIST)
        fit = np.outer([hand.rightness / MAX_RIGHTNESS for hand in hands], np.resize([-1, 1], len(wrists)))
        cost = np.where(metres < MAX_METRES_FROM_WRIST, metres - SIDE_METRES * fit, 1)
        for hand, wrist in zip(*linear_sum_assignment(cost), strict=True):
            if metres[hand, wrist] < MAX_METRES_FROM_WRIST:
                owned[wrist] = hands[hand]
        for stray in set(hands).difference(owned):
            self._tracker.forget(stray)
        return owned


def _is_near(old: TrackedHand, new: TrackedHand) -> bool:
    return bool(np.linalg.norm(old.pixels[0] - new.pixels[0]) < CROP_METRES / 2 * old.scale)


def _landmarks_of(hands: list[TrackedHand | None], seen: list[TrackedHand]) -> np.ndarray:
    """(hands, 21, `VALUES`)."""
    landmarks = np.full((len(hands), len(HAND), VALUES), np.nan, np.float32)
    landmarks[..., VISIBILITY] = 0
    for row, hand in zip(landmarks, hands, strict=True):
        if hand and hand in seen:
            row[:] = hand.landmarks
    return landmarks
