"""The signature paper's figures beside ours: `python -m benchmarks.psf_papers [TABLE...] [--epochs N]`."""

import argparse
import resource
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from benchmarks.tables import Row, dataset, print_table
from streamsig.evaluation.protocols import get_protocol
from streamsig.evaluation.scoring import cross_validate
from streamsig.pose.recording import Recording
from streamsig.training.config import Config, load_config
from streamsig.training.matching import Overlap
from streamsig.training.train import train_clips

EPOCHS = 100
"""A third of the paper's 300."""
FRAME_RATES = (6, 12, 18, 24, 30, 42, 60, 90)
DRAWS = 3
PAIRS, TRIPLES = {"size": 2, "level": 2}, {"size": 3, "level": 3}
STILL_PAIRS, STILL_TRIPLES = PAIRS | {"temporal": False}, TRIPLES | {"temporal": False}
ABLATION = [
    ("S-J", 48.9, [], 0),
    ("S-J, S-P", 68.4, [STILL_PAIRS], 0),
    ("S-J, S-T", 68.7, [STILL_TRIPLES], 0),
    ("S-J, S-P, S-T", 69.2, [STILL_PAIRS, STILL_TRIPLES], 0),
    ("S-J, T-J", 62.0, [], 5),
    ("S-J, S-P, S-T, T-J", 73.5, [STILL_PAIRS, STILL_TRIPLES], 5),
    ("S-J, S-P, T-J, T-S of pairs", 79.1, [PAIRS], 5),
    ("S-J, S-T, T-J, T-S of triples", 78.3, [TRIPLES], 5),
]
"""The rows of Table 4: features, the paper's accuracy, the subposes, and the level of T-J-PSF."""


def config(epochs: int, people: int = 1, **changes: Any) -> Config:
    return load_config("psf").changed(body={"people": people}, psf={"network": {"epochs": epochs}, **changes})


@cache
def accuracy(name: str, protocol: str, settings: Config) -> float:
    data = dataset(name)
    return 100 * cross_validate(data, get_protocol(data, protocol), settings).clip_scores().accuracy


def jhmdb(epochs: int = EPOCHS) -> Iterator[Row]:
    yield Row("psf, JHMDB-14 (the paper: 21 classes)", 80.4, accuracy("jhmdb", "splits", config(epochs)))


def sbu(epochs: int = EPOCHS) -> Iterator[Row]:
    yield Row("psf, SBU (triples sampled)", 96.8, accuracy("sbu", "five-folds", config(epochs, people=2)))


def ablation(epochs: int = EPOCHS) -> Iterator[Row]:
    for features, paper, subposes, level in ABLATION:
        settings = config(epochs, subposes=subposes, joint_paths={"level": level})
        yield Row(features, paper, accuracy("jhmdb", "splits", settings))
    yield Row("all", 80.4, accuracy("jhmdb", "splits", config(epochs)))


def frame_rates(epochs: int = EPOCHS) -> Iterator[Row]:
    """Figure 7: T-J-PSF of whole clips, trained at 30 fps and tested with frames dropped or repeated."""
    data = dataset("jhmdb")
    fold = get_protocol(data, "splits").folds(data)[0]
    for part in ("independent", "dependent"):
        settings = config(epochs, coordinates=False, subposes=[], joint_paths={"depth": 1, "time": part})
        model = train_clips(fold.train, settings)
        truth = np.tile([model.labels.index(clip.label) for clip in fold.test], DRAWS)
        for rate in FRAME_RATES:
            random = np.random.default_rng(rate)
            clips = [_at_rate(clip, rate, random) for clip in list(fold.test) * DRAWS]
            right = model.probabilities(clips).argmax(axis=1) == truth
            yield Row(f"time-{part} terms at {rate} fps", None, 100 * right.mean())


def _at_rate(clip: Recording, rate: int, random: np.random.Generator) -> Recording:
    """Random frames dropped or repeated. As in the paper, time then counts frames, so the speed changes."""
    frames = len(clip.times)
    count = max(2, round(frames * rate / 30))
    chosen = np.concatenate(
        [random.permutation(frames)[:count], random.integers(frames, size=max(0, count - frames))]
    )
    return replace(clip.select(np.sort(chosen)), times=np.arange(count) / 30)


def live(epochs: int = EPOCHS) -> Iterator[Row]:
    data = dataset("precog")
    protocol = replace(get_protocol(data, "streams"), rule=Overlap(0.25))
    # The epochs are the clip read-out's, which streams do not use.
    scores = cross_validate(data, protocol, config(epochs=1, subposes=[PAIRS])).event_scores()
    yield Row("psf with pairs, live on PRECOG: event F1 at IoU 0.25", None, 100 * scores.f1)
    yield Row("Median delay of a start, ms", None, 1000 * (scores.median_delay or 0))


TABLES: dict[str, Callable[..., Iterable[Row]]] = {
    "jhmdb": jhmdb,
    "sbu": sbu,
    "ablation": ablation,
    "frame-rates": frame_rates,
    "psf-live": live,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=f"any of {', '.join(TABLES)}")
    parser.add_argument("--epochs", type=int, default=EPOCHS)
    arguments = parser.parse_args()
    for name in arguments.tables or TABLES:
        start, rows = time.process_time(), TABLES[name](arguments.epochs)
        cells = ((row.measure, f"{row.paper or ''}", f"{row.ours:.1f}") for row in rows)
        print_table([name, "Paper", "Ours"], cells)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        print(f"\n{time.process_time() - start:.0f} s of processor time; {peak:.1f} GB at the peak so far")


if __name__ == "__main__":
    main()
