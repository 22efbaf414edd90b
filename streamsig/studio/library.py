"""Editing a data set: its gestures, takes, settings and label files. Every edit can be undone."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path

import tomlkit

from streamsig.capture.files import read_frames, read_recording
from streamsig.capture.labels import label_files, label_path, write_labels
from streamsig.capture.names import clean_label, to_folder_name
from streamsig.capture.options import ReadOptions
from streamsig.capture.source_kinds import is_video
from streamsig.capture.vision.video_file import VideoFile
from streamsig.capture.writing import write_recording
from streamsig.errors import StreamsigError
from streamsig.files import atomic_write
from streamsig.live.takes import from_time_zero
from streamsig.live.teaching.folder import TakeFolder, folder_name
from streamsig.pose.frame import NONE, Frame
from streamsig.pose.recording import Span
from streamsig.studio.inventory import Item, Surveyor
from streamsig.studio.journal import Change, Journal
from streamsig.training.config import load_label_settings
from streamsig.training.datasets.dataset import SETTINGS_FILE

MAX_LABEL_LETTERS = 60
MAX_UPLOAD_BYTES = 2 * 10**9
SHORTEST_TAKE = 0.2


class Library:
    """Files are named as in `inventory.items`, so no name that a request gives is ever used as a path."""

    def __init__(self, root: Path) -> None:
        TakeFolder(root, [])  # makes the folder, and checks that it can be written
        self.root = root.resolve()
        self.journal, self._surveyor = Journal(self.root), Surveyor(self.root)
        self.inventory = self._surveyor.survey()

    def refresh(self) -> None:
        """Notice what other programs have changed."""
        self.inventory = self._surveyor.survey()

    def undo(self) -> Change:
        try:
            return self.journal.undo()
        finally:
            self.refresh()

    def item(self, name: str) -> Item:
        if name not in self.inventory.items:
            raise StreamsigError(f"There is no recording {name!r} in {self.root.name}.")
        return self.inventory.items[name]

    def known(self, label: str) -> str:
        if label != NONE and label not in self.inventory.gestures:
            raise StreamsigError(f"There is no gesture {label!r}. Add it under Teach.")
        return label

    def add_gesture(self, name: str) -> str:
        label = self._new_label(name)
        with self._change(f"Added {label}") as change:
            (folder := self.root / folder_name(label)).mkdir()
            change.made(folder)
        return label

    def rename_gesture(self, old: str, name: str) -> str:
        if clean_label(name) == self._gesture(old):
            return old
        new = self._new_label(name, replacing=old)
        with self._change(f"Renamed {old} to {new}") as change:
            self._relabel_spans(change, old, new)
            for folder in self.inventory.folders.get(old, ()):
                change.move(folder, folder.with_name(folder_name(new)))
            if (path := self.root / SETTINGS_FILE).exists() and old in load_label_settings(path):
                self._edit_settings(change, lambda tables: tables.update({new: tables.pop(old)}))
        return new

    def delete_gesture(self, label: str) -> None:
        with self._change(f"Deleted {self._gesture(label)}") as change:
            self._relabel_spans(change, label, NONE)
            for folder in self.inventory.folders.get(label, ()):
                change.discard(folder)

    def configure(self, label: str, **settings: bool | float) -> None:
        """Set keys of `LabelSettings`."""
        if label not in self.inventory.examples:
            raise StreamsigError(f"Record a take of {label!r} first.")
        with self._change(f"Changed the settings of {label}") as change:
            self._edit_settings(change, lambda tables: tables.setdefault(label, {}).update(settings))

    def take_folder(self, label: str) -> TakeFolder:
        """Where to write takes of a label. Give each of them to `add_take`."""
        Change(self.root, label).inside(self.root / folder_name(self.known(label)))
        return TakeFolder(self.root, [label])

    def add_take(self, label: str, path: Path, title: str | None = None) -> Change:
        recorded = "Recorded a counter-example" if label == NONE else f"Recorded a take of {label}"
        with self._change(title or recorded) as change:
            change.made(path)
        return change

    def save_take(self, label: str, frames: Sequence[Frame], title: str) -> tuple[str, Change]:
        """Returns the take's name, and the change that saved it."""
        path = self.take_folder(label).save(label, from_time_zero(frames))
        return path.relative_to(self.root).as_posix(), self.add_take(label, path, title)

    def trim(self, name: str, start: float, end: float) -> None:
        if not (item := self.item(name)).is_trimmable:
            raise StreamsigError(
                f"{name} was not recorded here, so it is not rewritten. Label it under Review."
            )
        frames = [frame for frame in read_frames(item.path) if start <= frame.time <= end]
        if not frames or frames[-1].time - frames[0].time < SHORTEST_TAKE:
            raise StreamsigError(f"A take must last at least {SHORTEST_TAKE} s.")
        with self._change(f"Trimmed {name}") as change:
            change.overwrite(item.path, lambda path: write_recording(path, from_time_zero(frames)))

    def delete(self, name: str) -> None:
        path = self.item(name).path
        with self._change(f"Deleted {name}") as change:
            for file in (*label_files(path), path):
                change.discard(file)

    def save_labels(self, name: str, spans: Sequence[Span]) -> None:
        for span in spans:
            if not span.start < span.end:
                raise StreamsigError(f"The span of {span.label!r} at {span.start:.2f} s has no length.")
        known = {label: label for label in self.inventory.gestures}
        labels = {span.label: known.get(span.label) or self._new_label(span.label) for span in spans}
        with self._change(f"Saved the labels of {name}") as change:
            _write_spans(change, self.item(name), [replace(s, label=labels[s.label]) for s in spans])

    def adopt(self, upload: Path, file_name: str) -> str:
        """Give an uploaded file its name, with a number if another file or its labels have that name."""
        wanted = Path(to_folder_name(file_name) or "recording")
        taken = {path.stem.casefold() for path in self.root.iterdir()}
        taken |= {stem.removesuffix(".labels") for stem in taken}
        stems = (f"{wanted.stem} {number}" if number > 1 else wanted.stem for number in count(1))
        path = self.root / (next(stem for stem in stems if stem.casefold() not in taken) + wanted.suffix)
        with self._change(f"Added {path.name}") as change:
            change.made(upload.rename(path))
            try:
                next(iter(VideoFile(path, ReadOptions()))) if is_video(path) else read_recording(path)
            except StreamsigError as error:
                path.unlink()
                raise StreamsigError(str(error).replace(str(path), file_name)) from None
        return path.name

    @contextmanager
    def _change(self, title: str) -> Iterator[Change]:
        """Training refuses settings of a label without examples, so they go with the last example."""
        before = self.inventory.examples
        try:
            with self.journal.change(title) as change:
                yield change
                self.refresh()
                if gone := (before.keys() - self.inventory.examples.keys()) & self.inventory.settings.keys():
                    self._edit_settings(change, lambda tables: [tables.pop(label) for label in gone])
                    self.refresh()
        except Exception:
            self.refresh()
            raise

    def _gesture(self, label: str) -> str:
        if self.known(label) == NONE:
            raise StreamsigError("`none` holds the counter-examples. Delete them one by one.")
        if any(i.label == label and i.path.parent not in self._folders(label) for i in self.inventory.taught):
            raise StreamsigError(
                f"Files carry the label {label!r} themselves. Use `streamsig convert` first."
            )
        return label

    def _folders(self, label: str) -> list[Path]:
        return self.inventory.folders.get(label, [])

    def _new_label(self, name: str, replacing: str | None = None) -> str:
        if not name.strip():
            raise StreamsigError("Give the gesture a name.")
        if (label := clean_label(name)) == NONE:
            raise StreamsigError("`none` means that no gesture is going on. Choose another name.")
        if len(label) > MAX_LABEL_LETTERS:
            raise StreamsigError(f"A gesture's name can have {MAX_LABEL_LETTERS} letters at most.")
        if "," in label or len(label.splitlines()) > 1:
            raise StreamsigError("A gesture's name cannot hold a comma or a line break.")
        for other in self.inventory.gestures:
            if other != replacing and other.casefold() == label.casefold():
                raise StreamsigError(f"There is a gesture {other!r} already.")
        if (folder := self.root / folder_name(label)).is_file():
            raise StreamsigError(
                f"{folder} is a file, where the takes of {label!r} belong. Choose another name."
            )
        return label

    def _relabel_spans(self, change: Change, old: str, new: str) -> None:
        for item in self.inventory.items.values():
            if any(span.label == old for span in item.spans or ()):
                spans = (replace(span, label=new) if span.label == old else span for span in item.spans or ())
                _write_spans(change, item, [span for span in spans if span.label != NONE])

    def _edit_settings(self, change: Change, edit: Callable[[tomlkit.TOMLDocument], object]) -> None:
        """The file keeps its comments and its order."""
        tables = tomlkit.document()
        if change.inside(path := self.root / SETTINGS_FILE).exists():
            load_label_settings(path)
            tables = tomlkit.parse(path.read_text(encoding="utf-8-sig"))
        edit(tables)

        def write(path: Path) -> None:
            with atomic_write(path, text=True) as file:
                file.write(tables.as_string())

        change.overwrite(path, write)


def _write_spans(change: Change, item: Item, spans: Sequence[Span]) -> None:
    """A label file in another tool's format gives way to ours, since two that differ are refused."""
    others = [file for file in label_files(item.path) if file != label_path(item.path)]
    change.overwrite(label_path(item.path), lambda path: write_labels(path, spans))
    for file in others:
        change.discard(file)
