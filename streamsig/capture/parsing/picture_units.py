"""Telling a picture's coordinates, which are positive and count from its top left corner, from others."""

from typing import Literal

import numpy as np

PictureUnit = Literal["fractions", "pixels"]
MIN_PIXELS = 20
"""No body is as wide in metres or as narrow in pixels."""
MIN_SPILLING = 0.4
"""The share of a picture that a body fills before it may reach over the top or the left edge."""


def picture_unit(points: np.ndarray) -> PictureUnit | None:
    """What the x and y of (..., 2 or more) look like. Trackers place some joints outside the picture.

    >>> picture_unit(np.array([[0.4, 0.2], [0.6, 1.1]])), picture_unit(np.array([[-0.2, 0.5], [0.2, -0.9]]))
    ('fractions', None)
    """
    places = points[..., :2].reshape(-1, 2)
    if not len(places := places[np.isfinite(places).all(axis=1)]):
        return None
    ranks = [int(share * len(places)) for share in (0.1, 0.25, 0.9)]
    low, quartile, high = np.sort(places, axis=0)[ranks]
    size = (high - low).max()
    is_centred = not places.any(axis=1).all()  # on one of its joints
    spills = size > MIN_SPILLING and low.max() > size / 10 and low.min() > -size / 6 and not is_centred
    if not (spills or ((low >= 0).all() and quartile.all())):
        return None
    if size > MIN_PIXELS:
        return "pixels"
    return "fractions" if quartile.max() < 1 and high.min() < 1.5 else None
