"""Telling a picture's coordinates, which are positive and count from its top left corner, from others."""

from typing import Literal

import numpy as np

PictureUnit = Literal["fractions", "pixels"]
MIN_PIXELS = 20
"""No body is as wide in metres or as narrow in pixels."""


def picture_unit(points: np.ndarray) -> PictureUnit | None:
    """What the x and y of (..., 2 or more) look like. Trackers place some joints outside the picture.

    >>> picture_unit(np.array([[0.4, 0.2], [0.6, 1.1]])), picture_unit(np.array([[-0.2, 0.5], [0.2, -0.9]]))
    ('fractions', None)
    """
    places = points[..., :2].reshape(-1, 2)
    if not len(places := places[np.isfinite(places).all(axis=1)]):
        return None
    low, quartile, high = np.quantile(places, [0.1, 0.25, 0.9], axis=0)
    if (low < 0).any() or not quartile.all():
        return None
    if (high - low).max() > MIN_PIXELS:
        return "pixels"
    return "fractions" if quartile.max() < 1 and high.min() < 1.5 else None
