"""How a performer is seen: from afar by a body tracker, or from close by through a laptop's camera."""

import numpy as np

from streamsig.capture.performer.hand import hand_joints
from streamsig.capture.performer.puppet import LAYOUT, Posture, joints
from streamsig.pose.frame import Track
from streamsig.pose.layouts import LAYOUTS

BODY_JITTER = 0.003
"""Metres."""
HAND_JITTER = np.array([0.0006, 0.0006, 0.0012])
"""Metres in x, y and z, as measured on MediaPipe's hands."""
PICTURE = np.array([1280, 720])
BLUR_SPEED = 4.0
"""Metres a second. A hand is lost in a frame with the chance (speed / BLUR_SPEED)²."""
_LAYOUTS = {"body": LAYOUT, "hands": LAYOUTS["hands42"], "body+hands": LAYOUTS["mediapipe73"]}
_OUTWARDS = {"left": np.array([-1, 1, 1]), "right": np.ones(3)}
# MediaPipe's joints of the right side that the puppet lacks: the joint that each is fixed to, and its offset.
_FIXED = {
    "*_eye_inner": ("head", (0.018, 0.03, -0.075)),
    "*_eye": ("head", (0.032, 0.03, -0.075)),
    "*_eye_outer": ("head", (0.046, 0.03, -0.07)),
    "*_ear": ("head", (0.075, 0.01, 0.01)),
    "mouth_*": ("head", (0.025, -0.04, -0.075)),
    "*_heel": ("*_ankle", (0, -0.045, 0.04)),
    "*_foot_index": ("*_foot", (0.005, -0.005, -0.06)),
}
_ON_FINGERS = {"*_pinky": "*_pinky_mcp", "*_index": "*_index_finger_mcp", "*_thumb": "*_thumb_mcp"}


class Sensor:
    """One person's build and place, drawn from `rng`. `seed` draws their hands and the noise."""

    def __init__(self, rng: np.random.Generator, seed: int, track: Track, rest: Posture) -> None:
        self.layout, self._track = _LAYOUTS[track], track
        self._noise, hands = np.random.default_rng([seed, 1]), np.random.default_rng([seed, 3])
        self._build = rng.uniform(0.92, 1.08) * np.array([rng.uniform(0.95, 1.05), 1, 1])
        self._place = np.array([rng.uniform(-0.25, 0.25), -0.95, rng.uniform(2.4, 3.0)])
        yaw = rng.uniform(-0.15, 0.15)
        self._facing = np.array([[np.cos(yaw), 0, np.sin(yaw)], [0, 1, 0], [-np.sin(yaw), 0, np.cos(yaw)]])
        self._palm = hands.uniform(0.085, 0.1) * hands.uniform((0.9, 1, 0.8), (1.15, 1, 1.1))
        self._focal_length = hands.uniform(780, 1000)
        if track == "hands":
            neck = self._turned(joints(rest.body()[None])[0, LAYOUT.index("neck")])
            self._place = hands.uniform((-0.04, 0.0, 0.8), (0.04, 0.05, 1.0)) - neck

    def see(self, times: np.ndarray, body: np.ndarray, hands: np.ndarray) -> np.ndarray:
        """(frames, joints, 3), from the body's controls (frames, 8, 3) and the hands' (frames, 2, 17).

        A body is in metres. Hands alone are in pixels, with depth from the wrist, as MediaPipe gives them.
        """
        points = joints(body)
        if self._track == "body":
            return self._seen(points, BODY_JITTER)
        places = dict(zip(LAYOUT.joints, points.swapaxes(0, 1), strict=True))
        both = np.stack([self._hand(places, side, hands[:, n]) for n, side in enumerate(_OUTWARDS)], axis=1)
        if self._track == "hands":
            return self._in_picture(times, self._seen(both, HAND_JITTER)).reshape(len(times), -1, 3)
        places |= zip(LAYOUTS["hands42"].joints, both.reshape(len(times), -1, 3).swapaxes(0, 1), strict=True)
        places["nose"] = places["head"] + (0, 0, -0.1)
        for side, outwards in _OUTWARDS.items():
            for joint, (base, offset) in _FIXED.items():
                places[joint.replace("*", side)] = places[base.replace("*", side)] + outwards * offset
            places |= {a.replace("*", side): places[b.replace("*", side)] for a, b in _ON_FINGERS.items()}
        jitter = np.full((len(self.layout), 3), BODY_JITTER)
        jitter[len(LAYOUTS["mediapipe33"]) :] = 2 * HAND_JITTER
        return self._seen(np.stack([places[joint] for joint in self.layout.joints], axis=1), jitter)

    def _hand(self, places: dict[str, np.ndarray], side: str, controls: np.ndarray) -> np.ndarray:
        wrist, outwards = places[f"{side}_wrist"], _OUTWARDS[side]
        forearm = outwards * (wrist - places[f"{side}_elbow"])
        return wrist[:, None] + outwards * hand_joints(controls, forearm, self._palm)

    def _turned(self, points: np.ndarray) -> np.ndarray:
        return (points * self._build) @ self._facing

    def _seen(self, points: np.ndarray, jitter: float | np.ndarray) -> np.ndarray:
        return self._turned(points) + self._place + self._noise.normal(0, jitter, points.shape)

    def _in_picture(self, times: np.ndarray, hands: np.ndarray) -> np.ndarray:
        """(frames, 2, 21, 3) in pixels. A hand whose middle is outside the picture, or blurred, is NaN."""
        depths, middles = hands[..., 2:], hands.mean(axis=2)
        pixels = self._focal_length * np.concatenate(
            [hands[..., :2] / depths, depths / depths[:, :, :1] - 1], axis=3
        )
        velocity = np.gradient(middles, times, axis=0) if len(times) > 1 else 0 * middles
        is_blurred = self._noise.random(middles.shape[:2]) < (velocity**2).sum(axis=2) / BLUR_SPEED**2
        pixels[is_blurred | (np.abs(pixels[..., :2].mean(axis=2)) > PICTURE / 2).any(axis=2)] = np.nan
        pixels[..., :2] -= PICTURE / 2
        return pixels
