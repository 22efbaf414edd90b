"""Framing stick figures, which may come in any unit and stand anywhere."""

import numpy as np

from streamsig.pose.layouts import Layout

SETTLING_SECONDS = 12.0
BODY_ROOM, HAND_ROOM = np.array([(-0.2, -0.3), (0.2, 0.06)]), np.array([(-0.8, -0.6), (0.8, 0.4)])
"""How far the view reaches left and up, then right and down, as a share of the figures' extent."""


class SteadyView:
    """It widens at once to keep every joint in view, and otherwise moves slowly."""

    def __init__(self) -> None:
        self._view: np.ndarray | None = None
        self._time = 0.0

    def around(self, flat: np.ndarray, layout: Layout, time: float) -> np.ndarray:
        """[[left, top], [right, bottom]] for (people, joints, 2) on a screen."""
        if np.isnan(flat).all():
            return np.array([(0.0, 0.0), (1.0, 1.0)]) if self._view is None else self._view
        bounds = np.array([np.nanmin(flat, axis=(0, 1)), np.nanmax(flat, axis=(0, 1))])
        extent = max(np.ptp(bounds, axis=0).max(), 1e-9)
        roomy = bounds + extent * (HAND_ROOM if layout.is_only_hands else BODY_ROOM)
        if self._view is None or np.abs(self._view - roomy).max() > 3 * extent:
            self._view = roomy
        self._view += (roomy - self._view) * min(abs(time - self._time) / SETTLING_SECONDS, 1)
        self._time, margin = time, 0.05 * extent
        self._view = np.array(
            [np.minimum(self._view[0], bounds[0] - margin), np.maximum(self._view[1], bounds[1] + margin)]
        )
        return self._view
