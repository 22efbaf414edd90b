"""Variations on Kinect takes for the starter model: how people move before a webcam, and what it sees.

Poses are (steps, joints + 1, 3), as the conditioner gives them.
"""

import numpy as np
from scipy.ndimage import uniform_filter1d

from streamsig.pose.body import Body
from streamsig.pose.frame import NONE
from streamsig.pose.recording import Recording
from streamsig.training.anatomy import turned, with_arms_down
from streamsig.training.rehearsal.variation import mirrored, stretched, wander

SEEN_FROM_THE_SIDE = ("punch", "kick", "sit_down", "stand_up", NONE)


class Variety:
    def __init__(self, body: Body, rng: np.random.Generator) -> None:
        self._body, self._rng = body, rng
        self._left, self._right = (
            [body.joints.index(f"{side}_{joint}") for joint in ("shoulder", "elbow", "wrist")]
            for side in ("left", "right")
        )

    def restaged(self, label: str, poses: np.ndarray) -> np.ndarray:
        """The take as it is, or as another common form of its action."""
        chance = self._rng.random()
        if label == "punch" and chance < 0.5:
            return self._boxing(poses)
        if label == "wave" and chance < 0.7:
            return self._greeting(poses) if chance < 0.45 else self._sweeps(poses[0])
        return poses

    def seated(self, poses: np.ndarray, sitting: np.ndarray) -> np.ndarray:
        """The same upper body on the hips and legs of a seated pose."""
        lower = [
            index for index, joint in enumerate(self._body.joints) if joint.endswith(("hip", "knee", "ankle"))
        ]
        hips, result = lower[:2], poses.copy()
        result[:, lower] = (
            sitting[lower] - sitting[hips].mean(axis=0) + poses[:, hips].mean(axis=1, keepdims=True)
        )
        result[:, -1] *= 0.1
        return result

    def keeping(self, pose: np.ndarray) -> np.ndarray:
        """Three seconds in one pose."""
        poses = np.repeat(pose[None], round(3 * self._body.rate), axis=0)
        poses[:, -1] = 0
        return poses

    def _boxing(self, punch: np.ndarray) -> np.ndarray:
        """Each arm in turn throws the last part of one punch, more or less fully, and draws back."""
        rng, arms = self._rng, np.array([self._left, self._right])
        reach = np.linalg.norm((punch[:, arms[:, 2]] - punch[:, arms[:, 0]])[..., ::2], axis=2)
        peak, side = np.unravel_index(reach.argmax(), reach.shape)
        drawn = np.flatnonzero(reach[:peak, side] < 0.55 * reach.max())
        throw = (punch if side else mirrored(self._body, punch))[drawn.max(initial=0) : peak + 1]
        throw = throw[0] + rng.uniform(0.3, 1) * (throw - throw[0])
        dwell = [throw[:1]] * rng.integers(0, len(throw) + 1)
        beat = stretched(np.concatenate([throw, throw[::-1], *dwell]), rng.integers(6, 18))
        right = np.concatenate([beat] * (rng.integers(35, 70) // len(beat)))
        right[:, self._right[2], 0] *= rng.uniform(0, 1)  # a guard may be closer, and lower
        right[:, self._right[1:], 1] -= rng.uniform(0, 0.25)
        left = np.roll(mirrored(self._body, right), len(beat) // 2, axis=0)
        poses = (right + left) / 2
        poses[:, self._left], poses[:, self._right], poses[:, -1] = (
            left[:, self._left],
            right[:, self._right],
            0,
        )
        limbs = arms[:, 1:].ravel()
        poses[:, limbs] = turned(poses[:, limbs], rng.normal(0, 0.3))
        return poses

    def _greeting(self, wave: np.ndarray) -> np.ndarray:
        """Lower, smaller and quicker than the waves of the data sets, and mostly with one hand."""
        rng, poses = self._rng, wave.copy()
        waving, other = sorted([self._left, self._right], key=lambda arm: -wave[:, arm[2], 1].max())
        swing, drop = rng.uniform(0.25, 0.9), rng.random()
        for shoulder, elbow, wrist in (waving, other):
            upper, lower = wave[:, elbow] - wave[:, shoulder], wave[:, wrist] - wave[:, elbow]
            if (raised := _unit(lower)[:, 1] > 0.3).any():
                share = uniform_filter1d(raised.astype(float), 5)[:, None]
                lowered = np.array([0.4 * np.sign(wave[0, shoulder, 0]), -0.85, -0.35])
                calmer = _unit(upper) + (1 - swing) * (_unit(upper)[raised].mean(axis=0) - _unit(upper))
                upright = (0, 1, -0.3) + swing * (_unit(lower) - _unit(lower)[raised].mean(axis=0))
                poses[:, elbow] = wave[:, shoulder] + _bent(
                    upper, (1 - drop) * calmer + drop * lowered, share
                )
                poses[:, wrist] = poses[:, elbow] + _bent(lower, upright, share)
        if rng.random() < 0.8:
            poses[:, other] = with_arms_down(self._body.layout, wave[0, :-1])[other]
        return stretched(poses, round(len(poses) / rng.uniform(1, 1.6)))

    def _sweeps(self, pose: np.ndarray) -> np.ndarray:
        """Both arms sweep from the sides to above the head, as if to be seen from afar."""
        rng = self._rng
        low, high = np.radians([rng.uniform(5, 100), rng.uniform(140, 180)])
        period = round((high - low) * rng.uniform(0.7, 1.5) * self._body.rate)
        raised = (1 - np.cos(np.arange(min(3 * period, 115)) * 2 * np.pi / period)) / 2
        angle, bend = low + (high - low) * raised, rng.uniform(0, 1) * raised**2
        poses = np.repeat(pose[None], len(angle), axis=0)
        for arm, side in ((self._left, -1), (self._right, 1)):
            for above, joint, tilt in ((arm[0], arm[1], angle), (arm[1], arm[2], angle + bend)):
                way = np.stack([side * np.sin(tilt), -np.cos(tilt), np.full(len(tilt), -0.2)], axis=1)
                poses[:, joint] = poses[:, above] + _unit(way) * np.linalg.norm(pose[joint] - pose[above])
        poses[:, -1] = 0
        return poses

    def filmed(self, take: Recording, poses: np.ndarray) -> Recording:
        """From another side, cut a little differently, with a single camera's uncertain depth."""
        body, rng = self._body, self._rng
        first, last = rng.integers(0, max(min(len(poses) // 6, 8), 1), 2)
        poses = poses[first : len(poses) - last]
        sideways = take.label in SEEN_FROM_THE_SIDE and rng.random() < 0.45
        angle = rng.choice([-1, 1]) * (rng.uniform(0.6, 1.8) if sideways else rng.uniform(0, 0.6))
        seen = turned(poses, angle)
        points, travel = seen[:, :-1], np.cumsum(seen[:, -1:], axis=0) / body.rate
        points[:, body.joints.index("head")] += rng.normal(size=3) * (0.02, 0.08, 0.1)
        if rng.random() < 0.7:
            travel[..., 2] = 0
            points[..., 2] += rng.normal(0, 0.2) * points[..., 1]
            points[..., 2] += 0.1 * wander(rng, len(poses), body.rate * rng.uniform(0.3, 1.5), body.points)
            wrists = [self._left[2], self._right[2]]
            # Depth is guessed from the picture, so its errors follow the motion there; most so from the side.
            motion = (points[:, wrists, :2] - points[:, wrists, :2].mean(axis=0)).reshape(-1, 4)
            error = motion @ rng.normal(0, 0.1 + 0.5 * abs(np.sin(angle)), (4, 2))
            points[:, wrists, 2] += error[:, :1] * (1, -1) if rng.random() < 0.5 else error
            exaggerated = rng.random() < 0.4  # as in MediaPipe's image landmarks
            for joints in ([body.joints.index("head")], self._left[1:], self._right[1:]):
                nearer = rng.uniform(0, 0.4) * (
                    1 + 0.5 * wander(rng, len(poses), body.rate / 3, 1) * exaggerated
                )
                points[:, joints, 2] -= nearer * (1 + exaggerated) * np.array([0.5, 1])[-len(joints) :]
            points[..., 2] *= rng.uniform(1.5, 2.7) if exaggerated else rng.uniform(0.4, 1.1)
        if take.label != "kick" and rng.random() < 0.15:
            ankles = [body.joints.index("left_ankle"), body.joints.index("right_ankle")]
            points[:, ankles] += rng.normal(
                0, 0.15, 3
            )  # at the picture's edge: guessed, and lost now and then
            points[np.ix_(wander(rng, len(poses), body.rate) > rng.uniform(-2, 0.5), ankles)] = np.nan
        far_arm, motion = (
            (self._right if angle > 0 else self._left)[1:],
            poses[:, :-1].var(axis=0).sum(axis=1),
        )
        if abs(angle) > 1 and rng.random() < 0.6 and motion[far_arm].sum() < 0.55 * motion.sum():
            points[:, far_arm[0]] = np.nan
            points[wander(rng, len(poses), body.rate) > rng.uniform(-2, 1), far_arm[1]] = np.nan
        times = np.arange(len(points)) / body.rate / np.exp(rng.uniform(-0.1, 0.3))
        return Recording(
            take.name, body.layout, times, (points + travel)[:, None], label=take.label, subject=take.subject
        )


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _bent(bones: np.ndarray, directions: np.ndarray, share: np.ndarray) -> np.ndarray:
    """The bones turned this share of the way to other directions."""
    return _unit((1 - share) * _unit(bones) + share * directions) * np.linalg.norm(
        bones, axis=1, keepdims=True
    )
