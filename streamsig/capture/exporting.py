"""Writing whole recordings as arrays: a NumPy `.npz`, or a pickle for PYSKL and MMAction2."""

import logging
import pickle
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from streamsig.capture.parsing.axes import to_our_axes
from streamsig.errors import StreamsigError
from streamsig.files import atomic_write
from streamsig.pose.recording import Recording

log = logging.getLogger("streamsig")


def write_npz(path: Path, recordings: Mapping[str, Recording]) -> None:
    """Of several recordings, each one's arrays are named `<its name>/<array>`."""
    arrays: dict[str, Any] = {
        f"{name}/{key}" if len(recordings) > 1 else key: np.asarray(values)
        for name, recording in recordings.items()
        for key, values in _arrays(recording).items()
        if values is not None
    }
    with atomic_write(path) as file:
        np.savez_compressed(file, **arrays)


def _arrays(recording: Recording) -> dict[str, Any]:
    people = 0 if recording.points.shape[1] == 1 else slice(None)
    arrays = {
        "points": recording.points[:, people],
        "confidence": None if recording.confidence is None else recording.confidence[:, people],
        "times": recording.times,
        "joints": recording.layout.joints,
        "axes": "x,y,z",
        "labels": recording.label and [recording.label],
        "subject": recording.subject,
    }
    if (spans := recording.spans) is None:
        return arrays
    return arrays | {
        "spans": np.reshape([(span.start, span.end) for span in spans], (-1, 2)),
        "span_labels": np.array([span.label for span in spans], str),
        "span_people": np.array([-1 if span.person is None else span.person for span in spans], int),
        "span_parts": [span.part or "" for span in spans] if any(span.part for span in spans) else None,
    }


def write_pyskl(path: Path, recordings: Mapping[str, Recording]) -> None:
    """The format holds trimmed clips, so labelled streams are cut into their spans."""
    clips = {
        name if recording.spans is None else f"{name}_{number}": clip
        for name, recording in recordings.items()
        for number, clip in enumerate(recording.clips(), 1)
        if len(clip.times)
    }
    if not clips:
        raise StreamsigError(f"{path} would hold labelled clips, and there are none. Give -o a .csv or .npz.")
    if any(recording.spans is not None for recording in recordings.values()):
        log.info("%s holds the labelled spans as clips, and nothing of what lies between them.", path)
    labels = sorted({clip.label for clip in clips.values() if clip.label is not None})
    if all(label.isdecimal() for label in labels):
        classes = {label: int(label) for label in labels}
    else:
        classes = {label: number for number, label in enumerate(labels)}
    splits: dict[str, list[str]] = {}
    for name, clip in clips.items():
        for split in [tag for tag, value in clip.tags.items() if value == "yes" and tag != "listed"] or [
            "train"
        ]:
            splits.setdefault(split, []).append(name)
    annotations = [_annotation(name, clip, classes.get(clip.label or "", -1)) for name, clip in clips.items()]
    with atomic_write(path) as file:
        pickle.dump({"split": splits, "annotations": annotations}, file, protocol=4)


def _annotation(name: str, clip: Recording, number: int) -> dict[str, Any]:
    """PYSKL's 2D points are in a picture's axes, and a missing one is zero with a score of zero."""
    points = clip.points.swapaxes(0, 1)
    scores = 1.0 if clip.confidence is None else np.nan_to_num(clip.confidence.swapaxes(0, 1), nan=1.0)
    keypoint = np.nan_to_num(to_our_axes(points, "image") if clip.dims == 2 else points).astype(np.float32)
    annotation = {
        "frame_dir": name,
        "label": number,
        "total_frames": len(clip.times),
        "keypoint": keypoint,
        "keypoint_score": np.where(np.isnan(points[..., 0]), 0, scores).astype(np.float32),
        "label_name": clip.label,
        "subject": clip.subject,
        "joints": list(clip.layout.joints),
        "times": clip.times,
    }
    if clip.dims == 2:
        width, height = (int(extent) + 1 for extent in np.abs(keypoint).max(axis=(0, 1, 2)))
        annotation |= dict.fromkeys(("img_shape", "original_shape"), (height, width))
    return annotation


ARRAY_WRITERS = {".npz": write_npz, ".pkl": write_pyskl, ".pickle": write_pyskl}
