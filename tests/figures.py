"""A standing figure, for tests that need a body but no particular action."""

import numpy as np

from streamsig.pose.layouts import LAYOUTS
from streamsig.pose.recording import Recording

KINECT = LAYOUTS["kinect20"]
_RIGHT = {
    "shoulder": (0.18, 0.42),
    "elbow": (0.23, 0.15),
    "wrist": (0.25, -0.1),
    "hand": (0.25, -0.18),
    "hip": (0.09, -0.07),
    "knee": (0.1, -0.5),
    "ankle": (0.1, -0.9),
    "foot": (0.11, -0.95),
}
_PLACES = {"pelvis": (0, 0), "spine": (0, 0.1), "neck": (0, 0.48), "head": (0, 0.68)}
_PLACES |= {f"right_{joint}": (x, y) for joint, (x, y) in _RIGHT.items()}
_PLACES |= {f"left_{joint}": (-x, y) for joint, (x, y) in _RIGHT.items()}
STANDING = np.array([(*_PLACES[joint], 2.5) for joint in KINECT.joints])


def swinging(times):
    """(frames, joints, 3): the right forearm swings once every two seconds."""
    points = np.repeat(STANDING[None], len(times), axis=0)
    for joint in ("right_wrist", "right_hand"):
        points[:, KINECT.index(joint), 2] -= 0.2 * np.sin(np.pi * np.asarray(times))
    return points


def recording(times, points, **fields):
    return Recording("figure", KINECT, np.asarray(times), points[:, None], **fields)
