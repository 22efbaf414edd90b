"""Recording takes after a countdown, with no need to touch the computer between them."""

from typing import Any

from streamsig.capture.sources.performer import PerformerSource
from streamsig.live.session import Session
from streamsig.live.teaching.sequence import TakeSequence, plan_takes
from streamsig.pose.frame import NONE, Frame
from streamsig.studio.commands import Record
from streamsig.studio.library import Library

LEAD_IN_SECONDS = 0.2
"""The performer rests this long at the start of a take."""


class Prompter:
    """While it runs, the session counts as recording, so no gesture presses a key."""

    def __init__(
        self, order: Record, library: Library, session: Session, performer: PerformerSource | None
    ) -> None:
        self.label, self._library = order.label, library
        self._performer = performer if performer and order.label in performer.names else None
        prompts = plan_takes([order.label], order.takes, order.seconds, rest=0)
        self._sequence = TakeSequence(prompts, library.take_folder(order.label), order.countdown)
        self._has_acted = False
        self._open_take = session.begin_take()

    @property
    def finished(self) -> bool:
        return self._sequence.finished

    @property
    def warning(self) -> str:
        """What was amiss with the last take, if anything."""
        return "" if self._sequence.note.startswith("Saved") else self._sequence.note

    def push(self, frame: Frame) -> None:
        sequence, prompt = self._sequence, self._sequence.take
        if prompt is None:
            return
        sequence.push(frame)
        if prompt.path:
            self._library.add_take(self.label, prompt.path)
        if self._performer and not sequence.recording:
            self._performer.get_ready(self.label)
            self._has_acted = False
        elif (
            self._performer and not self._has_acted and prompt.seconds - sequence.remaining > LEAD_IN_SECONDS
        ):
            self._performer.act(self.label)
            self._has_acted = True
        self._open_take.frames.clear()  # the sequence keeps its own

    def close(self) -> None:
        self._open_take.abandon()
        if self._performer:
            self._performer.get_ready(NONE)

    def view(self) -> dict[str, Any] | None:
        if (prompt := self._sequence.take) is None:
            return None
        sequence = self._sequence
        return {
            "label": self.label,
            "number": sequence.index + 1,
            "takes": len(sequence.takes),
            "recording": sequence.recording,
            "remaining": round(sequence.remaining, 1),
            "seconds": prompt.seconds,
            "advice": sequence.advice,
            "note": "" if sequence.recording else self.warning,
        }
