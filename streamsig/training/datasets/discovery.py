"""Walking a data set's folder for its recordings."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from streamsig.capture.files import format_of, read_raw
from streamsig.capture.formats import FOLDER_FORMATS, get_format, recognize_format
from streamsig.capture.labels import is_label_file, label_files, labels_beside
from streamsig.capture.names import clean_label, from_folder_name
from streamsig.capture.options import MAX_IN_PICTURE, ReadOptions
from streamsig.capture.parsing.raw import Format, RawRecording
from streamsig.capture.parsing.text import TEXT_SUFFIXES, Probe, reading
from streamsig.errors import StreamsigError
from streamsig.training.datasets.dataset import Skipped

# The labels' settings, models, the studio's trash, and what public data sets' readers look up or do not need.
_COMPANION = re.compile(
    r"labels\.toml|.*\.ssm|\.trash|"
    r".*\.tagstream|actionLabel\.txt|files_used_in_\w+\.txt|\w+_test_split\d\.txt"
)
_NAMED_BY_FOLDER = ("skeleton_pos.txt", "joint_positions.mat")
_HIDDEN = (".", "~$", "__MACOSX")


@dataclass(frozen=True)
class DataFile:
    """A file, or a folder of frames, that holds recordings."""

    path: Path
    format: Format
    options: ReadOptions
    place: tuple[str, ...] = ()
    """The names from the data set's folder down to the take, the take's own being the last."""

    @property
    def folders(self) -> tuple[str, ...]:
        """What the folders above the take stand for."""
        return tuple(map(from_folder_name, self.place[:-1]))

    @property
    def folder_label(self) -> str | None:
        return clean_label(self.folders[-1]) if self.folders else None

    def read(self) -> Iterator[RawRecording]:
        """Stills that have no label, nor a folder to give them one, are named by their file."""
        for raw in read_raw(self.path, self._for_labelled_people(), self.format):
            is_unnamed = raw.is_still and raw.label is None and not self.folders
            yield replace(raw, label=clean_label(from_folder_name(self.place[-1]))) if is_unnamed else raw

    def _for_labelled_people(self) -> ReadOptions:
        """`detect` numbers the people in a video's label file if it saw several, so look for them again."""
        spans = labels_beside(self.path) if self.format.name == "video" else None
        numbers = [span.person for span in spans or () if span.person is not None and span.person_id is None]
        counts = [min(max(number + 1, 2), MAX_IN_PICTURE) for number in numbers]
        return replace(self.options, people=max([self.options.people, *counts]))


def find_files(root: Path, options: ReadOptions) -> tuple[list[DataFile], list[Skipped]]:
    """The readable files under `root`, in order, and the others."""
    if not root.is_dir() or recognize_format(root):
        return [DataFile(root, format_of(root, options), options, (root.resolve().stem,))], []
    files, others = [], []
    for path in _walk(root, ()):
        try:
            known = None if path.name.startswith(_HIDDEN) else _format(path, options)
        except StreamsigError:
            known = None
        if known is None:
            others.append(path)
        else:
            parts = path.relative_to(root).parts
            named_by_folder = path.name in _NAMED_BY_FOLDER and len(parts) > 1
            place = (
                parts[:-1] if named_by_folder else (*parts[:-1], path.name if path.is_dir() else path.stem)
            )
            files.append(DataFile(path, known, options, place))
    if len({file.format for file in files}) > 1:
        files = [replace(file, options=_only_needed(file)) for file in files]

    # MSR Action3D comes in metres and, a second time, in screen coordinates.
    names = {file.path.name for file in files}
    doubles = {
        s.path
        for s in files
        if s.path.name != (name := s.path.name.replace("_skeleton.", "_skeleton3D.")) and name in names
    }
    skipped = [Skipped(str(path), "the same clip is there in metres") for path in sorted(doubles)]
    used = {path for file in files for path in label_files(file.path)} if others else set()
    skipped += [
        Skipped(str(path), _why_not(path, options))
        for path in others
        if path not in used and not _COMPANION.fullmatch(path.name)
    ]
    return [file for file in files if file.path not in doubles], skipped


def _walk(folder: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    if (real := folder.resolve()) in above:  # a link back up
        return
    with reading(folder):
        paths = sorted(folder.iterdir())
    for path in paths:
        if (
            path.is_dir()
            and not path.name.startswith(_HIDDEN)
            and not any(get_format(name).recognizes(Probe(path)) for name in FOLDER_FORMATS)
        ):
            yield from _walk(path, (*above, real))
        else:
            yield path


def _format(path: Path, options: ReadOptions) -> Format | None:
    """In a folder, --format is for the files that do not show their own."""
    if not (path.is_file() or path.is_dir()) or _COMPANION.fullmatch(path.name):
        return None
    known = recognize_format(path)
    if known is None and options.format and path.suffix.lower() in TEXT_SUFFIXES and not is_label_file(path):
        return get_format(options.format)
    return known


def _only_needed(file: DataFile) -> ReadOptions:
    """Where formats are mixed, an option for one of them must not overrule what another says itself."""
    options, needed = file.options, file.format.leaves_open
    return replace(
        options,
        fps=options.fps if "fps" in needed else None,
        layout=options.layout if "layout" in needed else None,
        axes=options.axes if "axes" in needed and file.format.name != "csv" else None,
        aspect=options.aspect if "aspect" in needed else None,
    )


def _why_not(path: Path, options: ReadOptions) -> str:
    if path.name.startswith(_HIDDEN):
        return "a hidden file"
    if not path.is_file():
        return "not a readable file"
    if path.suffix.lower() not in (*TEXT_SUFFIXES, ".npz", ".xlsx", ".eaf") or re.match(
        "readme|licen[cs]e", path.name.lower()
    ):
        return "not a recording"
    try:
        if is_label_file(path):
            return "labels, but no recording beside them has their name"
        format_of(path, replace(options, format=None))
    except StreamsigError as error:
        return reason_of(error, path)
    return "not a recording"


def reason_of(error: StreamsigError, name: Path | str) -> str:
    """A message without the name at its start."""
    reason = str(error).removeprefix(str(name)).lstrip(":, ").rstrip(".")
    return re.sub(r"^(?=is |has |holds |names )", "it ", reason)
