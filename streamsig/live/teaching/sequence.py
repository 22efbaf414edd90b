"""The prompted takes of `streamsig record`. They run on the source's clock, so any source can drive them."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil
from pathlib import Path

from streamsig.capture.names import printable
from streamsig.live.takes import from_time_zero
from streamsig.live.teaching.folder import TakeFolder
from streamsig.live.teaching.visibility import BODY, nobody_advice, out_of_view
from streamsig.pose.clock import Clock, Tick
from streamsig.pose.frame import NONE, Frame

log = logging.getLogger("streamsig")
MIN_SHARE_PRESENT = {"body": 0.8, "hand": 0.4}
"""Of a take. A swipe often carries a hand out of the picture."""
MIN_SHARE_SEEN = 0.25
PATIENCE_SECONDS = 2.0
_ADVICE = {
    ("body", "gesture"): "Start at rest, do it once, and come back to rest.",
    ("body", "rest"): "Do none of the gestures: shift about, look around, touch your face.",
    ("hand", "gesture"): "Hold your hand up relaxed, do it once, and relax it again.",
    ("hand", "rest"): "Do none of the gestures: keep a hand in view, and fidget with it.",
}


@dataclass
class Prompt:
    """One take that is asked for."""

    label: str
    title: str
    seconds: float
    path: Path | None = None
    """Where it has been saved."""


def plan_takes(labels: Sequence[str], takes: int, seconds: float, rest: float) -> list[Prompt]:
    plan = [
        Prompt(label, f"{label}, take {n + 1} of {takes}", seconds) for label in labels for n in range(takes)
    ]
    return [*plan, Prompt(NONE, "rest", rest)] if rest else plan


class TakeSequence:
    """Counts down, records and saves each take. After the last, `review` seconds remain to redo it."""

    def __init__(self, takes: list[Prompt], folder: TakeFolder, countdown: float, review: float = 0) -> None:
        self.takes, self.index = takes, 0
        self.recording = False
        self.hidden: tuple[str, ...] = ()
        """What is out of view just now."""
        self.note = ""
        """The latest remark, for a window."""
        self._folder, self._countdown, self._review = folder, countdown, review
        self._clock = Clock()
        self._elapsed = self._alone = 0.0
        self._frames: list[Frame] = []
        self._unseen: Counter[str] = Counter()
        self._mentioned_legs, self._subject = False, "body"

    @property
    def take(self) -> Prompt | None:
        return self.takes[self.index] if self.index < len(self.takes) else None

    @property
    def advice(self) -> str:
        if self.take is None:
            return "That was the last take."
        return _ADVICE[self._subject, "rest" if self.take.label == NONE else "gesture"]

    @property
    def remaining(self) -> float:
        """Seconds left of the countdown, the take or the review."""
        length = (
            self._review if self.take is None else self.take.seconds if self.recording else self._countdown
        )
        return max(length - self._elapsed - 1e-6, 0)

    @property
    def finished(self) -> bool:
        return self.take is None and not self.remaining

    def _begin(self) -> None:
        """Start the countdown of the current take."""
        self.recording, self._elapsed, self._frames, self._unseen = False, 0.0, [], Counter()
        if self.take:
            log.info("Next: %s. %s", printable(self.take.title), self.advice)

    def redo(self) -> None:
        """Start the running take afresh, or else the one before. That stays on disk until it is replaced."""
        self.index = self.index if self.recording else max(self.index - 1, 0)
        self.note = "Once more."
        self._begin()

    def push(self, frame: Frame) -> None:
        earlier, tick = self._clock.now, self._clock.tick(frame.time)
        if tick is Tick.SKIP:
            return
        self._subject = "hand" if frame.layout.is_only_hands else "body"
        if earlier is None:
            self._begin()
        if tick is Tick.BREAK and self.recording:
            self._repeat("The source paused or its clock jumped")
        step = frame.time - earlier if tick is Tick.NEXT and earlier is not None else 0.0
        shown, self.hidden = ceil(self.remaining) if self._elapsed else None, out_of_view(frame)
        self._elapsed += step
        if self.take is None:
            return
        if not self.recording:
            self._count_down(self.take, frame, step, shown)
        if self.recording:
            self._frames.append(replace(frame, labels=None, image=None, pixels=None))
            self._unseen.update(self.hidden)
            if not self.remaining:
                self._finish(self.take)

    def _count_down(self, take: Prompt, frame: Frame, step: float, shown: int | None) -> None:
        if BODY in self.hidden:
            if self._alone <= PATIENCE_SECONDS < self._alone + step:
                log.warning(nobody_advice(frame.layout))
            self._elapsed, self._alone = self._elapsed - step, self._alone + step
            return
        self._alone = 0.0
        if not self.remaining:
            self.recording, self._elapsed = True, 0.0
            log.info("  Go: %s", printable(take.title))
        elif self._elapsed and ceil(self.remaining) != shown:
            log.info("  %d", ceil(self.remaining))

    def _finish(self, take: Prompt) -> None:
        seen = {part: 1 - count / len(self._frames) for part, count in self._unseen.items()}
        if seen.pop(BODY, 1) < MIN_SHARE_PRESENT[self._subject]:
            self._repeat("You were out of view" if self._subject == "body" else "Your hand was out of view")
            return
        take.path = self._folder.save(take.label, from_time_zero(self._frames), replacing=take.path)
        self.note = f"Saved {take.title}."
        log.info("  Saved %s", printable(str(take.path)))
        self._warn([part for part, share in seen.items() if share < MIN_SHARE_SEEN], take)
        while self.take and self.take.path:
            self.index += 1
        self._begin()

    def _warn(self, parts: list[str], take: Prompt) -> None:
        if "legs" in parts and not self._mentioned_legs:
            self._mentioned_legs = True
            log.warning("  Your legs are out of view. That is fine for gestures of the arms and head.")
        if (parts := [part for part in parts if part != "legs"]) and take.label != NONE:
            remedy = "come closer" if parts == ["fingers"] else "step back"
            self.note = (
                f"Out of view in that take: {' and '.join(parts)}. If that matters, {remedy} and redo it."
            )
            log.warning("  %s", self.note)

    def _repeat(self, why: str) -> None:
        self.note = f"{why}, so that take is repeated."
        log.warning("  %s", self.note)
        self._begin()
