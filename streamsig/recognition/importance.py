"""What a read-out tells `explain` about where its weight lies."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Importance:
    """How much each label relies on one family of features, by stretch of time and group of joints."""

    moving: bool
    """Whether the features describe how a pose changes, rather than the pose itself."""
    groups: np.ndarray
    """(groups, size): indices of the body's points. Size 1 is single joints, 2 pairs, 3 triples."""
    spans: np.ndarray
    """(spans, 2): start and end, as shares of the clip. A sampled frame starts where it ends."""
    weight: np.ndarray
    """(labels, spans, groups), not negative: such as the mean absolute weight of standardised features."""
