"""Loading a data set: everything that can be used, and the reason for all that cannot."""

import hashlib
import logging
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from streamsig.capture.assembly import to_recording
from streamsig.capture.files import recording_name
from streamsig.capture.names import label_warnings, printable
from streamsig.capture.options import ReadOptions
from streamsig.capture.parsing.raw import UnsettledError
from streamsig.errors import StreamsigError
from streamsig.pose.recording import Recording
from streamsig.progress import Progress, divided, reported, silent
from streamsig.training.config import load_label_settings
from streamsig.training.datasets.dataset import SETTINGS_FILE, Dataset, Skipped, joined
from streamsig.training.datasets.discovery import DataFile, find_files, reason_of
from streamsig.training.datasets.labelling import label_by_folders

log = logging.getLogger("streamsig")
NAMES_SHOWN = 8
Datum = str | PathLike[str] | Dataset | Recording
Data = Datum | Iterable[Datum]


def load_dataset(
    path: str | PathLike[str],
    options: ReadOptions | None = None,
    *,
    progress: Progress | None = None,
    **described: Any,
) -> Dataset:
    """Read a folder, or a single file, and log what was left out.

    `described` are fields of `ReadOptions`, such as `layout`, `fps`, `axes` and `mirror`.
    """
    options = replace(options or ReadOptions(), **described)
    dataset = survey_dataset(Path(path), options, strict=True, progress=progress or silent)
    report_skipped(dataset.skipped)
    if not dataset.recordings:
        raise nothing_usable(path)
    for first, *copies in duplicates(dataset.recordings)[:1]:
        log.warning(
            "Kept duplicates that differ in subject or view, such as %s and %s.",
            *map(printable, (first.name, copies[0].name)),
        )
    for warning in label_warnings(dataset.labels):
        log.warning("%s", warning)
    return dataset


def as_dataset(data: Data, people: int, progress: Progress, options: ReadOptions | None = None) -> Dataset:
    """All of `data` as one data set. Paths are loaded, looking for at least so many `people` in pictures."""
    given = [data] if isinstance(data, str) or not isinstance(data, Iterable) else list(data)
    options, datasets = (options or ReadOptions()).looking_for(people), []
    for item, share in zip(given, divided(progress, len(given)), strict=True):
        if isinstance(item, str | PathLike):
            item = load_dataset(item, options, progress=share)
        elif isinstance(item, Recording):
            item = Dataset("recordings", (item,))
        elif not isinstance(item, Dataset):
            raise StreamsigError(
                "The data is a path, what `load_dataset` gives, or a list of them; "
                f"got {type(item).__name__}. For arrays, use `ActionClassifier`."
            )
        datasets.append(item)
    return datasets[0] if len(datasets) == 1 else joined(datasets)


def nothing_usable(path: str | PathLike[str]) -> StreamsigError:
    return StreamsigError(
        f"{path} holds no usable recording. A data set is a folder of <label>/<take> or "
        "<subject>/<label>/<take>, of recordings with labels, or a public data set as distributed."
    )


def survey_dataset(
    root: Path,
    options: ReadOptions,
    *,
    strict: bool = False,
    progress: Progress = silent,
    unread: Container[Path] = (),
) -> Dataset:
    """As `load_dataset`, silently. Unless `strict`, even a file that only lacks an option is skipped.

    The files in `unread` are passed over.
    """
    files, skipped = find_files(root, options)
    files = [file for file in files if file.path not in unread]
    found, origins = [], []
    with without_repeated_notes():
        for file in reported(files, "Reading", progress):
            for recording, origin in _read(file, skipped, strict, alone=file.path == root):
                found.append((file, recording))
                origins.append(origin)
    recordings = label_by_folders(found)
    is_one_file = not strict and len(recordings) == 1 and files[0].path == root
    usable = dict.fromkeys(recordings) if is_one_file else _usable(recordings, skipped)
    kinds = {
        kind if recording.label == carried.label else "own"
        for recording, (_, carried), (kind, _) in zip(recordings, found, origins, strict=True)
        if recording in usable
    }
    return Dataset(
        name=root.resolve().name,
        recordings=tuple(usable),
        kind=kinds.pop() if len(kinds) == 1 else "own",
        people=max((people for _, people in origins), default=1),
        skipped=tuple(skipped),
        settings=load_label_settings(path) if (path := root / SETTINGS_FILE).is_file() else {},
    )


