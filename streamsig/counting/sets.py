"""What counting gives: sets of repetitions."""

from dataclasses import asdict, dataclass
from statistics import median
from typing import Any

import numpy as np

from streamsig.pose.parts import PartName


@dataclass(frozen=True, slots=True)
class Repetition:
    """Times are seconds on the source's clock."""

    start: float
    end: float
    range: float
    """How far it went, as a share of what was taught, or with no model, of its set's typical repetition."""


@dataclass(frozen=True, slots=True)
class RepetitionSet:
    """One person's repetitions of one movement, without a pause. With no model it has no label."""

    person: int
    label: str | None
    repetitions: tuple[Repetition, ...]
    part: PartName | None = None
    """The hand or hands that made them. Each hand has sets of its own."""

    @property
    def count(self) -> int:
        return len(self.repetitions)

    @property
    def start(self) -> float:
        return self.repetitions[0].start

    @property
    def end(self) -> float:
        return self.repetitions[-1].end

    @property
    def tempo(self) -> float:
        """The median seconds from one repetition to the next; for a single one, its duration."""
        starts = [repetition.start for repetition in self.repetitions]
        return float(np.median(np.diff(starts))) if self.count > 1 else self.end - self.start

    @property
    def range(self) -> float:
        """The median range."""
        return median(repetition.range for repetition in self.repetitions)

    def message(self) -> dict[str, Any]:
        """The JSON object of this set."""
        figures = {
            name: round(getattr(self, name), 3) for name in ("count", "start", "end", "tempo", "range")
        }
        repetitions = [asdict(repetition) for repetition in self.repetitions]
        part = {"part": self.part} if self.part else {}
        return {"person": self.person, **part, "label": self.label, **figures, "repetitions": repetitions}
