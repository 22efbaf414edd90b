"""Finding a gesture that was just missed in the last seconds, which also hold the reach for the keyboard."""

from collections.abc import Iterator, Sequence

import numpy as np

from streamsig.pose.acting import one_hand
from streamsig.pose.body import Body
from streamsig.pose.recording import Recording
from streamsig.pose.stretching import condition_clip

LOOK_BACK_SECONDS = 10.0
MARGIN_SECONDS = 0.3
RESEMBLANCE = 0.7
"""A match must cost less than this share of what standing still would."""
AGEING = 0.04
"""What each second since a match adds to its cost, as a share."""
FASTEST = 3
"""Times as slow as an example that a performance may be. It may be faster without limit."""


def find_missed(
    body: Body, examples: Sequence[Recording], recent: Recording, taken: Sequence[tuple[float, float]]
) -> tuple[float, float] | None:
    """The bounds of the stretch that is most like an example or its mirror image, under time warping.

    No stretch reaches into one of those `taken` by events.
    """
    templates = [_poses(body, body.adapt(image))[1] for clip in examples for image in (clip, clip.mirrored())]
    matches = []
    for times, poses in (_poses(body, track) for track in _tracks(body, recent)):
        blocked = np.zeros(len(times), bool)
        for start, end in taken:
            blocked |= (start < times) & (times < end)
        resting = np.array([np.median(poses, axis=0), np.append(body.rest, np.zeros(body.dims))])
        for template in templates:
            costs, firsts = _warp(np.where(blocked, np.inf, _distances(template, poses)))
            costs *= 1 + AGEING * (recent.times[-1] - times)
            last = costs.argmin()
            share = costs[last] / (_distances(template, resting).sum(axis=0).max() + 1e-9)
            matches.append((share, times[firsts[last]], times[last]))
    share, start, end = min(matches, default=(np.inf, 0, 0))
    if share >= RESEMBLANCE:
        return None
    earliest = max((stop for _, stop in taken if stop <= start), default=-np.inf)
    latest = min((begin for begin, _ in taken if begin >= end), default=np.inf)
    return max(start - MARGIN_SECONDS, earliest), min(end + MARGIN_SECONDS, latest)


def _tracks(body: Body, recent: Recording) -> Iterator[Recording]:
    """Whoever moves most; for a gesture of one hand, each of their hands."""
    person = recent.select(people=recent.movers()[: body.people])
    for track in (
        [one_hand(person, side) for side in person.layout.hands] if body.part == "hand" else [person]
    ):
        if not np.isnan(track.points).all():
            yield body.adapt(track)


def _poses(body: Body, clip: Recording) -> tuple[np.ndarray, np.ndarray]:
    """Times (steps,) and conditioned poses (steps, values), from when the clip's joints are first seen."""
    seen = clip.times[~np.isnan(clip.points).all(axis=(1, 2, 3))]
    first, last = (seen if len(seen) else clip.times)[[0, -1]]
    steps = max(round((last - first) * body.rate) + 1, 4)
    return np.linspace(first, last, steps), condition_clip(body, clip, steps).reshape(steps, -1)


def _distances(template: np.ndarray, poses: np.ndarray) -> np.ndarray:
    return ((template[:, None] - poses) ** 2).sum(axis=2)


def _warp(distances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each step at which a match of the whole template may end: its least cost, and its first step.

    cost[i, j] = distances[i, j] + min(cost[i - 1, j - k] for k from 0 to `FASTEST`).
    """
    steps = np.arange(distances.shape[1])
    before = np.maximum(steps - np.arange(FASTEST + 1)[:, None], 0)
    costs, firsts = distances[0], steps
    for row in distances[1:]:
        best = before[costs[before].argmin(axis=0), steps]
        costs, firsts = row + costs[best], firsts[best]
    return costs, firsts