def _read(
    file: DataFile, skipped: list[Skipped], strict: bool, alone: bool
) -> Iterator[tuple[Recording, tuple[str, int]]]:
    """Each recording, with its public data set and that set's number of people."""

    def give_up(name: str, error: StreamsigError) -> None:
        is_set_up = file.format.name == "video" and file.path.name not in str(error)
        if is_set_up or (strict and isinstance(error, UnsettledError)) or (alone and name == str(file.path)):
            raise error
        skipped.append(Skipped(name, reason_of(error, name)))

    try:
        for raw in file.read():
            name = recording_name(file.path, raw)
            try:
                yield to_recording(raw, name), (raw.dataset, raw.people)
            except StreamsigError as error:
                give_up(name, error)
    except StreamsigError as error:
        give_up(str(file.path), error)


def _usable(recordings: Sequence[Recording], skipped: list[Skipped]) -> dict[Recording, None]:
    """An ordered set. A folder with no labels at all stays whole, to be looked at or converted."""
    any_labels = any(recording.label or recording.spans is not None for recording in recordings)
    usable: dict[tuple, Recording] = {}
    for recording in recordings:
        # Copies under another subject or view stay: protocols count them, and `evaluate` finds them.
        sides = sorted((tag, value) for tag, value in recording.tags.items() if tag != "repetition")
        key = (_fingerprint(recording), recording.subject, *sides)
        if recording.present.any(axis=1).sum() < 2:
            reason = "a single frame shows no motion"
        elif any_labels and recording.label is None and recording.spans is None:
            reason = (
                "it has no label. Put a label file beside it, or put it in a folder that is named after its "
                "action and holds mostly such takes"
            )
        elif first := usable.get(key):
            conflict = (
                "" if first.label == recording.label else ", which has another label. Is that one right?"
            )
            reason = f"a duplicate of {first.name}{conflict}"
        else:
            usable[key] = recording
            continue
        skipped.append(Skipped(recording.name, reason))
    return dict.fromkeys(usable.values())


def _fingerprint(recording: Recording) -> bytes:
    return hashlib.sha1(np.nan_to_num(recording.points + 0.0).tobytes(), usedforsecurity=False).digest()


def duplicates(recordings: Sequence[Recording]) -> list[list[Recording]]:
    """Groups of recordings with the same coordinates."""
    groups: dict[bytes, list[Recording]] = {}
    for recording in recordings:
        groups.setdefault(_fingerprint(recording), []).append(recording)
    return [group for group in groups.values() if len(group) > 1]


def report_skipped(skipped: Sequence[Skipped]) -> None:
    """A line for each file, up to a few for each kind of reason."""
    kinds: Counter[str] = Counter()
    for entry in skipped:
        kinds[kind := entry.reason[:12] if entry.reason[:4] != "line" else "line"] += 1
        if kinds[kind] <= NAMES_SHOWN:
            stop = "" if entry.reason.endswith("?") else "."
            log.warning("Left out %s: %s%s", printable(entry.name), printable(entry.reason), stop)
    if more := sum(max(count - NAMES_SHOWN, 0) for count in kinds.values()):
        log.warning("Left out %d more for such reasons; `streamsig info --json` lists them all.", more)


@contextmanager
def without_repeated_notes(limit: int = 3) -> Iterator[None]:
    """What holds for one file of a data set often holds for hundreds."""
    counts: Counter[str] = Counter()

    def is_new(record: logging.LogRecord) -> bool:
        if record.module == "progress":
            return True
        kind = record.getMessage()[-30:] if record.msg == "%s: %s" else record.msg
        counts[kind] += 1
        return counts[kind] <= limit

    log.addFilter(is_new)
    try:
        yield
    finally:
        log.removeFilter(is_new)
    if limit and (more := sum(max(count - limit, 0) for count in counts.values())):
        log.info("Such notes hold for %d more files.", more)
