"""What the user says about an input that does not describe itself."""

from dataclasses import dataclass
from pathlib import Path

MAX_IN_PICTURE = 16
"""The most people to look for in a picture."""


@dataclass(frozen=True)
class ReadOptions:
    format: str | None = None
    layout: str | None = None
    fps: float | None = None
    axes: str | None = None
    mirror: bool = False
    """The picture was mirrored."""
    aspect: float | None = None
    """The picture's width over its height, for coordinates that are fractions of both."""
    people: int = 1
    """How many people to look for in a picture."""
    pose_model: Path | None = None
