"""What every source yields: the people seen at one moment."""

from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np

from streamsig.errors import StreamsigError
from streamsig.pose.layouts import Layout

NONE = "none"
MAX_PEOPLE = 256
MIN_CONFIDENCE = 0.3
MAX_COORDINATE = 1e12
Track = Literal["body", "hands", "body+hands"]
"""What to find in a picture."""


@dataclass(frozen=True, slots=True, eq=False)
class Frame:
    """Poses in the product's axes: for a person facing the camera +x is their right, +y up, +z away."""

    time: float
    """Seconds, on the source's own clock."""
    layout: Layout
    points: np.ndarray
    """(people, joints, 2 or 3) float64 in any unit; NaN is missing. No rows: nobody is there."""
    confidence: np.ndarray | None = None
    """(people, joints), from 0 to 1; NaN is unknown."""
    ids: tuple[int | str, ...] | None = None
    """The source's own name for each person, if it tracks them."""
    labels: tuple[str, ...] | None = None
    """What each person is doing, in a labelled recording."""
    stream: str = "stream"
    image: np.ndarray | None = None
    """The picture, (height, width, 3) BGR, from a camera or a video."""
    pixels: np.ndarray | None = None
    """(people, joints, 2): where the joints are in `image`."""
    from_video: bool = False
    """Whether `image` is from a file, and so not to be shown as in a mirror."""

    @classmethod
    def checked(cls, time: Any, layout: Layout, points: Any, confidence: Any = None, ids: Any = None) -> Self:
        """From a caller's own values: `points` is (joints, dims), (people, joints, dims) or empty."""
        try:
            time = float(time)
            points = np.asarray([] if points is None else points, dtype=float)
            confidence = None if confidence is None else np.asarray(confidence, dtype=float)
        except (TypeError, ValueError) as error:
            raise StreamsigError(f"Time, points and confidence must be numbers or arrays: {error}") from error
        if not points.size:
            return cls(time, layout, np.empty((0, len(layout), 3)))
        if points.ndim not in (2, 3) or points.shape[-2] != len(layout) or points.shape[-1] not in (2, 3):
            raise StreamsigError(
                f"The layout {layout.name} takes points of shape ({len(layout)}, 2 or 3), or several; "
                f"got {points.shape}."
            )
        if confidence is not None and confidence.shape != points.shape[:-1]:
            raise StreamsigError(f"Confidence needs the shape {points.shape[:-1]}; got {confidence.shape}.")
        if points.ndim == 2:
            points, confidence = points[None], None if confidence is None else confidence[None]
        if ids is not None and len(ids) != len(points):
            raise StreamsigError(f"There are {len(points)} people and {len(ids)} ids.")
        return cls(time, layout, points, confidence, None if ids is None else tuple(ids))
