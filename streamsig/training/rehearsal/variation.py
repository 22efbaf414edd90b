"""The ways in which the same action differs between people, cameras and days."""

import numpy as np
from scipy.spatial.transform import Rotation

from streamsig.pose.body import Body
from streamsig.pose.conditioner import Conditioner
from streamsig.pose.stretching import resample
from streamsig.training.anatomy import turned

LEGS = ("hip", "knee", "ankle", "foot", "heel", "toe")
HAND_TURN_RADIANS, HAND_DRIFT_RADII, HAND_ZOOM = 0.15, 0.3, 0.06
HAND_LOST_SHARE = 0.01


def wander(rng: np.random.Generator, steps: int, period: float, *shape: int) -> np.ndarray:
    """(steps, *shape) smooth noise of about unit size that changes every `period` steps."""
    knots = rng.normal(size=(int(steps / period) + 3, *shape))
    place = np.arange(steps) / period + rng.random()
    share = ease(place % 1).reshape(-1, *[1] * len(shape))
    return (1 - share) * knots[place.astype(int)] + share * knots[place.astype(int) + 1]


def ease(share: np.ndarray) -> np.ndarray:
    """From 0 to 1, starting and stopping gently."""
    return share * share * (3 - 2 * share)


def wandering_pace(
    steps: int, rng: np.random.Generator, spread: float, rate: float, tempo: float = 1
) -> np.ndarray:
    """Rising places from 0 to the last of `steps`, at a speed that wanders about `tempo`."""
    count = round(3 * steps / tempo) + 2
    speeds = tempo * np.exp(spread * np.clip(wander(rng, count, 2 * rate), -2, 2))
    places = np.concatenate([[0], np.cumsum(speeds)])
    return places[: max(np.searchsorted(places, steps - 0.5), 2)].clip(max=steps - 1)


def played(poses: np.ndarray, places: np.ndarray) -> np.ndarray:
    """The poses at these fractional steps, in any order, with the origin's velocity to match."""
    before = places.astype(int).clip(max=len(poses) - 2)
    share = (places - before)[:, None, None]
    result = (1 - share) * poses[before] + share * poses[before + 1]
    speeds = np.diff(places, append=2 * places[-1] - places[-2])
    result[:, -1] *= np.where(speeds < -1.5, 1, speeds)[:, None]  # a jump back begins another cycle
    return result


def retimed(poses: np.ndarray, rng: np.random.Generator, spread: float, rate: float) -> np.ndarray:
    return played(poses, wandering_pace(len(poses), rng, spread, rate))


def retraced(poses: np.ndarray) -> np.ndarray:
    """The way back: the motion in reverse."""
    back = poses[::-1].copy()
    back[:, -1] *= -1
    return back


def stretched(poses: np.ndarray, steps: int) -> np.ndarray:
    return resample(
        np.arange(len(poses), dtype=float), poses.astype(float), np.linspace(0, len(poses) - 1, steps)
    )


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
    legs = np.array([any(name in joint for name in LEGS) for joint in body.joints] * body.people)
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
    points = poses[:, :-1] + build + sway
    if body.is_hands:
        points = _in_the_air(points, body.rate, rng)
    points += np.cumsum(poses[:, -1:], axis=0) * (body.travel_unit / body.rate)
    points *= np.exp(0.06 * rng.normal(size=dims))
    points = turned(points, 0.04 * rng.normal(), (0, 1))
    if dims == 3:
        points = turned(turned(points, 0.1 * rng.normal(), (1, 2)), 0.2 * rng.normal())
    points += 0.04 * rng.random() ** 2 * rng.normal(size=points.shape)  # the sensor's jitter
    if hide is not None:
        points[:, hide] = np.nan
    if body.is_hands:  # lost frames
        lost = rng.random(steps) < HAND_LOST_SHARE
        points[1:-1][lost[:-2] | lost[1:-1] | lost[2:]] = np.nan
    result = Conditioner(body).push(np.arange(steps) / body.rate, points)[1]
    return result if len(result) == steps else poses.astype(np.float32)


def _in_the_air(points: np.ndarray, rate: float, rng: np.random.Generator) -> np.ndarray:
    """(steps, points, dims) of hands, which no one holds at the same angle, place and distance for long."""
    steps, dims = len(points), points.shape[2]
    turns = HAND_TURN_RADIANS * wander(rng, steps, 4 * rate, 3) * (dims == 3, dims == 3, 1)
    points = points @ Rotation.from_rotvec(turns).as_matrix()[:, :dims, :dims]
    points *= np.exp(HAND_ZOOM * wander(rng, steps, 2 * rate, 1, 1))
    return points + HAND_DRIFT_RADII * rng.random() * wander(rng, steps, rate, 1, dims)
