"""Gestures taught from a few takes: what is found, and what fires when it should not."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import click

from benchmarks import webcam
from benchmarks.recordings import talking
from benchmarks.tables import dataset, print_table
from streamsig.evaluation.folds import Fold
from streamsig.evaluation.metrics import event_scores
from streamsig.evaluation.outcomes import StreamOutcome
from streamsig.evaluation.protocols import get_protocol
from streamsig.evaluation.scoring import Evaluation, score_fold
from streamsig.recognition.model import Model
from streamsig.training.config import Config, load_config
from streamsig.training.train import train

HEADER = (
    "Measure",
    "Seed",
    "Sensitivity",
    "F1",
    "Recall",
    "False",
    "Delay, s",
    "Calibration error",
    "Others",
)
Trained = Sequence[tuple[Model, Fold]]
Part = tuple[str, Sequence[StreamOutcome], str]
"""A name, the outcomes on taught gestures, and how often other motion fired."""


def webcam_parts(trained: Trained, sensitivity: float) -> Iterator[Part]:
    outcomes = [webcam.outcomes(model, fold, sensitivity) for model, fold in trained]
    rates = [webcam.events_a_minute(model, talking(), sensitivity) for model, _ in trained]
    for (_, fold), mine, rate in zip(trained, outcomes, rates, strict=True):
        yield fold.name, mine, f"{rate:.3f} a minute"
    yield "all", [outcome for mine in outcomes for outcome in mine], f"{sum(rates) / len(rates):.3f} a minute"


def msrc_parts(protocol: str, trained: Trained, sensitivity: float) -> Iterator[Part]:
    rule = get_protocol(dataset("msrc12"), protocol).rule
    folds = [score_fold(model, replace(fold, train=()), rule, sensitivity) for model, fold in trained]
    people = [int(fold.name.split(",")[0].split()[1]) for _, fold in trained]
    parts = {
        "odd people": [person % 2 for person in people],
        "even people": [1 - person % 2 for person in people],
    }
    if protocol == "untaught":
        parts |= {
            half: [half in fold.name for _, fold in trained] for half in ("odd gestures", "even gestures")
        }
    for name, chosen in (parts | {"all": people}).items():
        evaluation = Evaluation([fold for fold, is_in in zip(folds, chosen, strict=True) if is_in])
        share = evaluation.untaught_share()
        yield name, evaluation.streams, "" if share is None else f"{share:.1%}"


def msrc(protocol: str) -> tuple[Callable[[], list[Fold]], Callable[[Trained, float], Iterator[Part]]]:
    return lambda: get_protocol(dataset("msrc12"), protocol).folds(dataset("msrc12")), partial(
        msrc_parts, protocol
    )


PROTOCOLS = {
    "webcam": (webcam.folds, webcam_parts),
    **{f"mislabelled-{n}": (partial(webcam.mislabelled_folds, n), webcam_parts) for n in (1, 2)},
    **{protocol: msrc(protocol) for protocol in ("untaught", "teaching", "teaching-one")},
}


def rows(name: str, config: Config, seed: int, sensitivities: Sequence[float]) -> Iterator[Sequence[str]]:
    folds, parts = PROTOCOLS[name]
    trained = [(train(fold.train, config, seed), fold) for fold in folds()]
    for sensitivity in sensitivities:
        for part, outcomes, others in parts(trained, sensitivity):
            scores = event_scores(outcomes)
            figures = (f"{scores.f1:.3f}", f"{scores.recall:.3f}", str(scores.found - scores.hits))
            timing = (f"{scores.median_delay:.2f}", f"{scores.calibration_error:.3f}")
            yield f"{name}: {part}", str(seed), f"{sensitivity:g}", *figures, *timing, others


@click.command(help=f"{__doc__} To compare configs, give several sensitivities and match the false events.")
@click.argument("names", nargs=-1, type=click.Choice(list(PROTOCOLS)))
@click.option("--config", "config_name", default="default", metavar="NAME_OR_FILE", show_default=True)
@click.option("--seed", "seeds", type=int, multiple=True, default=tuple(range(6)), show_default=True)
@click.option("--sensitivity", "sensitivities", type=float, multiple=True, default=(0.5,), show_default=True)
def main(
    names: tuple[str, ...], config_name: str, seeds: Sequence[int], sensitivities: Sequence[float]
) -> None:
    logging.disable(logging.INFO)
    config = load_config(config_name)
    measured = (rows(name, config, seed, sensitivities) for name in names or PROTOCOLS for seed in seeds)
    print_table(HEADER, (row for group in measured for row in group))


if __name__ == "__main__":
    main()
