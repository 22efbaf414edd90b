"""What a pose tracker makes of a motion: from any side and distance, and cut by the picture's edge."""

from typing import Literal

import numpy as np
from numpy.random import Generator
from scipy.signal import lfilter

from benchmarks.starter_data.motion import FPS, HEAD, HIPS, LAYOUT, LENGTHS, SPINE, places
from streamsig.training.anatomy import turned
from streamsig.training.rehearsal.variation import wander

View = Literal["whole", "upper", "close"]
DISTANCES = {"whole": (2, 4.5), "upper": (1, 2), "close": (0.7, 1.2)}
LOWER_EDGES = {"whole": (1.05, 2.6), "upper": (0.4, 1.0), "close": (0.12, 0.42)}
"""Metres below the shoulders."""


def _named(*endings: str) -> np.ndarray:
    return np.array([joint.endswith(endings) for joint in LAYOUT.joints])


SHOULDERS, ARM_ENDS, HANDS = _named("shoulder"), _named("elbow", "wrist", "hand"), _named("wrist", "hand")
LOWER_BODY, LEFT = _named("hip", "knee", "ankle"), np.array(["left" in joint for joint in LAYOUT.joints])


def filmed(motion: np.ndarray, view: View, yaw: float, rng: Generator) -> np.ndarray:
    """(frames, joints, 2), with NaN for what is not seen."""
    frames, is_near = len(motion), view != "whole"
    points = places(turned(motion, yaw + 0.12 * wander(rng, frames, 3 * FPS, 1)), _build(rng))
    neck = points[:, SHOULDERS].mean(axis=1, keepdims=True)
    points -= np.median(neck, axis=0) * (0, 1, 0) + lfilter([0.01], [1, -0.99], neck * (1, 0, 1), axis=0)
    points = turned(turned(points, rng.normal(0, 0.17), (1, 2)), rng.normal(0, 0.04), (0, 1))
    distance = rng.uniform(*DISTANCES[view])
    picture = points[..., :2] / (1 + points[..., 2:] / distance).clip(0.5, 2)
    is_world = (
        rng.random() < 0.5
    )  # metres, as a Kinect and our camera path give; else a picture's perspective
    seen = points[..., :2] if is_world else picture

    below = picture[:, SHOULDERS, 1].mean(axis=1, keepdims=True) - picture[..., 1]
    outside = below - rng.uniform(*LOWER_EDGES[view])
    seen = seen + _errors(frames, (outside / 0.1).clip(0, 1), is_near, rng)
    if rng.random() < 0.4:  # layouts without hands derive them
        hands, wrists, elbows = (_named(name) for name in ("hand", "wrist", "elbow"))
        seen[:, hands] = 1.3 * seen[:, wrists] - 0.3 * seen[:, elbows]
    keep = rng.uniform(0, 0.45)  # trackers smooth
    seen = lfilter([1 - keep], [1, -keep], seen - seen[0], axis=0) + seen[0]
    if rng.random() < 0.12:  # landmarks that stay centred on the hips
        seen -= seen[:, _named("hip")].mean(axis=1, keepdims=True)
    if not is_world and rng.random() < 0.25:  # shares of the picture's width and height
        seen[..., 0] *= rng.uniform(0.56, 0.85)
    seen[_lost(outside, yaw, view, rng)] = np.nan
    return seen


def _build(rng: Generator) -> np.ndarray:
    """Trackers disagree most on the hips, the trunk and the head."""
    lengths = LENGTHS.copy()
    lengths[[HIPS, SPINE, HEAD]] *= np.exp(rng.normal(0, (0.17, 0.1, 0.22)))
    lengths[5:11] *= np.tile(np.exp(rng.normal(0, (0.07, 0.07, 0.2))), 2)
    lengths[[0, 11, 12, 13, 14]] *= np.exp(rng.normal(0, 0.08))
    return lengths


def _errors(frames: int, guessed: np.ndarray, is_near: bool, rng: Generator) -> np.ndarray:
    """Jitter, drift and brief slips, in metres. They are largest for joints outside the picture."""
    shape, level = (len(LAYOUT), 2), 0.1 + rng.exponential(0.6)
    size = np.where(ARM_ENDS, 1, 0.5)[:, None] * (1 + 2.5 * guessed[..., None])
    errors = 0.012 * wander(rng, frames, 2 * FPS, *shape) + 0.007 * wander(rng, frames, 3, *shape)
    errors += 0.004 * rng.normal(size=errors.shape)
    slips = np.convolve(rng.random(frames) < 0.006, np.ones(2), "same")[:, None, None]
    errors += 0.05 * slips * wander(rng, frames, 4, *shape)
    errors *= size * level
    errors[:, _named("hand")] = 0.4 * errors[:, _named("hand")] + errors[:, _named("wrist")]
    errors[:, LOWER_BODY] += is_near * 0.04 * wander(rng, frames, 2 * FPS, 1, 2)
    return errors + 0.01 * level * wander(rng, frames, FPS / 2, 1, 2)


def _lost(outside: np.ndarray, yaw: float, view: View, rng: Generator) -> np.ndarray:
    """(frames, joints). A tracker guesses a joint for some way beyond the edge, an elbow furthest."""
    frames = len(outside)
    margin = (
        rng.uniform(0, 0.08) + _named("elbow") * rng.uniform(0, 0.3) + _named("hip") * rng.exponential(0.08)
    )
    lost = outside > margin + 0.03 * wander(rng, frames, FPS, len(LAYOUT))
    lost[:, _named("hand")] = lost[:, _named("wrist")]
    if rng.random() < 0.08:
        lost |= _named("hand")
    if view == "whole" and rng.random() < 0.1:
        lost |= _named("ankle") & (wander(rng, frames, FPS, 1) > rng.uniform(-1, 1))
    if abs(np.sin(yaw)) > 0.85 and rng.random() < 0.65:  # the far arm
        far = ARM_ENDS & ((np.sin(yaw) < 0) == LEFT)
        lost |= far & (wander(rng, frames, FPS, 1) > rng.uniform(-2, 1) - 1.5 * ~HANDS)
    return lost
