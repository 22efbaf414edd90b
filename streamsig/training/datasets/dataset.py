"""A data set in memory."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from streamsig.errors import StreamsigError, suggestion
from streamsig.pose.recording import Recording
from streamsig.training.config import Config, LabelSettings

SETTINGS_FILE = "labels.toml"


@dataclass(frozen=True)
class Skipped:
    name: str
    reason: str


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Trimmed takes, which have a `label`, and labelled streams, which have `spans`."""

    name: str
    recordings: tuple[Recording, ...]
    kind: str = "own"
    """Which public data set this is, if any; it selects the named protocols."""
    people: int = 1
    """How many people take part in an action."""
    skipped: tuple[Skipped, ...] = ()
    settings: dict[str, LabelSettings] = field(default_factory=dict)
    """Those in the folder's `SETTINGS_FILE`."""

    def __repr__(self) -> str:
        return (
            f"<data set {self.name}: {len(self.recordings)} recordings of {', '.join(sorted(self.labels))}>"
        )

    @property
    def labels(self) -> set[str]:
        spans = {span.label for recording in self.recordings for span in recording.spans or ()}
        return spans | {recording.label for recording in self.recordings if recording.label}


def joined(datasets: Sequence[Dataset]) -> Dataset:
    return Dataset(
        name=", ".join(dict.fromkeys(dataset.name for dataset in datasets)),
        recordings=tuple(recording for dataset in datasets for recording in dataset.recordings),
        people=max((dataset.people for dataset in datasets), default=1),
        skipped=tuple(entry for dataset in datasets for entry in dataset.skipped),
        settings={label: own for dataset in datasets for label, own in dataset.settings.items()},
    )


def config_for(dataset: Dataset, config: Config, people: int | None = None) -> Config:
    """With the data's number of people and settings of labels, where the user and the config give none."""
    settings, labels = dataset.settings | config.labels, sorted(dataset.labels)
    for label in sorted(settings.keys() - labels):
        place = "The config" if label in config.labels else SETTINGS_FILE
        raise StreamsigError(
            f"{place} has settings for {label!r}, which is no label. {suggestion(label, labels)}"
        )
    return replace(config, labels=settings).for_people(people, dataset.people)
