"""What the accuracy benchmarks share: their data, and tables in Markdown."""

import logging
import os
import sys
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from streamsig.training.datasets import load_dataset
from streamsig.training.datasets.dataset import Dataset


class Row(NamedTuple):
    """A paper's figure beside ours, in percent."""

    measure: str
    paper: float | None
    ours: float


def data_folder() -> Path:
    if not os.environ.get("STREAMSIG_DATA"):
        sys.exit("Set STREAMSIG_DATA to the folder that holds the data sets; see docs/papers.md.")
    return Path(os.environ["STREAMSIG_DATA"])


@cache
def dataset(name: str) -> Dataset:
    """Loaded quietly, so that no note breaks a table; `streamsig info` says what is left out."""
    logging.disable(logging.WARNING)
    try:
        return load_dataset(data_folder() / name)
    finally:
        logging.disable(logging.NOTSET)


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Each row is printed as soon as it has been measured."""
    print(f"\n| {' | '.join(header)} |\n|{' --- |' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
