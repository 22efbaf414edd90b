"""What a page can ask for, as JSON with the name of the class under `type`."""

from typing import Annotated, Literal

import msgspec

from streamsig.pose.frame import Track
from streamsig.pose.parts import PartName

Seconds = Annotated[float, msgspec.Meta(ge=0.2, le=120)]
OutputKind = Literal["keys", "websocket", "osc", "zeromq"]


class _Command(msgspec.Struct, frozen=True, tag=True, forbid_unknown_fields=True):
    pass


class Refresh(_Command, frozen=True):
    """Look for what other programs have changed in the folder."""


class Undo(_Command, frozen=True):
    pass


class ChooseSource(_Command, frozen=True):
    id: str
    track: Track


class Act(_Command, frozen=True):
    """A request to the synthetic performer."""

    label: str


class AddGesture(_Command, frozen=True):
    name: str


class RenameGesture(_Command, frozen=True):
    label: str
    name: str


class DeleteGesture(_Command, frozen=True):
    label: str


class Configure(_Command, frozen=True):
    label: str
    sensitivity: Annotated[float, msgspec.Meta(ge=0, le=1)] | None = None
    either_hand: bool | None = None


class Record(_Command, frozen=True):
    label: str
    takes: Annotated[int, msgspec.Meta(ge=1, le=100)]
    seconds: Seconds
    countdown: Seconds


class StopRecording(_Command, frozen=True):
    pass


class Trim(_Command, frozen=True):
    name: str
    start: float
    end: float


class Delete(_Command, frozen=True):
    name: str


class Correct(_Command, frozen=True):
    """An event was really `label`, or nothing if that is `none`."""

    key: int
    label: str


class Missed(_Command, frozen=True):
    label: str


class LabelledSpan(msgspec.Struct, frozen=True):
    start: float
    end: float
    label: str
    person: Annotated[int, msgspec.Meta(ge=0)] | None = None
    part: PartName | None = None


class SaveLabels(_Command, frozen=True):
    name: str
    spans: list[LabelledSpan]


class SetOutput(_Command, frozen=True):
    kind: OutputKind
    on: bool
    setting: str | dict[str, str]


Command = (
    Refresh
    | Undo
    | ChooseSource
    | Act
    | AddGesture
    | RenameGesture
    | DeleteGesture
    | Configure
    | Record
    | StopRecording
    | Trim
    | Delete
    | Correct
    | Missed
    | SaveLabels
    | SetOutput
)
