"""Training a model: both read-outs, and the decoder."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from itertools import pairwise
from types import ModuleType
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from streamsig.pose.body import Body
from streamsig.pose.recording import Recording
from streamsig.progress import Progress, between, silent
from streamsig.recognition.model import Model, Variant
from streamsig.recognition.readout import ClipReadout
from streamsig.training import mislabelled
from streamsig.training.calibration import calibrate
from streamsig.training.config import Config, ConfigLike, load_config
from streamsig.training.datasets import Data, as_dataset, config_for
from streamsig.training.decoding import joint_weights, label_settings
from streamsig.training.forecast import Forecast, forecasts
from streamsig.training.parts import by_part
from streamsig.training.preparation import prepare
from streamsig.training.rehearsal import rehearse
from streamsig.training.sides import check_mirror_pairs
from streamsig.training.task import Backend, ClipFit, RunOptions, Task


class _TrainedPart(NamedTuple):
    task: Task
    variant: Variant
    clip_fit: ClipFit
    forecasts: dict[str, Forecast]
    left_out: dict[str, dict[str, str]]


@dataclass(frozen=True, eq=False)
class ClipModel:
    """The clip read-out alone, for protocols and estimators that never see a stream."""

    labels: tuple[str, ...]
    body: Body
    readout: ClipReadout

    def probabilities(self, clips: Sequence[Recording]) -> np.ndarray:
        """(clips, labels)."""
        return self.readout.probabilities(self.body, [self.body.adapt(clip) for clip in clips])


def train_clips(
    recordings: Sequence[Recording], config: Config, run: RunOptions | None = None
) -> ClipModel | Model:
    """Labels of several parts need a whole model, which knows the part that acts in a clip."""
    task, *others = _tasks(recordings, config, run or RunOptions())
    if others:
        return _train([task, *others], config)
    return ClipModel(task.labels, task.body, _method(config).fit_clips(task).readout)


def train(
    data: Data,
    config: ConfigLike = "default",
    seed: int = 0,
    *,
    people: int | None = None,
    progress: Progress | None = None,
    device: str = "cpu",
    backend: Backend = "streamsig",
) -> Model:
    """Train on trimmed takes, labelled streams, or both.

    `data` is a path, a `Dataset`, a `Recording`, or several of them. `people` take part in each action; by
    default the config and the data say how many. `progress(what, share)` is called now and then, with a share
    that rises from 0 to 1, and cancels by raising. `device` and `backend` are for the method `psf`.
    """
    config, progress = load_config(config), progress or silent
    dataset = as_dataset(data, people or config.body.people, between(progress, 0, 0.1))
    config = config_for(dataset, config, people)
    return _train(_tasks(dataset.recordings, config, RunOptions(seed, device, backend, progress)), config)


def _tasks(recordings: Sequence[Recording], config: Config, run: RunOptions) -> list[Task]:
    """One for each part that has labels. Hands learn from mirror images, as a left one is of a right one."""
    for_hands = config.changed(body={"mirror": "always"}) if config.body.mirror == "auto" else config
    tasks = [
        prepare(examples, config if part == "body" else for_hands, run, part, recordings)
        for part, examples in by_part(recordings, config).items()
    ]
    check_mirror_pairs(config, [label for task in tasks for label in task.labels])
    return tasks


def _train(tasks: Sequence[Task], config: Config) -> Model:
    labels = sorted(label for task in tasks for label in task.labels)
    shares = pairwise(np.linspace(0.1, 1, len(tasks) + 1))
    parts = [_train_part(task.with_progress(*its)) for task, its in zip(tasks, shares, strict=True)]
    variants = tuple(
        replace(part.variant, labels=tuple(map(labels.index, part.task.labels)) if len(parts) > 1 else None)
        for part in parts
    )
    tasks[0].run.progress("Trained", 1.0)
    return Model(config.method, tuple(labels), variants, config.in_use(), _summary(parts))


def _train_part(task: Task) -> _TrainedPart:
    """If some of its takes turn out to be mislabelled, it is trained again without them."""
    suspects = mislabelled.suspects(task)
    part = _fit_part(task.with_progress(0, 0.6) if suspects else task)
    if not (left_out := mislabelled.confirmed(task, suspects, part.variant.stream)):
        return part
    part = _fit_part(mislabelled.without(task, left_out).with_progress(0.6, 1))
    return part._replace(left_out=mislabelled.report(task, left_out))


def _fit_part(task: Task) -> _TrainedPart:
    clip_fit = _method(task.config).fit_clips(task.with_progress(0, 0.15))
    task.run.progress("Rehearsing", 0.15)
    rehearsal = rehearse(task, clip_fit.mirror)
    stream_fit = _method(task.config).fit_stream(task.with_progress(0.35, 0.9), rehearsal.episodes)
    task.run.progress("Calibrating", 0.9)
    weights = joint_weights(task, clip_fit.mirror)
    settings = label_settings(task, rehearsal, stream_fit.phases, weights)
    decoder, attempts = calibrate(task, settings, rehearsal.episodes, stream_fit)
    variant = Variant(task.body, clip_fit.readout, stream_fit.readout, decoder, weights)
    return _TrainedPart(task, variant, clip_fit, forecasts(task, attempts, weights), left_out={})


def _method(config: Config) -> ModuleType:
    return import_module(f"streamsig.methods.{config.method}.fitting.fit")


def _summary(parts: Sequence[_TrainedPart]) -> dict:
    tasks, clip_fits = [part.task for part in parts], [part.clip_fit for part in parts]
    summary = {
        "examples": dict(sorted(item for task in tasks for item in task.given["examples"].items())),
        "takes": sum(task.given["takes"] for task in tasks),
        "streams": tasks[0].given["streams"],
        "subjects": max(task.subjects for task in tasks),
        "mirrored": any(fit.mirror for fit in clip_fits),
        "seed": tasks[0].run.seed,
        "parts": dict(sorted((label, task.body.part) for task in tasks for label in task.labels)),
    }
    judged = [
        (task.labels[truth], task.labels[given])
        for task, fit in zip(tasks, clip_fits, strict=True)
        if fit.held_out is not None
        for truth, given in zip(task.targets, fit.held_out, strict=True)
        if given >= 0
    ]
    if judged:
        mistakes = Counter(pair for pair in judged if pair[0] != pair[1])
        summary["held_out_accuracy"] = round(1 - mistakes.total() / len(judged), 4)
        summary["confused"] = [[*pair, times] for pair, times in mistakes.most_common(10)]
    if left_out := dict(item for part in parts for item in part.left_out.items()):
        summary["mislabelled"] = left_out
    return summary | {"live": dict(sorted(item for part in parts for item in part.forecasts.items()))}
