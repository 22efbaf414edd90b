"""The ways in which the same action differs between people, cameras and days."""

import numpy as np

from streamsig.pose.body import Body
from streamsig.pose.conditioner import Conditioner
from streamsig.pose.stretching import resample
from streamsig.training.anatomy import turned

LEGS = ("hip", "knee", "ankle", "foot", "heel", "toe")


def wander(rng: np.random.Generator, steps: int, period: float, *shape: int) -> np.ndarray:
    """(steps, *shape) smooth noise of about unit size that changes every `period` steps."""
    knots = rng.normal(size=(int(steps / period) + 3, *shape))
    place = np.arange(steps) / period + rng.random()
    share = ease(place % 1).reshape(-1, *[1] * len(shape))
    return (1 - share) * knots[place.astype(int)] + share * knots[place.astype(int) + 1]


def ease(share: np.ndarray) -> np.ndarray:
    """From 0 to 1, starting and stopping gently."""
    return share * share * (3 - 2 * share)


def retimed(
    poses: np.ndarray, rng: np.random.Generator, spread: float, period: float
) -> tuple[np.ndarray, np.ndarray]:
    """The motion at a wandering speed, and the old step that each new one shows."""
    speeds = np.exp(spread * np.clip(wander(rng, 3 * len(poses), period), -2, 2))
    places = np.concatenate([[0], np.cumsum(speeds)])
    places = places[: np.searchsorted(places, len(poses) - 0.5)]
    result = resample(np.arange(len(poses), dtype=float), poses.astype(float), places)
    result[:, -1] *= speeds[: len(places), None]
    return result, places


def mirror_order(body: Body) -> np.ndarray:
    """For each point, the one that takes its place in a mirror."""
    twins = np.array(body.layout.mirrored)
    return np.concatenate([twins + len(twins) * person for person in reversed(range(body.people))])


def mirrored(body: Body, poses: np.ndarray) -> np.ndarray:
    result = poses[..., [*mirror_order(body), -1], :]
    result[..., 0] *= -1
    return result


def leg_joints(body: Body) -> np.ndarray:
    """(points,) bool: what a desk hides. All False unless enough of the body is left."""
    legs = np.array([any(part in joint for part in LEGS) for joint in body.joints] * body.people)
    return legs & (body.people == 1 and {"left_shoulder", "right_shoulder"} <= set(body.joints))


def observed(
    body: Body, poses: np.ndarray, rng: np.random.Generator, hide: np.ndarray | None = None
) -> np.ndarray:
    """The poses as the conditioner would give them for another build, camera and sensor."""
    steps, dims = len(poses), body.dims
    if len(orders := body.orders(poses)) > 1:
        poses = orders[rng.integers(2)]
    build = 0.04 * wander(rng, steps, 6 * body.rate, body.points, dims)
    sway = 0.03 * rng.random() * wander(rng, steps, body.rate / 3, body.points, dims)
    points = poses[:, :-1] + build + sway + np.cumsum(poses[:, -1:], axis=0) / body.rate
    points *= np.exp(0.06 * rng.normal(size=dims))
    points = turned(points, 0.04 * rng.normal(), (0, 1))
    if dims == 3:
        points = turned(turned(points, 0.1 * rng.normal(), (1, 2)), 0.2 * rng.normal())
    points += 0.04 * rng.random() ** 2 * rng.normal(size=points.shape)  # the sensor's jitter
    if hide is not None:
        points[:, hide] = np.nan
    result = Conditioner(body).push(np.arange(steps) / body.rate, points)[1]
    return result if len(result) == steps else poses.astype(np.float32)
