"""Converting a recording or a whole data set to our CSV, or to the format that a suffix names."""

import logging
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from streamsig.capture.assembly import to_frames, to_recording
from streamsig.capture.exporting import ARRAY_WRITERS
from streamsig.capture.files import recording_name
from streamsig.capture.label_people import names_people
from streamsig.capture.labels import label_files, label_path, labels_beside, same_labels, write_labels
from streamsig.capture.names import to_folder_name
from streamsig.capture.options import ReadOptions
from streamsig.capture.parsing.raw import RawRecording, UnsettledError
from streamsig.capture.writing import write_recording
from streamsig.errors import StreamsigError
from streamsig.files import atomic_write
from streamsig.progress import displayed
from streamsig.training.datasets.dataset import SETTINGS_FILE, Skipped
from streamsig.training.datasets.discovery import DataFile, find_files, reason_of
from streamsig.training.datasets.labelling import sorted_by_label
from streamsig.training.datasets.loading import load_dataset, report_skipped, without_repeated_notes

log = logging.getLogger("streamsig")
_TEXT_SUFFIXES = ("", ".csv", ".tsv", ".txt")
_FILE_SUFFIXES = (
    *_TEXT_SUFFIXES[1:],
    ".npy",
    ".json",
    ".bvh",
    ".c3d",
    ".trc",
    ".xlsx",
    ".mat",
    ".h5",
    ".mp4",
)
"""Suffixes that nobody means as part of a folder's name."""


@dataclass(frozen=True)
class _Job:
    target: Path
    keeps_label: bool = True
    """False where the folder has taken the place of the label that the file carries."""


def convert(
    path: Path, output: Path, options: ReadOptions, force: bool = False
) -> Iterator[tuple[str, Path]]:
    """Yield each recording's name and its new file. Nothing is written unless every target is free."""
    files, skipped = find_files(path, options)
    if output.resolve() in {file.path.resolve() for file in files if file.path.is_file()}:
        raise _replaces_input(output)
    if output.suffix.lower() in ARRAY_WRITERS and not output.is_dir():
        yield from _to_arrays(path, output, options, force)
        return
    with without_repeated_notes(0):  # they come again when the files are read in full
        found = {file: _headings(file, skipped, path) for file in files}
    raws = [(file, raw) for file, headings in found.items() for raw in headings]
    is_single = len(raws) == 1 and files[0].path == path
    if not output.is_dir():
        _check_suffix(output, is_single)
    if is_single:
        jobs = [_Job(output / f"{files[0].place[-1]}.csv" if output.is_dir() else output)]
    else:
        jobs = _plan(raws, output)
    for job, (_, raw) in zip(jobs, raws, strict=True):
        _check_target(job.target, raw, force)
    if {job.target.resolve() for job in jobs} & {file.path.resolve() for file in files}:
        raise _replaces_input(output)
    settings = None if is_single else _settings_to_carry(path, output / SETTINGS_FILE, force)

    waiting, written = iter(jobs), 0
    with without_repeated_notes():
        for file, headings in displayed(found.items(), "Converting"):
            own_jobs = [next(waiting) for _ in headings]
            for job, raw in zip(own_jobs, file.read(), strict=False):
                name = recording_name(file.path, raw)
                try:
                    _write(raw if job.keeps_label else replace(raw, label=None), name, job.target)
                except StreamsigError as error:
                    if (
                        is_single
                        or isinstance(error, UnsettledError)
                        or str(error).startswith("Cannot write")
                    ):
                        raise
                    skipped.append(Skipped(name, reason_of(error, name)))
                else:
                    written += 1
                    yield name, job.target
    report_skipped(skipped)
    if not written:
        raise StreamsigError(f"{path} holds no recording that can be converted.")
    if settings is not None:
        with atomic_write(output / SETTINGS_FILE) as copy:
            copy.write(settings)


def _settings_to_carry(folder: Path, target: Path, force: bool) -> bytes | None:
    """The content of the data set's `SETTINGS_FILE`, if it has one."""
    if not (folder / SETTINGS_FILE).is_file():
        return None
    settings = (folder / SETTINGS_FILE).read_bytes()
    if target.exists() and target.read_bytes() != settings and not force:
        raise StreamsigError(f"{target} has other settings. Give -o another name, or --force to replace it.")
    return settings


def _replaces_input(output: Path) -> StreamsigError:
    return StreamsigError(f"Converting to {output} would replace the input. Give -o another name.")


