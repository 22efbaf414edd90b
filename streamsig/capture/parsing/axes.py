"""Taking a file's axes to ours."""

import re

import numpy as np

from streamsig.errors import StreamsigError
from streamsig.pose.layouts import Layout

NAMED_AXES = {"kinect": "x,y,z", "y-up": "x,y,z", "image": "-x,-y,z", "y-down": "-x,-y,z", "z-up": "x,z,-y"}


def parse_axes(axes: str) -> tuple[list[int], list[float]]:
    """The file's column and sign for each of our axes. Of two axes named, the third is z.

    >>> parse_axes("x,z,-y")
    ([0, 2, 1], [1.0, 1.0, -1.0])
    """
    text = re.sub(r"[\s,()]", "", NAMED_AXES.get(axes.lower(), axes.lower()))
    terms = re.findall(r"([-+]?)([xyz])", text)
    columns = ["xyz".index(letter) for _, letter in terms]
    if not re.fullmatch(r"([-+]?[xyz]){2,3}", text) or len(set(columns)) < len(columns):
        raise StreamsigError(
            f"Cannot understand --axes {axes!r}. Give the input's axes that point to the person's right, "
            f"up and away from the camera, such as -x,-y,z; or one of {', '.join(NAMED_AXES)}."
        )
    signs = [-1.0 if sign == "-" else 1.0 for sign, _ in terms]
    return (columns, signs) if len(columns) == 3 else ([*columns, 3 - sum(columns)], [*signs, 1.0])


def reversed_axes(axes: str, which: str) -> str:
    """`axes` with some of our axes turned round.

    >>> reversed_axes("z-up", "xz")
    '-x,z,y'
    """
    terms = zip("xyz", *parse_axes(axes), strict=True)
    return ",".join("-" * ((sign < 0) != (ours in which)) + "xyz"[column] for ours, column, sign in terms)


def to_our_axes(points: np.ndarray, axes: str) -> np.ndarray:
    """(..., 2 or 3) in our axes."""
    columns, signs = parse_axes(axes)
    dims = points.shape[-1]
    if max(columns[:dims]) >= dims:
        raise StreamsigError(f"--axes {axes} needs a z axis, and the input is 2D. Name x and y only.")
    return points[..., columns[:dims]] * signs[:dims] + 0.0  # adding zero turns -0.0 into 0.0


def unmirror(
    layout: Layout, points: np.ndarray, confidence: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray | None]:
    """(poses, joints, dims) in our axes that were found in a mirrored picture, as they really were."""
    twins = list(layout.mirrored)
    return to_our_axes(points[:, twins], "-x,y,z"), None if confidence is None else confidence[:, twins]
