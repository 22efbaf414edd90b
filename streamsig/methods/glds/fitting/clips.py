"""Fitting the clip read-out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import log_softmax

from streamsig.methods.glds.clip import ClipReadout, ClipSystem, take_bases
from streamsig.methods.glds.fitting.design import check_memory, clip_systems
from streamsig.methods.glds.fitting.dictionary import draw_examples, fit_dictionary
from streamsig.methods.glds.views import takes_of
from streamsig.pose.body import Body
from streamsig.pose.recording import Recording
from streamsig.progress import Progress, silent
from streamsig.training.task import ClipFit, Task
from streamsig.training.workers import chunked, map_chunks

CHUNK = 64
EXAMPLES_PER_ATOM = 5
HELD_OUT_TAKES = 200
"""Folds are held out until this many takes have been scored."""
SHARPNESS = np.geomspace(1, 200, 40)
USUAL_SHARPNESS = 10.0


@dataclass(frozen=True, eq=False)
class _Examples:
    """Takes, and after them any mirror images."""

    bases: list[np.ndarray]
    targets: np.ndarray
    folds: np.ndarray
    real: np.ndarray


def fit_clips(task: Task) -> ClipFit:
    """Inner folds say how sure a residual is and, if it is left open, whether mirror images help."""
    settings, rng = task.config.glds, np.random.default_rng(task.run.seed)
    systems = clip_systems(settings, task.body)
    takes = takes_of(task.clips, systems[0].descriptor.views)
    drawn = draw_examples(task.targets[[take[0] for take in takes]], settings.atoms, EXAMPLES_PER_ATOM, rng)
    takes = [takes[index] for index in drawn]
    choices = {"never": [False], "always": [True], "auto": [False, True]}[task.config.body.mirror]
    examples = _examples(task, systems, takes, True in choices)

    trials = {mirror: _held_out(task, systems, examples, examples.real | mirror) for mirror in choices}
    losses = {mirror: _losses(found, examples.targets[rows]) for mirror, (rows, found) in trials.items()}
    mirror = min(choices, key=lambda choice: losses[choice].min())
    held_out = np.full(len(task.clips), -1)
    for row, residuals in zip(*trials[mirror], strict=True):
        held_out[takes[row]] = residuals.argmin()
    sharpness = float(SHARPNESS[losses[mirror].argmin()])
    return ClipFit(_readout(task, systems, examples, examples.real | mirror, sharpness), mirror, held_out)


def all_bases(
    systems: Sequence[ClipSystem],
    body: Body,
    takes: Sequence[Sequence[Recording]],
    progress: Progress = silent,
) -> list[np.ndarray]:
    """As `take_bases`, on all workers, and refused if they would not fit in memory."""
    check_memory([system.descriptor for system in systems], body, len(takes), "glds")
    chunks = map_chunks(
        partial(take_bases, systems, body), chunked(takes, CHUNK), "Fitting systems", progress
    )
    return [np.concatenate(parts) for parts in zip(*chunks, strict=True)]


def _examples(task: Task, systems: Sequence[ClipSystem], takes: list[list[int]], mirror: bool) -> _Examples:
    firsts = np.array([take[0] for take in takes])
    has_image = np.flatnonzero((task.mirror_labels[task.targets[firsts]] >= 0) & mirror)
    clips = [[task.clips[index] for index in take] for take in takes]
    clips += [[clip.mirrored() for clip in clips[row]] for row in has_image]
    return _Examples(
        all_bases(systems, task.body, clips, task.progress(0, 0.8)),
        np.concatenate([task.targets[firsts], task.mirror_labels[task.targets[firsts[has_image]]]]),
        np.concatenate([task.folds[firsts], task.folds[firsts[has_image]]]),
        np.arange(len(clips)) < len(takes),
    )


def _readout(
    task: Task, systems: tuple[ClipSystem, ...], examples: _Examples, used: np.ndarray, sharpness: float
) -> ClipReadout:
    dictionaries = tuple(
        fit_dictionary(bases[used], examples.targets[used], task.config.glds) for bases in examples.bases
    )
    return ClipReadout(systems, dictionaries, len(task.labels), sharpness)


def _held_out(
    task: Task, systems: tuple[ClipSystem, ...], examples: _Examples, used: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Some real examples, and their residuals under dictionaries that did not see their fold."""
    rows, residuals = np.empty(0, int), np.empty((0, len(task.labels)))
    for fold in np.unique(examples.folds):
        inside = examples.folds == fold
        known = np.isin(examples.targets, examples.targets[examples.real & ~inside])
        scored = np.flatnonzero(inside & examples.real & known)
        if len(scored) and len(rows) < HELD_OUT_TAKES:
            readout = _readout(task, systems, examples, used & ~inside, USUAL_SHARPNESS)
            found = readout.residuals([bases[scored] for bases in examples.bases])
            rows, residuals = np.concatenate([rows, scored]), np.concatenate([residuals, found])
    return rows, residuals


def _losses(residuals: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The log loss at each `SHARPNESS`, with a pull towards the usual one that decides when takes are few."""
    logs = log_softmax(-SHARPNESS[:, None, None] * residuals, axis=2)[:, np.arange(len(targets)), targets]
    return np.log(SHARPNESS / USUAL_SHARPNESS) ** 2 - logs.sum(axis=1)
