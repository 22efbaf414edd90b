"""What a data set's folder holds, found without looking for poses in its videos."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from streamsig.capture.assembly import to_recording
from streamsig.capture.labels import label_files, labels_beside
from streamsig.capture.names import clean_label, from_folder_name
from streamsig.capture.options import ReadOptions
from streamsig.errors import StreamsigError
from streamsig.pose.frame import NONE
from streamsig.pose.layouts import Layout
from streamsig.pose.recording import Recording, Span
from streamsig.training.config import LabelSettings, load_label_settings
from streamsig.training.datasets.dataset import SETTINGS_FILE
from streamsig.training.datasets.discovery import DataFile, find_files, reason_of
from streamsig.training.datasets.labelling import label_by_folders

Stamp = tuple[tuple[str, int, int], ...]
"""The name, size and time in nanoseconds of a file and of its label files."""


@dataclass(frozen=True)
class Item:
    """A take if it has a `label`, else a recording to review."""

    path: Path
    stamp: Stamp
    is_video: bool
    label: str | None
    spans: tuple[Span, ...] | None
    seconds: float
    """0 for a video."""
    layout: Layout | None

    @property
    def is_trimmable(self) -> bool:
        """Files in other formats are the user's own, and are never rewritten."""
        return self.label is not None and self.path.match("take_*.csv")


@dataclass(frozen=True)
class Inventory:
    items: dict[str, Item] = field(default_factory=dict)
    """By their path within the folder, with `/` between its parts."""
    folders: dict[str, list[Path]] = field(default_factory=dict)
    """Those of each label, empty ones included."""
    settings: dict[str, LabelSettings] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)

    @property
    def examples(self) -> Counter[str]:
        """How many takes and labelled spans each gesture has."""
        labels = [item.label for item in self.items.values() if item.label]
        labels += [span.label for item in self.items.values() for span in item.spans or ()]
        return Counter(label for label in labels if label != NONE)

    @property
    def gestures(self) -> list[str]:
        return sorted({*self.folders, *self.examples} - {NONE}, key=str.casefold)

    @property
    def taught(self) -> list[Item]:
        """The items that training uses."""
        return [item for item in self.items.values() if item.label or item.spans is not None]


class Surveyor:
    """Reads each file once, until it changes."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._read: dict[tuple[Path, Stamp], Recording] = {}

    def survey(self) -> Inventory:
        sources, skipped = find_files(self._root, ReadOptions())
        problems = [(Path(entry.name), entry.reason) for entry in skipped if _is_worth_telling(entry.reason)]
        found: dict[tuple[Path, Stamp], tuple[DataFile, Recording]] = {}
        for source in sources:
            try:
                key = source.path, self._stamp(source.path)
                found[key] = source, self._read.get(key) or _outline(source)
            except (StreamsigError, OSError) as error:
                problems.append((source.path, reason_of(StreamsigError(error), source.path)))
        self._read = {key: recording for key, (_, recording) in found.items()}

        inventory = Inventory(problems=[f"{self._name(path)}: {reason}." for path, reason in problems])
        for ((path, stamp), (source, _)), recording in zip(
            found.items(), label_by_folders(list(found.values())), strict=True
        ):
            is_video = source.format.name == "video"
            label, layout = recording.label if recording.spans is None else None, recording.layout
            inventory.items[self._name(path)] = Item(
                path,
                stamp,
                is_video,
                label,
                recording.spans,
                recording.duration,
                None if is_video else layout,
            )
        for label, folder in dict.fromkeys(self._label_folders(inventory)):
            inventory.folders.setdefault(label, []).append(folder)
        try:
            if (path := self._root / SETTINGS_FILE).is_file():
                inventory.settings.update(load_label_settings(path))
        except StreamsigError as error:
            inventory.problems.append(str(error))
        return inventory

    def _name(self, path: Path) -> str:
        return path.relative_to(self._root).as_posix()

    def _stamp(self, path: Path) -> Stamp:
        files = [path, *label_files(path)]
        if not all(file.resolve().is_relative_to(self._root) for file in files):
            raise StreamsigError("a link out of this folder is trained on, but not shown")
        return tuple((file.name, (facts := file.stat()).st_size, facts.st_mtime_ns) for file in files)

    def _label_folders(self, inventory: Inventory) -> Iterator[tuple[str, Path]]:
        for item in inventory.items.values():
            if item.path.parent != self._root and item.label == _label_of(item.path.parent):
                yield str(item.label), item.path.parent
        for folder in sorted(self._root.glob("[!.]*/")):
            if not folder.is_symlink() and not any(folder.glob("[!.]*")):
                yield _label_of(folder), folder


def _label_of(folder: Path) -> str:
    return clean_label(from_folder_name(folder.name))


def _is_worth_telling(reason: str) -> bool:
    return reason not in ("a hidden file", "not a recording")


def _outline(source: DataFile) -> Recording:
    """A recording's times, layout and labels, without its poses. Of a video, only the labels."""
    nothing = np.empty((0, 0, 0, 2), np.float32)
    if source.format.name == "video":
        spans = labels_beside(source.path)
        return Recording(str(source.path), Layout("custom", ()), np.empty(0), nothing, spans=spans)
    takes = source.read()
    if (take := next(takes, None)) is None or take.clip_name is not None:
        raise StreamsigError("a file of many clips is trained on, but not shown")
    return replace(to_recording(take, str(source.path)), points=nothing, confidence=None)
