"""Hand gestures: three takes at a webcam, SHREC 2021's streams, and still shapes taught by one person."""

import logging
from collections.abc import Iterator, Sequence
from itertools import chain, groupby

import click
import numpy as np

from benchmarks import webcam
from benchmarks.recordings import leap_shapes, shrec2021, webcam_hands
from benchmarks.tables import print_table
from streamsig.evaluation.folds import Fold
from streamsig.evaluation.metrics import event_scores
from streamsig.evaluation.outcomes import StreamOutcome, classify, replay
from streamsig.pose.recording import Recording
from streamsig.recognition.model import Model
from streamsig.training.config import Config, load_config
from streamsig.training.matching import During
from streamsig.training.task import RunOptions
from streamsig.training.train import train, train_clips

MARGIN = 0.4
COVERED, LONGEST = 0.5, 4
"""A detection covers over this share of the true span, and is at most this many times as long."""
SHAPE_TAKES = 3
Row = tuple[str, str]


def webcam_folds() -> list[Fold]:
    return [webcam.fold_of(stream.name, [stream], MARGIN) for stream in webcam_hands()]


def webcam_rows(config: Config, seed: int) -> Iterator[Row]:
    outcomes = {fold.name: webcam.outcomes(train(fold.train, config, seed), fold) for fold in webcam_folds()}
    for name, mine in (outcomes | {"all": [*chain(*outcomes.values())]}).items():
        scores = event_scores(mine)
        yield name, f"F1 {scores.f1:.3f}, recall {scores.recall:.3f}, {scores.found - scores.hits} false"


def shrec_rates(model: Model, streams: Sequence[Recording]) -> tuple[float, float]:
    """The hits and the other detections, as shares of the true gestures."""
    outcomes = [replay(model, stream, During(0)) for stream in streams]
    hits, true = sum(map(_covered, outcomes)), sum(len(outcome.truth) for outcome in outcomes)
    return hits / true, (sum(len(outcome.found) for outcome in outcomes) - hits) / true


def _covered(outcome: StreamOutcome) -> int:
    return sum(
        any(
            event.label == span.label
            and min(event.end, span.end) - max(event.start, span.start) > COVERED * (span.end - span.start)
            and event.end - event.start <= LONGEST * (span.end - span.start)
            for event in outcome.found
        )
        for span in outcome.truth
    )


def shrec_rows(config: Config, seed: int) -> Iterator[Row]:
    """Each third of the sequences is held out in turn."""
    streams, rates = shrec2021(), []
    for third in range(3):
        model = train([s for index, s in enumerate(streams) if index % 3 != third], config, seed)
        rates.append(shrec_rates(model, streams[third::3]))
        yield f"third {third + 1}", "found {:.3f}, false {:.3f}".format(*rates[-1])
    yield "all", "found {:.3f}, false {:.3f}".format(*np.mean(rates, axis=0))


def shape_rows(config: Config, seed: int) -> Iterator[Row]:
    """Each person in turn teaches with three frames a shape, and a fifth of the others' are labelled."""
    frames, shares = leap_shapes(), []
    for teacher in sorted({frame.subject for frame in frames}):
        mine = sorted((frame for frame in frames if frame.subject == teacher), key=lambda frame: frame.label)
        groups = [list(group) for _, group in groupby(mine, key=lambda frame: frame.label)]
        takes = [take for group in groups for take in group[:: -(-len(group) // SHAPE_TAKES)]]
        model = train_clips(takes, config, RunOptions(seed))
        others = [frame for frame in frames[::5] if frame.subject != teacher and frame.label in model.labels]
        shares.append(np.mean([outcome.right for outcome in classify(model, others)]))
    yield f"{len(shares)} teachers", f"{np.mean(shares):.1%}, from {min(shares):.1%} to {max(shares):.1%}"


PROTOCOLS = {"webcam": webcam_rows, "shrec": shrec_rows, "shapes": shape_rows}


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(PROTOCOLS)))
@click.option("--config", "config_name", default="default", metavar="NAME_OR_FILE", show_default=True)
@click.option("--seed", "seeds", type=int, multiple=True, default=(0, 1, 2), show_default=True)
def main(names: tuple[str, ...], config_name: str, seeds: Sequence[int]) -> None:
    logging.disable(logging.WARNING)
    config = load_config(config_name)
    rows = (
        (f"{name}: {part}", str(seed), figures)
        for name in names or PROTOCOLS
        for seed in seeds
        for part, figures in PROTOCOLS[name](config, seed)
    )
    print_table(("Measure", "Seed", "Result"), rows)


if __name__ == "__main__":
    main()
