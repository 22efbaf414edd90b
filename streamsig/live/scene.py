"""The latest of every stream, for views that draw at their own pace."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Protocol

from streamsig.live.sinks import Sink
from streamsig.live.updates import Update
from streamsig.recognition.messages import Event, PersonState, State

if TYPE_CHECKING:
    from streamsig.pose.frame import Frame

RECENT_ACTIONS = 100


@dataclass(frozen=True, slots=True)
class Tally:
    label: str
    count: int
    progress: float


@dataclass(frozen=True, slots=True)
class Panel:
    """One stream at one moment."""

    stream: str
    frame: Frame
    persons: Sequence[int | None]
    """Who is in each row of the frame; None for a row that was not used."""
    state: State
    events: tuple[Event, ...] = ()
    """The recent actions, oldest first: each one's `start` while it is open, and then its `end`."""
    labels: Sequence[str] = ()
    fps: float = 0.0
    lag: float = 0.0
    """Seconds."""
    dropped: int = 0

    def events_of(self, one: PersonState) -> list[Event]:
        return [event for event in self.events if (event.person, event.part) == (one.person, one.part)]

    def tally(self, person: PersonState) -> Tally | None:
        """That of the person's open event, or else of their latest one whose set is still running."""
        earlier = (event.label for event in reversed(self.events_of(person)))
        running = (label for label in earlier if person.counts.get(label))
        if (label := next(running, None) if person.id is None else person.label) is None:
            return None
        return Tally(label, person.counts.get(label, 0), person.progress.get(label, 0.0))


class View(Protocol):
    def draw(self, panels: Sequence[Panel]) -> bool:
        """Show them, and tell whether the user wants to go on."""

    def close(self) -> None: ...


class Scene(Sink):
    """Another thread may call `panels` at any time."""

    def __init__(self) -> None:
        self._panels: dict[str, Panel] = {}

    def panels(self) -> list[Panel]:
        return list(self._panels.copy().values())

    def send(self, update: Update) -> None:
        if update.stats:
            for name in update.stats.streams.keys() & self._panels.keys():
                stats = update.stats.streams[name]
                self._panels[name] = replace(
                    self._panels[name], fps=stats.fps, lag=stats.lag.p50, dropped=stats.dropped
                )
        elif update.gone:
            self._panels.pop(update.stream, None)
        elif (panel := self._panels.get(update.stream)) is not None:
            self._panels[update.stream] = _updated(panel, update)
        elif update.frame is not None and update.state is not None:
            self._panels[update.stream] = _updated(
                Panel(update.stream, update.frame, (), update.state), update
            )


def _updated(panel: Panel, update: Update) -> Panel:
    events = panel.events
    if update.events:
        events = tuple({event.id: event for event in (*events, *update.events)}.values())[-RECENT_ACTIONS:]
    frame, persons = (
        (_as_filmed(update.frame), update.persons) if update.frame else (panel.frame, panel.persons)
    )
    state = update.state or panel.state
    return replace(panel, frame=frame, persons=persons, state=state, events=events, labels=update.labels)


def _as_filmed(frame: Frame) -> Frame:
    """Views mirror each picture, which suits a camera. A video's is flipped beforehand, which undoes that."""
    if not frame.from_video or frame.image is None or frame.pixels is None:
        return frame
    pixels = frame.pixels * (-1, 1) + (frame.image.shape[1], 0)
    return replace(frame, image=frame.image[:, ::-1], pixels=pixels)
