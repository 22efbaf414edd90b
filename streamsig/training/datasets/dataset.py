"""A data set in memory."""

from dataclasses import dataclass

from streamsig.pose.recording import Recording


@dataclass(frozen=True)
class Skipped:
    name: str
    reason: str


@dataclass(frozen=True, eq=False)
class Dataset:
    """Trimmed takes, which have a `label`, and labelled streams, which have `spans`."""

    name: str
    recordings: tuple[Recording, ...]
    kind: str = "own"
    """Which public data set this is, if any; it selects the named protocols."""
    people: int = 1
    """How many people take part in an action."""
    skipped: tuple[Skipped, ...] = ()
