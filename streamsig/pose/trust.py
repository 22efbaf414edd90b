"""Telling the joints that a sensor saw from those that it lost."""

import warnings

import numpy as np

from streamsig.kernels import compact, kernel
from streamsig.pose.frame import MAX_COORDINATE, MIN_CONFIDENCE
from streamsig.pose.layouts import Layout


def ignoring_unseen() -> warnings.catch_warnings:
    """Within it, NumPy does not warn of statistics over joints that are never seen."""
    return warnings.catch_warnings(action="ignore", category=RuntimeWarning)


def trusted(points: np.ndarray, confidence: np.ndarray | None, layout: Layout) -> np.ndarray:
    """A float64 copy of (..., joints, dims) in which every joint not to be believed is wholly NaN.

    Sensors report a lost joint as NaN, with a low confidence or as exact zeros. A joint on the body's
    middle may really be at zero, in data centred on it, so it counts as lost only if all others are.
    """
    rows = np.array(points, dtype=np.float64, order="C")
    if confidence is not None:
        rows[confidence < MIN_CONFIDENCE] = np.nan
    _blank_lost_joints(rows.reshape(-1, *rows.shape[-2:]), layout.is_sided)
    return rows


@kernel(nogil=False)
def _blank_lost_joints(people: np.ndarray, is_sided: np.ndarray) -> None:
    compact()
    for person in people:
        anywhere = False
        for joint in range(len(person)):
            reach = 0.0
            for value in person[joint]:
                reach += abs(value)
            if not reach < MAX_COORDINATE or (reach == 0 and is_sided[joint]):
                person[joint] = np.nan
            elif reach > 0:
                anywhere = True
        if not anywhere:
            person[:] = np.nan
