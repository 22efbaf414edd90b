"""What the user says about an input that does not describe itself."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self, get_args

from streamsig.errors import StreamsigError
from streamsig.pose.frame import Track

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
    track: Track | None = None
    """What to find in a picture. Unless it is given, that is what the model needs, or else the body."""
    pose_model: Path | None = None
    hand_model: Path | None = None

    def __post_init__(self) -> None:
        if self.track not in (None, *get_args(Track)):
            raise StreamsigError(f"track is body, hands or body+hands, not {self.track!r}.")
        if self.track == "hands" and self.people > 1:
            raise StreamsigError(
                "--track hands follows one person, because only a body tells whose a hand is. "
                "For several people, give --track body+hands."
            )

    def looking_for(self, people: int, track: Track | None = None) -> Self:
        """Options that find what a model needs: at least so many people, and `track` unless one is given."""
        people = max(self.people, people)
        if track == "hands" and people > 1:
            track = "body+hands"
        return replace(self, people=people, track=self.track or track)
