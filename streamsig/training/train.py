"""Training a model: both read-outs, and the decoder."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType

import numpy as np

from streamsig.pose.body import Body
from streamsig.pose.recording import Recording
from streamsig.pose.stretching import condition_clip
from streamsig.progress import Progress, between, silent
from streamsig.recognition.model import Model, Variant
from streamsig.recognition.readout import ClipReadout
from streamsig.training.calibration import calibrate
from streamsig.training.config import Config, ConfigSource, load_config
from streamsig.training.datasets import Data, as_dataset, config_for
from streamsig.training.decoding import label_settings
from streamsig.training.forecast import forecasts
from streamsig.training.preparation import prepare
from streamsig.training.rehearsal import rehearse
from streamsig.training.rehearsal.variation import mirror_order
from streamsig.training.task import Backend, ClipFit, RunOptions, Task

WEIGHED_CLIPS = 30


@dataclass(frozen=True, eq=False)
class ClipModel:
    """The clip read-out alone, for protocols and estimators that never see a stream."""

    labels: tuple[str, ...]
    body: Body
    readout: ClipReadout

    def probabilities(self, clips: Sequence[Recording]) -> np.ndarray:
        """(clips, labels)."""
        return self.readout.probabilities(self.body, [self.body.adapt(clip) for clip in clips])


def train_clips(recordings: Sequence[Recording], config: Config, run: RunOptions | None = None) -> ClipModel:
    task = prepare(recordings, config, run or RunOptions())
    return ClipModel(task.labels, task.body, _method(config).fit_clips(task).readout)


def train(
    data: Data,
    config: ConfigSource = "default",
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
    task = prepare(dataset.recordings, config, RunOptions(seed, device, backend, progress))
    clip_fit = _method(config).fit_clips(task.stage(0.1, 0.25))
    progress("Rehearsing", 0.25)
    rehearsal = rehearse(task, clip_fit.mirror)
    stream_fit = _method(config).fit_stream(task.stage(0.4, 0.9), rehearsal.episodes)
    progress("Calibrating", 0.9)
    weights = _joint_weights(task, clip_fit.mirror)
    settings = label_settings(task, rehearsal, stream_fit.phases, weights)
    decoder, attempts = calibrate(task, settings, rehearsal.episodes, stream_fit)
    live = forecasts(task, attempts, weights)
    progress("Trained", 1.0)
    variant = Variant(task.body, clip_fit.readout, stream_fit.readout, decoder, weights)
    return Model(
        config.method, task.labels, (variant,), config.in_use(), _summary(task, clip_fit) | {"live": live}
    )


def _method(config: Config) -> ModuleType:
    return import_module(f"streamsig.methods.{config.method}.fitting.fit")


def _joint_weights(task: Task, mirror: bool) -> np.ndarray:
    """(labels, points): each joint's share of how far a label's clips stray from their mean and from rest."""
    weights = np.full((len(task.labels), task.body.points), 1e-9)
    for label, row in enumerate(weights):
        for index in np.flatnonzero(task.targets == label)[:WEIGHED_CLIPS]:
            clip = task.clips[index]
            poses = condition_clip(task.body, clip, 16)[:, :-1]
            in_view = (~np.isnan(clip.points[..., 0])).mean(axis=0).ravel()
            stray = poses.var(axis=0) + 0.02 * (poses.mean(axis=0) - task.body.rest) ** 2
            row += stray.sum(axis=1) * in_view
    if mirror:
        twinned = task.twins >= 0
        weights[twinned] += weights[task.twins[twinned]][:, mirror_order(task.body)]
    weights **= 2  # the joints that move most are those that count
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


def _summary(task: Task, clip_fit: ClipFit) -> dict:
    names = np.array(task.labels, dtype=object)
    summary = task.given | {
        "subjects": task.subjects,
        "mirrored": clip_fit.mirror,
        "seed": task.run.seed,
    }
    if clip_fit.held_out is not None and (judged := clip_fit.held_out >= 0).any():
        truth, given = names[task.targets[judged]], names[clip_fit.held_out[judged]]
        mistakes = Counter(zip(truth[truth != given], given[truth != given], strict=True))
        summary["held_out_accuracy"] = round(float(np.mean(truth == given)), 4)
        summary["confused"] = [[*pair, times] for pair, times in mistakes.most_common(10)]
    return summary
