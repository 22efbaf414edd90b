"""Finding a gesture that was just missed in the last seconds, which also hold the reach for the keyboard."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.spatial.distance import cdist

from streamsig.pose.acting import one_hand
from streamsig.pose.body import Body
from streamsig.pose.recording import Recording
from streamsig.pose.stretching import condition_clip

LOOK_BACK_SECONDS = 10.0
MARGIN_SECONDS = 0.3
LEAST_CONCORDANCE = 0.6
AGEING = 0.01
"""What each second since a match takes off its concordance, when matches are compared."""
HELD = 0.05
"""An example holds a pose if its variance is below this share of its squared distance from the usual pose."""
SLOWEST = 3
"""Times as slow as an example that a performance may be. It may be faster without limit."""


def find_missed(
    body: Body, examples: Sequence[Recording], recent: Recording, taken: Sequence[tuple[float, float]]
) -> tuple[float, float] | None:
    """The bounds of the stretch that is most like an example or its mirror image, under time warping.

    No stretch reaches into one of those `taken` by events, or through a time out of view.
    """
    templates = [_poses(body, body.adapt(image))[1] for clip in examples for image in (clip, clip.mirrored())]
    matches = []
    for track in _tracks(body, recent):
        times, poses = _poses(body, track)
        blocked = np.interp(times, track.times, track.present.any(axis=1)) == 0
        for start, end in taken:
            blocked |= (start < times) & (times < end)
        for template in templates:
            costs, paths = _warp(np.where(blocked, np.inf, cdist(template, poses, "sqeuclidean")))
            scores = np.where(np.isfinite(costs), _concordance(template, poses, paths), -1)
            ranks = scores - AGEING * (recent.times[-1] - times)
            if scores[last := ranks.argmax()] >= LEAST_CONCORDANCE:
                matches.append((ranks[last], times[paths[0, last]], times[last]))
    if not matches:
        return None
    _, start, end = max(matches)
    earliest = max((stop for _, stop in taken if stop <= start), default=-np.inf)
    latest = min((begin for begin, _ in taken if begin >= end), default=np.inf)
    return max(start - MARGIN_SECONDS, earliest), min(end + MARGIN_SECONDS, latest)


def _tracks(body: Body, recent: Recording) -> Iterator[Recording]:
    """Whoever moves most; for a gesture of one hand, each of their hands."""
    person = recent.select(people=recent.movers()[: body.people])
    for track in (
        [one_hand(person, side) for side in person.layout.hands] if body.part == "hand" else [person]
    ):
        if track.present.any():
            yield body.adapt(track)


def _poses(body: Body, clip: Recording) -> tuple[np.ndarray, np.ndarray]:
    """Times (steps,) and conditioned poses (steps, values), from when the clip's joints are first seen."""
    seen = clip.times[clip.present.any(axis=1)]
    first, last = (seen if len(seen) else clip.times)[[0, -1]]
    steps = max(round((last - first) * body.rate) + 1, 4)
    return np.linspace(first, last, steps), condition_clip(body, clip, steps).reshape(steps, -1)


def _warp(distances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each step at which a match of the whole template may end: its least cost, and its path.

    cost[i, j] = distances[i, j] + min(cost[i - 1, j - k] for k from 0 to `SLOWEST`).
    Paths are (template steps, steps): the step that each of the template's is matched with.
    """
    steps = np.arange(distances.shape[1])
    before = np.maximum(steps - np.arange(SLOWEST + 1)[:, None], 0)
    costs, paths = distances[0], steps[None]
    for row in distances[1:]:
        best = before[costs[before].argmin(axis=0), steps]
        costs, paths = row + costs[best], np.vstack([paths[:, best], steps])
    return costs, paths


def _concordance(template: np.ndarray, poses: np.ndarray, paths: np.ndarray) -> np.ndarray:
    """(steps,): 2 a.b / (a.a + b.b) for the template and each path's poses. 1 is alike; stillness gives 0.

    Motions are taken about their own means, so that posture does not count; a held pose about the usual pose.
    """
    matched, usual = poses[paths], np.median(poses, axis=0)
    is_held = template.var(axis=0).sum() < HELD * ((template.mean(axis=0) - usual) ** 2).sum()
    a, b = (it - (usual if is_held else it.mean(axis=0)) for it in (template, matched))
    return 2 * np.einsum("iv,ijv->j", a, b) / ((a**2).sum() + (b**2).sum(axis=(0, 2)) + 1e-9)
