"""Laying out a confusion matrix."""

from collections import Counter
from dataclasses import dataclass

from streamsig.evaluation.metrics import Confusions
from streamsig.pose.frame import NONE


@dataclass(frozen=True)
class Cell:
    row: int
    column: int
    count: int
    share: float
    """Of its row."""


@dataclass(frozen=True)
class Matrix:
    labels: list[str]
    cells: list[Cell]
    """Only those that are not empty, so that many labels make a small page."""


def matrix(confusions: Confusions) -> Matrix:
    """Rows are true labels and columns given ones, with `none` last."""
    labels = sorted(
        {label for pair in confusions for label in pair}, key=lambda label: (label == NONE, label)
    )
    places = {label: index for index, label in enumerate(labels)}
    totals = Counter(truth for truth, _ in confusions.elements())
    cells = [
        Cell(places[truth], places[given], count, count / totals[truth])
        for (truth, given), count in confusions.items()
    ]
    return Matrix(labels, cells)