def _check_suffix(output: Path, is_single: bool) -> None:
    suffix = output.suffix.lower()
    if is_single and suffix not in _TEXT_SUFFIXES:
        raise StreamsigError(f"Cannot write {suffix} files. Give -o a name that ends in .csv, .npz or .pkl.")
    if not is_single and suffix in _FILE_SUFFIXES:
        raise StreamsigError(
            f"{output} cannot hold many recordings. Give -o a folder for CSV files, an .npz or a .pkl."
        )


def _to_arrays(path: Path, output: Path, options: ReadOptions, force: bool) -> Iterator[tuple[str, Path]]:
    """One file for everything. A recording's name in it is its place in the data set."""
    recordings = load_dataset(path, options).recordings
    # The input's label file may serve the output too, unless it names ids, which arrays do not keep.
    spans = recordings[0].spans if len(recordings) == 1 and not names_people(recordings[0].spans) else None
    _check_target(output, RawRecording(spans=spans), force)
    root = path if path.is_dir() and len(recordings) > 1 else path.parent
    named = {
        recording.name.removeprefix(f"{root}{os.sep}").replace(os.sep, "/"): recording
        for recording in recordings
    }
    _make_folder_for(output)
    ARRAY_WRITERS[output.suffix.lower()](output, named)
    if (path / SETTINGS_FILE).is_file():
        log.warning(
            "%s cannot hold the settings in %s. Put them under [labels] in a config.", output, SETTINGS_FILE
        )
    yield from ((recording.name, output) for recording in recordings)


def _headings(file: DataFile, skipped: list[Skipped], root: Path) -> list[RawRecording]:
    """What the file says about its recordings, without their poses."""
    try:
        return [replace(raw, rows=(), frames=None) for raw in file.read()]
    except StreamsigError as error:
        if file.path == root or isinstance(error, UnsettledError):
            raise
        skipped.append(Skipped(str(file.path), reason_of(error, file.path)))
        return []


def _plan(raws: list[tuple[DataFile, RawRecording]], output: Path) -> list[_Job]:
    """Folders stay as they are, but labels and subjects that a file's name carries become folders."""
    folders_win = sorted_by_label([(file, raw.label) for file, raw in raws if raw.spans is None])
    jobs, used = [], set()
    for file, raw in raws:
        *folders, stem = file.place
        stem = stem if raw.clip_name is None else f"{stem}_{to_folder_name(raw.clip_name)[:100]}"
        if raw.spans is not None:
            folders = [raw.subject] if raw.subject else folders
        elif raw.label is not None:
            above = [raw.subject] if raw.subject else folders[: len(folders) - folders_win]
            folders = [*above, folders[-1] if folders_win else to_folder_name(raw.label)]
        names = (
            Path(*folders, f"{stem}_{number}.csv" if number > 1 else f"{stem}.csv") for number in count(1)
        )
        name = next(name for name in names if str(name).lower() not in used)
        used.add(str(name).lower())
        jobs.append(_Job(output / name, keeps_label=not folders_win))
    return jobs


def _check_target(target: Path, raw: RawRecording, force: bool) -> None:
    try:
        if target.exists() and not force:
            raise StreamsigError(f"{target} exists. Give -o another name, or --force to replace it.")
        labels = label_files(target)
        if labels and not (raw.spans is not None and same_labels(labels_beside(target) or (), raw.spans)):
            if labels != [_label_target(target, raw)] or raw.spans is None:
                raise StreamsigError(f"{labels[0]} would be read as the labels of {target}. Move it away.")
            if not force:
                raise StreamsigError(f"{labels[0]} exists. Give -o another name, or --force to replace it.")
    except OSError as error:
        raise StreamsigError(f"Cannot write {target}: {error.strerror}.") from error


def _label_target(target: Path, raw: RawRecording) -> Path:
    names_actors = names_people(raw.spans) or any(span.part for span in raw.spans or ())
    return label_path(target, ".csv" if names_actors else ".txt")


def _make_folder_for(target: Path) -> None:
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise StreamsigError(f"Cannot write in {target.parent}: {error.strerror}.") from error


def _write(raw: RawRecording, name: str, target: Path) -> None:
    _make_folder_for(target)
    if names_people(raw.spans):
        raw = replace(raw, rows=list(raw.rows), frames=raw.frames and list(raw.frames))
        spans = to_recording(raw, name).spans or ()
        if all(span.person is None or span.person_id is not None for span in spans):
            spans = tuple(replace(span, person=None) for span in spans)
        raw = replace(raw, spans=spans)
    write_recording(target, to_frames(raw, target.stem))
    # A label column cannot hold bounds between frames, or labels that overlap.
    if raw.spans and not same_labels(labels_beside(target) or (), raw.spans):
        write_labels(_label_target(target, raw), raw.spans)
