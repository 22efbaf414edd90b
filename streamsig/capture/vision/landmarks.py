"""From MediaPipe's two kinds of landmarks to one pose in our axes."""

import numpy as np

from streamsig.pose.frame import Frame, Track
from streamsig.pose.layouts import LAYOUTS, Layout

BODY, HAND = LAYOUTS["mediapipe33"], LAYOUTS["hand21"]
TRACKED_LAYOUTS: dict[Track, Layout] = {
    "body": BODY,
    "hands": LAYOUTS["hands42"],
    "body+hands": LAYOUTS["mediapipe73"],
}
WRISTS = [BODY.index("left_wrist"), BODY.index("right_wrist")]
VALUES = 7
"""A landmark is x, y, z in the picture, in pixels; x, y, z in metres; and its visibility.

Depth and metres count from the mid-hip on a body, and from the wrist on a hand.
"""
IMAGE, WORLD, VISIBILITY = slice(0, 3), slice(3, 6), 6
TO_OUR_AXES = np.array([-1.0, -1.0, 1.0])
DEPTH_SCALE = 0.6
"""A body's depth from one picture is a guess. Shrunk by this, it misleads models from depth sensors less."""
_LAYOUT_OF_SIZE = {len(layout): layout for layout in TRACKED_LAYOUTS.values()}


def to_frame(time: float, landmarks: np.ndarray, stream: str, image: np.ndarray | None = None) -> Frame:
    """A frame in pixels, from the landmarks (people, joints, `VALUES`) of bodies, of hands, or of both."""
    landmarks, layout = landmarks.astype(float), _LAYOUT_OF_SIZE[landmarks.shape[1]]
    if layout.is_only_hands:
        points, confidence = landmarks[..., IMAGE], None
    else:
        body, fingers = np.split(landmarks, [len(BODY)], axis=1)
        points, confidence = placed_world(body) * (1, 1, DEPTH_SCALE), landmarks[..., VISIBILITY]
        if layout.hands:
            wrists = np.repeat(points[:, WRISTS], len(HAND) - 1, axis=1)
            on_wrists = wrists + fingers[..., WORLD] * pixels_per_metre(body)[:, None, None]
            points = np.concatenate([points, on_wrists], axis=1)
            confidence[:, WRISTS] = np.maximum(confidence[:, WRISTS], fingers[:, [0, -1], VISIBILITY])
    pixels = landmarks[..., :2]
    return Frame(time, layout, points * TO_OUR_AXES, confidence, stream=stream, image=image, pixels=pixels)


def placed_world(bodies: np.ndarray) -> np.ndarray:
    """(people, 33, 3) in pixels: the world landmarks, scaled and moved to lie on the picture's.

    World landmarks have the truer shape, but stay centred on the hips; the picture adds whole-body motion.
    """
    points = bodies[..., WORLD] * pixels_per_metre(bodies)[:, None, None]
    points[..., :2] += (_weights(bodies) * (bodies[..., :2] - points[..., :2])).sum(axis=1, keepdims=True)
    return points


def pixels_per_metre(landmarks: np.ndarray) -> np.ndarray:
    """(people,): the landmarks' spread in the picture, over their spread in the world's x and y."""
    weights, flat = _weights(landmarks), landmarks[..., [0, 1, 3, 4]]
    variances = (weights * (flat - (weights * flat).sum(axis=1, keepdims=True)) ** 2).sum(axis=1)
    return np.sqrt(variances[:, :2].sum(axis=1) / variances[:, 2:].sum(axis=1))


def _weights(landmarks: np.ndarray) -> np.ndarray:
    weights = landmarks[..., VISIBILITY, None] + 1e-3
    return weights / weights.sum(axis=1, keepdims=True)
