"""Evaluating a model, a config, or several configs on the same folds."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike, fspath
from typing import Any, overload

from streamsig.capture.options import ReadOptions
from streamsig.errors import StreamsigError
from streamsig.evaluation.protocols import examples, get_protocol, usual_rule
from streamsig.evaluation.result import Comparison, Result
from streamsig.evaluation.scoring import cross_validate, score_model
from streamsig.progress import Progress, between, divided, silent
from streamsig.recognition.model import Model
from streamsig.recognition.model_file import load
from streamsig.training.config import ConfigLike, load_config
from streamsig.training.datasets import Data, as_dataset, config_for
from streamsig.training.matching import Instant, Overlap, Rule
from streamsig.training.task import Backend, RunOptions

log = logging.getLogger("streamsig")
ModelLike = Model | str | PathLike[str]
Configs = list[ConfigLike] | tuple[ConfigLike, ...]


@overload
def evaluate(data: Data, *, config: Configs, **settings: Any) -> Comparison: ...
@overload
def evaluate(
    data: Data, model: ModelLike | None = None, *, config: ConfigLike | None = None, **settings: Any
) -> Result: ...
def evaluate(  # type: ignore[misc]
    data: Data,
    model: ModelLike | None = None,
    *,
    config: ConfigLike | Configs | None = None,
    protocol: str | None = None,
    folds: int | None = None,
    group_by: str | None = None,
    clips: bool = False,
    iou: float | None = None,
    within: float | None = None,
    sensitivity: float = 0.5,
    people: int | None = None,
    seed: int = 0,
    device: str = "cpu",
    backend: Backend = "streamsig",
    options: ReadOptions | None = None,
    progress: Progress | None = None,
) -> Result | Comparison:
    """Score a trained `model` on all of `data`, or train and score a `config` under a `protocol`.

    A list of configs gives a `Comparison`. With neither, the starter model is scored if it knows every label,
    and else the default config. `data` and `progress` are as in `train`, and `options` describe the files.
    The other arguments are the options of `streamsig evaluate`.
    """
    trains = config is not None or any((protocol, folds, group_by, people))
    if model is not None and trains:
        raise StreamsigError(
            "--model scores a trained model on all of the data set. --config, --protocol, --folds, "
            "--group-by and --people train new ones. Give one or the other."
        )
    if sum((clips, iou is not None, within is not None)) > 1:
        raise StreamsigError("Give only one of --clips, --iou and --within.")
    if not (
        (iou is None or 0 < iou <= 1) and (within is None or within > 0) and (folds is None or folds > 1)
    ):
        raise StreamsigError("`iou` is above 0 and at most 1, `within` above 0, and `folds` 2 or more.")

    def rule(usual: Rule | None) -> Rule | None:
        return None if clips else Overlap(iou) if iou else Instant(within) if within else usual

    is_comparison, progress = isinstance(config, list | tuple), progress or silent
    listed = config if isinstance(config, list | tuple) else ["default" if config is None else config]
    configs = {name: load_config(each) for name, each in zip(_names(listed), listed, strict=True)}
    track = options.track if options else None
    trained = None if trains else model if isinstance(model, Model) else load(model, track=track)
    in_action = trained.people if trained else people or max(each.body.people for each in configs.values())
    if trained:
        options = (options or ReadOptions()).looking_for(trained.people, trained.track)
    dataset = as_dataset(data, in_action, between(progress, 0, 0.1), options)
    progress = between(progress, 0.1, 1)

    if trained and (model or {clip.label for clip in examples(dataset, None)} <= set(trained.labels)):
        outcomes = score_model(trained, dataset, rule(usual_rule(dataset)), sensitivity, progress)
        name = "given model" if isinstance(model, Model) else fspath(model or "starter model")
        return Result.of(outcomes, dataset.name, name, None)
    chosen = get_protocol(dataset, protocol, folds, group_by)
    chosen = replace(chosen, rule=rule(chosen.rule))
    configs = {name: config_for(dataset, each, people) for name, each in configs.items()}
    log.info("Training and scoring under the protocol %s: %s.", chosen.name, chosen.description)
    results = []
    for (name, each), share in zip(configs.items(), divided(progress, len(configs)), strict=True):
        run = RunOptions(seed, device, backend, share)
        outcomes = cross_validate(dataset, chosen, each, run, sensitivity)
        results.append(Result.of(outcomes, dataset.name, name, chosen.name))
    return Comparison(results) if is_comparison else results[0]


def _names(configs: Sequence[ConfigLike]) -> list[str]:
    """A config that is no name or file goes by its place in the list."""
    names = [
        f"config {fspath(config) if isinstance(config, str | PathLike) else place}"
        for place, config in enumerate(configs, 1)
    ]
    if not names or len(set(names)) < len(names):
        raise StreamsigError("Give one config or more, and each of them once.")
    return names
