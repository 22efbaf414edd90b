"""From MediaPipe's two kinds of landmarks to one pose in our axes."""

import numpy as np

from streamsig.pose.frame import Frame
from streamsig.pose.layouts import LAYOUTS

LAYOUT = LAYOUTS["mediapipe33"]
VALUES = 7
"""A landmark is x, y, z in the picture, in pixels; x, y, z in metres from the mid-hip; and its visibility."""
IMAGE, WORLD, VISIBILITY = slice(0, 3), slice(3, 6), 6
TO_OUR_AXES = np.array([-1.0, -1.0, 1.0])
DEPTH_TRUST = 0.6
"""Depth from one picture is a guess. Shrunk by this, it misleads models from depth sensors less."""


def to_frame(time: float, landmarks: np.ndarray, stream: str, image: np.ndarray | None = None) -> Frame:
    """A frame from (people, 33, `VALUES`)."""
    landmarks = landmarks.astype(float)
    points, confidence = (
        placed_world(landmarks) * TO_OUR_AXES * (1, 1, DEPTH_TRUST),
        landmarks[..., VISIBILITY],
    )
    return Frame(time, LAYOUT, points, confidence, stream=stream, image=image, pixels=landmarks[..., :2])


def placed_world(landmarks: np.ndarray) -> np.ndarray:
    """(people, 33, 3) in pixels: the world landmarks, scaled and moved to lie on the picture's.

    World landmarks have the truer shape, but stay centred on the hips; the picture adds whole-body motion.
    """
    weights = landmarks[..., VISIBILITY, None] + 1e-3
    weights /= weights.sum(axis=1, keepdims=True)
    seen, world = landmarks[..., :2], landmarks[..., WORLD]
    seen_centre = (weights * seen).sum(axis=1, keepdims=True)
    world_centre = (weights * world[..., :2]).sum(axis=1, keepdims=True)
    seen_spread = (weights * (seen - seen_centre) ** 2).sum(axis=(1, 2), keepdims=True)
    world_spread = (weights * (world[..., :2] - world_centre) ** 2).sum(axis=(1, 2), keepdims=True)
    scale = np.sqrt(seen_spread / world_spread)
    points = world * scale
    points[..., :2] += seen_centre - world_centre * scale
    return points
