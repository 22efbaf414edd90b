"""From a clip as recorded to the paper's input: whole, steady, centred, and scaled to [-1, 1]."""

from typing import Annotated, Literal

import msgspec
import numpy as np

from streamsig.methods.psf.extraction import Motion
from streamsig.pose.body import Body
from streamsig.pose.recording import Recording

MAX_STEPS = 300
"""A longer clip is taken at a lower rate."""
TORSO = ("left_shoulder", "right_shoulder", "left_hip", "right_hip")


class Normalisation(msgspec.Struct, frozen=True):
    rate: Annotated[float, msgspec.Meta(gt=0, le=1000)]
    """Frames a second. Lead-lag delays are counted in frames, so every clip is brought to one rate."""
    centre: Literal["clip", "frame"] = "clip"
    order: Literal["position", "movement"] = "position"
    align: bool = False
    confidence: bool = False

    def motion(self, body: Body, clip: Recording, people: int) -> Motion:
        """An adapted clip's `people` most active people as one body. Whoever is never seen lies at zero."""
        shape = (people, len(body.joints), body.dims + self.confidence)
        movers = [person for person in clip.movers()[:people] if not np.isnan(clip.points[:, person]).all()]
        if not movers:
            return Motion(np.zeros((1, people * shape[1], shape[2]), np.float32), np.zeros(1))
        order = movers if self.order == "movement" else sorted(movers)
        clip = clip.select(people=order)
        clip = clip.select(np.flatnonzero(clip.present.any(axis=1)))
        steps = round(min(clip.duration * self.rate, MAX_STEPS))
        times = np.linspace(0, clip.duration, steps + 1)
        poses = _filled(clip.times - clip.times[0], clip.points, times)
        _invent_unseen_joints(poses, body.rest[: len(body.joints)])
        if self.align:
            poses = poses @ _upright(poses[0, order.index(movers[0])], body).T
        poses -= poses.mean(axis=(0, 1, 2) if self.centre == "clip" else (1, 2), keepdims=True)
        result = np.zeros((len(times), *shape), np.float32)
        result[:, : len(order), :, : body.dims] = poses / max(np.abs(poses).max(), 1e-30)
        if self.confidence:
            sure = 1.0 if clip.confidence is None else np.nan_to_num(clip.confidence, nan=1.0).clip(0, 1)
            nearest = np.interp(times, clip.times - clip.times[0], np.arange(len(clip.times))).round()
            result[:, : len(order), :, -1] = (sure * ~np.isnan(clip.points[..., 0]))[nearest.astype(int)]
        return Motion(result.reshape(len(times), -1, result.shape[-1]), times)


def _filled(times: np.ndarray, points: np.ndarray, at: np.ndarray) -> np.ndarray:
    """(frames, people, joints, dims) at other times, by a cubic spline through each joint's frames.

    Before a joint's first frame and after its last, it stays where it is.
    """
    from scipy.interpolate import CubicSpline

    joints = points.reshape(len(times), -1, points.shape[-1]).astype(float)
    result = np.full((len(at), *joints.shape[1:]), np.nan)
    patterns, pattern_of = np.unique(~np.isnan(joints[..., 0]).T, axis=0, return_inverse=True)
    for index, seen in enumerate(patterns):
        known, values = times[seen], joints[seen][:, pattern_of == index]
        if len(known) > 1:
            curve = CubicSpline(known, values)(at.clip(known[0], known[-1]))
            # Across a long gap a spline can swing far out of the room.
            result[:, pattern_of == index] = curve.clip(np.nanmin(joints, (0, 1)), np.nanmax(joints, (0, 1)))
        elif len(known):
            result[:, pattern_of == index] = values
    return result.reshape(len(at), *points.shape[1:])


def _invent_unseen_joints(poses: np.ndarray, rest: np.ndarray) -> None:
    """Give joints that no frame shows their place in the rest pose, moved and scaled to the others."""
    for person in poses.transpose(1, 0, 2, 3):
        if (unseen := np.isnan(person[0, :, 0])).any():
            seen, typical = person[:, ~unseen], rest[~unseen]
            size = np.sqrt(seen.var(axis=1).sum(axis=1).mean() / max(typical.var(axis=0).sum(), 1e-12))
            person[:, unseen] = seen.mean(axis=1, keepdims=True) + size * (
                rest[unseen] - typical.mean(axis=0)
            )


def _upright(pose: np.ndarray, body: Body) -> np.ndarray:
    """The rotation after which this pose's shoulders run along x and its spine rises in the x-y plane."""
    left, right, *hips = pose[[body.layout.index(joint) for joint in TORSO]]
    spine = (left + right) / 2 - np.mean(hips, axis=0)
    axes, lengths = np.linalg.qr(np.stack([right - left, spine], axis=1))
    x, y = axes.T * np.where(np.diag(lengths) < 0, -1, 1)[:, None]
    return np.stack([x, y, np.cross(x, y)] if body.dims == 3 else [x, np.array([-x[1], x[0]])])
