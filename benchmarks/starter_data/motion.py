"""A body's motion apart from its build, so that pieces from any source can be joined and mixed.

A motion is (frames, 15, 3) at `FPS`. Row 0 is the hips' velocity along x, their height and their velocity
along z, in leg lengths. The other rows are the directions of bones.
"""

import numpy as np

from streamsig.capture.performer.kinematics import unit
from streamsig.pose.layouts import get_layout
from streamsig.pose.recording import Recording
from streamsig.pose.stretching import resample
from streamsig.training.anatomy import CORE_JOINTS, turned
from streamsig.training.rehearsal.variation import ease

FPS = 15
LAYOUT = get_layout([*CORE_JOINTS, "left_hand", "right_hand"])
ROOT, HIPS, SPINE, SHOULDERS, HEAD = range(5)
LEFT_ARM, RIGHT_ARM, LEFT_LEG, RIGHT_LEG = [5, 6, 7], [8, 9, 10], [11, 12], [13, 14]
ARMS, LEGS = LEFT_ARM + RIGHT_ARM, LEFT_LEG + RIGHT_LEG
LENGTHS = np.array([0.82, 0.1, 0.48, 0.17, 0.22, *[0.26, 0.24, 0.07] * 2, *[0.42, 0.4] * 2])
"""Metres, for each row: a leg, half the hips' width, and so on."""
_CHAINS = {
    f"{side}_{top}": ([f"{side}_{joint}" for joint in joints], rows)
    for top, joints, both in (
        ("shoulder", ("elbow", "wrist", "hand"), (LEFT_ARM, RIGHT_ARM)),
        ("hip", ("knee", "ankle"), (LEFT_LEG, RIGHT_LEG)),
    )
    for side, rows in zip(("left", "right"), both, strict=True)
}


def motion_of(recording: Recording) -> np.ndarray:
    times = np.arange(recording.times[0], recording.times[-1], 1 / FPS)
    points = resample(recording.times, recording.with_joints(LAYOUT, 3).points[:, 0].astype(float), times)
    return from_places(dict(zip(LAYOUT.joints, points.swapaxes(0, 1), strict=True)))


def from_places(at: dict[str, np.ndarray]) -> np.ndarray:
    """From the (frames, 3) places of joints."""
    hips, neck = ((at[f"left_{joint}"] + at[f"right_{joint}"]) / 2 for joint in ("hip", "shoulder"))
    motion = np.zeros((len(hips), 15, 3))
    motion[:, HIPS], motion[:, SHOULDERS] = (at[f"right_{j}"] - at[f"left_{j}"] for j in ("hip", "shoulder"))
    motion[:, SPINE], motion[:, HEAD] = neck - hips, at["head"] - neck
    for top, (joints, rows) in _CHAINS.items():
        motion[:, rows] = np.diff(np.stack([at[joint] for joint in (top, *joints)], axis=1), axis=1)
    for _, forearm, hand in (LEFT_ARM, RIGHT_ARM):  # some sources have no hands
        motion[:, hand] += 0.2 * motion[:, forearm]
    leg = np.median(np.linalg.norm(motion[:, LEFT_LEG], axis=2).sum(axis=1))
    floor = np.quantile(np.minimum(at["left_ankle"], at["right_ankle"])[:, 1], 0.2)
    motion[:, ROOT] = np.gradient(hips, axis=0) * FPS / leg
    motion[:, ROOT, 1] = (hips[:, 1] - floor) / leg
    return normalised(motion)


def places(motion: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """(frames, joints, 3) of `LAYOUT`, for a person with these `LENGTHS`."""
    bones = motion * lengths[:, None]
    hips = np.where([True, False, True], bones[:, ROOT].cumsum(axis=0) / FPS, bones[:, ROOT])
    neck = hips + bones[:, SPINE]
    at = {"head": neck + bones[:, HEAD]}
    for side, way in (("left", -1), ("right", 1)):
        at[f"{side}_hip"], at[f"{side}_shoulder"] = (
            hips + way * bones[:, HIPS],
            neck + way * bones[:, SHOULDERS],
        )
    for top, (joints, rows) in _CHAINS.items():
        at |= zip(joints, at[top] + bones[:, rows].cumsum(axis=1).swapaxes(0, 1), strict=True)
    return np.stack([at[joint] for joint in LAYOUT.joints], axis=1)


def normalised(motion: np.ndarray) -> np.ndarray:
    return np.concatenate([motion[..., :1, :], unit(motion[..., 1:, :] + 1e-9)], axis=-2)


def mirrored(motion: np.ndarray) -> np.ndarray:
    result = motion[..., [*range(5), *RIGHT_ARM, *LEFT_ARM, *RIGHT_LEG, *LEFT_LEG], :] * (-1, 1, 1)
    result[..., [HIPS, SHOULDERS], :] *= -1
    return result


def backwards(motion: np.ndarray) -> np.ndarray:
    result = motion[::-1].copy()
    result[:, ROOT] *= (-1, 1, -1)
    return result


def lasting(motion: np.ndarray, seconds: float) -> np.ndarray:
    frames = max(round(seconds * FPS), 2)
    return normalised(
        resample(np.arange(len(motion), dtype=float), motion, np.linspace(0, len(motion) - 1, frames))
    )


def facing_front(motion: np.ndarray) -> np.ndarray:
    """Turned evenly, so that it begins and ends facing the camera."""
    across = motion[:, HIPS] + motion[:, SHOULDERS]
    heading = np.unwrap(np.arctan2(across[:, 2], across[:, 0]))
    return turned(motion, -np.linspace(heading[0], heading[-1], len(motion))[:, None])


def transition(first: np.ndarray, last: np.ndarray, frames: int, outwards: float = 0) -> np.ndarray:
    """The frames between two poses. An arm that turns far passes before the body, or `outwards` of it."""
    share = ease(np.linspace(0, 1, frames + 2)[1:-1])[:, None, None]
    motion = first + share * (last - first)
    for arm, way in ((LEFT_ARM, -1), (RIGHT_ARM, 1)):
        turn = (1 - (first[arm] * last[arm]).sum(axis=1, keepdims=True)) / 2
        motion[:, arm] += np.sin(np.pi * share) * turn * np.array([way * outwards, 0, outwards - 1])
    return normalised(motion)
