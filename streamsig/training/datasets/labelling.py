"""Labels and subjects from folders, weighed against those that the files carry themselves."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from streamsig.pose.frame import NONE
from streamsig.pose.recording import Recording
from streamsig.training.datasets.discovery import DataFile

log = logging.getLogger("streamsig")
AGREEMENT = 0.85
LONG_TAKE = 30.0
"""Seconds beyond which a recording is hardly one trimmed take."""
# Folders in which public data sets come, or into which people split them.
_CONTAINER = re.compile(
    r"\d\d|csv|data|joints|joint_positions|all_sqe|real_world\w*|screen|.*skeleton.*|"
    r"train(ing)?|test(ing)?|val(idation)?",
    re.IGNORECASE,
)


def sorted_by_label(carried: Sequence[tuple[DataFile, str | None]]) -> bool:
    """Whether the folders are labels, given the label that each take carries, if any.

    They are if they follow the carried labels, be it renamed, merged or split. Else they are subjects.
    """
    folders = {file.folder_label for file, _ in carried}
    pairs = [(file.folder_label, label) for file, label in carried if label is not None]
    if len(folders) < 2 or any(folder is None or _CONTAINER.fullmatch(folder) for folder, _ in pairs):
        return False
    by_folder, by_label = defaultdict(Counter), defaultdict(Counter)  # type: dict, dict
    for folder, label in pairs:
        by_folder[folder][label] += 1
        by_label[label][folder] += 1
    if len(by_label) == 1 and len(by_folder) > 1:  # one action, by several people
        return False
    agreeing = (sum(max(counts.values()) for counts in groups.values()) for groups in (by_folder, by_label))
    return max(agreeing) >= AGREEMENT * len(pairs)


def _stream_folders(found: Sequence[tuple[DataFile, Recording]]) -> set[tuple[str, ...]]:
    """The folders that hold labelled streams, and so are no labels themselves.

    A folder of takes may hold some streams too. It shows by being named like a label, or by having takes
    and lying where takes outnumber streams.
    """
    labels = {span.label.casefold() for _, recording in found for span in recording.spans or ()}
    takes = [file.folders for file, r in found if r.spans is None and r.duration <= LONG_TAKE]
    takes_ahead = Counter(folders[:-1] for folders in takes if folders)
    takes_ahead.subtract(file.folders[:-1] for file, r in found if r.spans is not None and file.folders)
    with_takes = {folders for folders in takes if folders and takes_ahead[folders[:-1]] > 0}
    return {
        file.folders
        for file, recording in found
        if recording.spans
        and file.folders not in with_takes
        and (file.folder_label or "").casefold() not in labels
    }


def label_by_folders(found: Sequence[tuple[DataFile, Recording]]) -> list[Recording]:
    """The recordings with the labels and subjects that their places give them."""
    stream_folders = _stream_folders(found)
    takes = [(s, r.label) for s, r in found if r.spans is None and s.folders not in stream_folders]
    folders_win = sorted_by_label(takes)
    if folders_win and any(label not in (None, file.folder_label) for file, label in takes):
        log.info("The takes are labelled by their folders, not by the labels that the files carry.")

    recordings = []
    for file, recording in found:
        folder, label, spans = file.folder_label, recording.label, recording.spans
        if spans:
            is_label = file.folders not in stream_folders
        elif folder is None or file.folders in stream_folders:
            is_label = False
        elif spans is not None:  # a column of empty labels
            is_label = folder == NONE or not stream_folders
        elif label is None:  # a public data set's stream may have lost its label file
            is_label = not (recording.subject and _CONTAINER.fullmatch(folder))
        else:
            is_label = folders_win or folder == label
        if is_label and not spans:
            label, spans = folder, None
        above = file.folders[:-1] if is_label else file.folders
        subject = above[-1] if above and above[-1] != "joint_positions" else None
        recordings.append(replace(recording, label=label, spans=spans, subject=recording.subject or subject))
    return recordings
