"""Finding takes that show another label, as when a person goes on with the gesture before a prompt.

Among a few takes, such a take teaches two labels for one movement and spoils both. Distances between takes
name suspects. They miss small differences that matter, so a suspect stays if the read-out can learn it.
"""

import logging
from collections.abc import Collection
from dataclasses import replace
from pathlib import PurePath

import numpy as np
from scipy.ndimage import minimum_filter1d

from streamsig.pose.body import Body
from streamsig.recognition.readout import StreamReadout
from streamsig.training.rehearsal.movements import native_poses
from streamsig.training.rehearsal.variation import stretched
from streamsig.training.targets import smoothed
from streamsig.training.task import Task

log = logging.getLogger("streamsig")
FEW_TAKES, MOST_COMPARED = 6, 180
"""Only labels with at most `FEW_TAKES` are compared, since more outvote a wrong one."""
TYPICAL = 2.0
"""A suspect is within this many times the distance that another label's takes have from each other."""
NEARER = 0.7
"""A suspect's distance from the other label is under this share of that from a take of its own."""
STEPS, FREE_STEPS = 24, 3
"""Takes are stretched to `STEPS`. Time warping may skip `FREE_STEPS` at either end."""
PATH_WEIGHT, VELOCITY_WEIGHT = 2.0, 0.15
"""Against the pose: a hand's path, and the velocity in radii for each length of the take."""
CONFUSED = 0.25
"""The other label's share of the two in a mislabelled take, beyond the first phases, which many share."""


def suspects(task: Task) -> dict[int, int]:
    """By clip: the label that it seems to show instead of its own."""
    targets = task.targets[: task.takes]
    counts = np.bincount(targets, minlength=len(task.labels))
    compared = np.flatnonzero((counts[targets] > 1) & (counts[targets] <= FEW_TAKES))[:MOST_COMPARED]
    if len(labels := np.unique(targets[compared])) < 2:
        return {}
    outlines = np.array([_outline(task.body, native_poses(task.body, task.clips[i])) for i in compared])
    distances, members = _warped_distances(outlines), targets[compared, None] == labels
    # Mirror images are among the takes of a label that is good with either hand, and differ by design.
    exempt = np.array([task.config.label(task.labels[label]).either_hand for label in targets[compared]])
    found = {}
    while (ratios := np.where(exempt[:, None], np.inf, _ratios(distances, members))).min() < NEARER:
        row, column = np.unravel_index(ratios.argmin(), ratios.shape)
        found[int(compared[row])], members[row] = int(labels[column]), False
    return found


def confirmed(task: Task, suspected: dict[int, int], readout: StreamReadout) -> dict[int, int]:
    """The suspects that a read-out which learnt from them still takes for the other label too.

    Those of one label that seem to show the same other are judged together.
    """
    scorer, labels = readout.scorer(task.body), len(task.labels)
    seen = np.zeros((labels, labels, 2))
    for clip, other in suspected.items():
        poses, own = native_poses(task.body, task.clips[clip]), task.targets[clip]
        scorer.reset(0)
        states = scorer.step(np.zeros(len(poses), np.int64), poses)[:, :-1].sum(axis=0).reshape(labels, -1)
        seen[own, other] += states[[own, other], states.shape[1] // 3 :].sum(axis=1)
    is_confused = seen[..., 1] > CONFUSED * seen.sum(axis=2)
    return {clip: other for clip, other in suspected.items() if is_confused[task.targets[clip], other]}


def without(task: Task, takes: Collection[int]) -> Task:
    kept = [index for index in range(len(task.clips)) if index not in takes]
    clips = [task.clips[index] for index in kept]
    return replace(
        task, clips=clips, targets=task.targets[kept], folds=task.folds[kept], takes=task.takes - len(takes)
    )


def report(task: Task, left_out: dict[int, int]) -> dict[str, dict[str, str]]:
    """Warn of each take. By label and file, without its folders: the label that it looks like."""
    by_label: dict[str, dict[str, str]] = {}
    for clip, other in sorted(left_out.items()):
        name, own, shown = task.clips[clip].name, task.labels[task.targets[clip]], task.labels[other]
        log.warning("Left out %r: it looks like %r, not like the rest of %r. Check both.", name, shown, own)
        by_label.setdefault(own, {})[PurePath(name).name] = shown
    return by_label


def _outline(body: Body, poses: np.ndarray) -> np.ndarray:
    """(`STEPS`, size): the joints' places and velocities."""
    path = body.path(poses)
    places = poses[:, :-1] + PATH_WEIGHT * (path - path.mean(axis=0))[:, None]
    places = stretched(smoothed(places, body.rate), STEPS).reshape(STEPS, -1)
    return np.hstack([places, VELOCITY_WEIGHT * STEPS * np.array(np.gradient(places, axis=0))])


def _warped_distances(outlines: np.ndarray) -> np.ndarray:
    """(takes, takes) by dynamic time warping, with 0 to 2 steps of one take for each of the other."""
    squares = (outlines**2).sum(axis=2)
    totals = np.where(np.arange(STEPS) <= FREE_STEPS, 0, np.inf)
    for step in range(STEPS):
        products = np.tensordot(outlines[:, step], outlines, axes=(1, 2))
        costs = np.sqrt((squares[:, step, None, None] + squares - 2 * products).clip(0))
        totals = costs + (minimum_filter1d(totals, 3, mode="nearest", origin=1) if step else totals)
    distances = totals[..., -1 - FREE_STEPS :].min(axis=2)
    return (distances + distances.T) * (1 - np.eye(len(outlines)))


def _ratios(distances: np.ndarray, members: np.ndarray) -> np.ndarray:
    """(takes, labels): d(t, B) / max over g of min(d(t, g), d(g, B)), for the takes g of t's own label.

    d(t, B) is the mean distance to the `members` of B. The ratio is infinite unless that is within `TYPICAL`
    times their distance from each other. A label's last take has no g, and is never suspected.
    """
    counts = members.sum(axis=0)
    to_label = distances @ members / counts.clip(1)
    spreads = (to_label * members).sum(axis=0) / (counts - 1).clip(1)
    is_sibling = members @ members.T
    apart = (np.minimum(distances[..., None], to_label) * is_sibling[..., None]).max(axis=1)
    is_typical = (to_label < TYPICAL * spreads) & ~members & (apart > 0)
    return np.divide(to_label, apart, out=np.full_like(apart, np.inf), where=is_typical)
