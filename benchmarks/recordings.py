"""The data sets that are stored as compact `.npz` files, as recordings in our axes."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np

from benchmarks.tables import data_folder
from streamsig.pose.layouts import LAYOUTS, get_layout
from streamsig.pose.recording import Recording, Span

KINECT, MEDIAPIPE, HAND = LAYOUTS["kinect20"], LAYOUTS["mediapipe33"], LAYOUTS["hand21"]
FROM_PICTURE = np.array([-1, -1, 1], np.float32)


def _arrays(name: str) -> tuple[dict[str, np.ndarray], list[slice]]:
    """A set's arrays, and the frames of each of its recordings."""
    with np.load(data_folder() / name / f"{name}.npz") as file:
        arrays = dict(file)
    return arrays, [slice(*pair) for pair in pairwise(arrays["offsets"])]


def _recording(
    data: dict[str, np.ndarray], index: int, points: np.ndarray, times: np.ndarray, **fields
) -> Recording:
    layout = MEDIAPIPE if points.shape[1] == len(MEDIAPIPE) else KINECT
    return Recording(str(data["names"][index]), layout, times, points[:, None].astype(np.float32), **fields)


def _landmarks(data: dict[str, np.ndarray], rows: slice, aspect: float = 1) -> np.ndarray:
    """MediaPipe's image landmarks, whose x and z are in widths and y in heights, with square pixels."""
    points = data["positions"][rows] / 2000 * FROM_PICTURE * (aspect, 1, aspect)
    return np.where(data["present"][rows, None, None], points, np.nan)


def _visibility(data: dict[str, np.ndarray], rows: slice) -> np.ndarray:
    return data["visibility"][rows, None] / np.float32(100)


@cache
def slides() -> list[Recording]:
    """Labelled streams of swipes and circles. The subject is the group."""
    data, recordings = _arrays("slides")
    result = []
    for index, rows in enumerate(recordings):
        times, mine = data["time_ms"][rows] / 1000, data["spans"][:, 0] == index
        spans = tuple(
            Span(times[first], times[stop - 1], str(label))
            for (_, first, stop), label in zip(data["spans"][mine], data["span_labels"][mine], strict=True)
        )
        points = _landmarks(data, rows, data["aspect"][index])
        fields = {"confidence": _visibility(data, rows), "subject": str(data["groups"][index])}
        result.append(_recording(data, index, points, times, spans=spans, **fields))
    return result


@cache
def talking() -> list[Recording]:
    """Streams of people who talk with their hands, without any action."""
    data, recordings = _arrays("talking")
    return [
        _recording(
            data,
            index,
            _landmarks(data, rows, 16 / 9),
            np.arange(rows.stop - rows.start) / 30,
            confidence=_visibility(data, rows),
            spans=(),
            subject=str(data["subjects"][index]),
        )
        for index, rows in enumerate(recordings)
    ]


@cache
def cmu() -> list[Recording]:
    """Motion capture at 15 fps, in metres, without the trials that have glitches."""
    data, recordings = _arrays("cmu")
    positions = np.ascontiguousarray(data["positions"])
    return [
        _recording(
            data,
            index,
            positions[rows] / 1000,
            np.arange(rows.stop - rows.start) / 15,
            subject=str(data["names"][index]).partition("_")[0],
            tags={"description": str(data["descriptions"][index])},
        )
        for index, rows in enumerate(recordings)
        if not data["glitch"][index]
    ]


@cache
def uiprmd() -> list[Recording]:
    """Ten repetitions of an exercise, a span each. The tag `form` is `correct` or `poor`."""
    data, recordings = _arrays("uiprmd")
    return [
        _recording(
            data,
            index,
            data["positions"][rows] / 1000,
            np.arange(rows.stop - rows.start) / 30,
            spans=tuple(
                Span(first / 30, (stop - 1) / 30, str(data["labels"][index]))
                for first, stop in pairwise(data["bounds"][index])
            ),
            subject=str(data["subjects"][index]),
            tags={"form": "correct" if data["correct"][index] else "poor"},
        )
        for index, rows in enumerate(recordings)
    ]


@cache
def repcount() -> list[Recording]:
    """Exercise videos, with a span for each repetition and the tag `count`. The rate of 30 fps is a guess."""
    data, recordings = _arrays("repcount")
    return [
        _recording(
            data,
            index,
            _landmarks(data, rows),
            np.arange(rows.stop - rows.start) / 30,
            spans=tuple(
                Span(first / 30, last / 30, str(data["labels"][index]))
                for _, first, last in data["reps"][data["reps"][:, 0] == index]
            ),
            tags={"count": str(data["counts"][index]), "exercise": str(data["labels"][index])},
        )
        for index, rows in enumerate(recordings)
    ]


def _hand_files(
    name: str, axes: tuple[float, float, float]
) -> Iterator[tuple[dict[str, np.ndarray], Recording]]:
    """Each file of a set of hands, and its frames as one stream."""
    for path in sorted((data_folder() / name).glob("*.npz")):
        with np.load(path) as file:
            data = dict(file)
        points = np.where(data["xyz"] == -32768, np.nan, data["xyz"] * data["scale"] * axes).astype(
            np.float32
        )
        times = data.get("t", np.arange(len(points))).astype(float)
        spans = tuple(
            Span(times[first], times[stop - 1], str(label))
            for (first, stop), label in zip(data.get("span", ()), data.get("span_label", ()), strict=True)
        )
        layout = (
            HAND
            if points.shape[1] == len(HAND)
            else get_layout([joint for joint in HAND.joints if joint != "thumb_cmc"])
        )
        yield data, Recording(path.stem, layout, times, points[:, None], spans=spans)


@cache
def webcam_hands() -> list[Recording]:
    """One hand at a webcam, with a span for each prompt. The picture was mirrored."""
    return [stream for _, stream in _hand_files("webcam_hands", (16 / 9, -1, 16 / 9))]


@cache
def shrec2021() -> list[Recording]:
    """Labelled streams of a right hand over a Leap Motion, among deliberate other movement."""
    return [stream for _, stream in _hand_files("shrec2021", (1, 1, -1))]


@cache
def leap_shapes() -> list[Recording]:
    """Single frames of a right hand over a Leap Motion, as still takes. The palm stands for the wrist."""
    return [
        replace(
            frames.select(np.array([row, row])),
            times=np.array([0.0, 0.5]),
            label=str(label),
            spans=None,
            subject=frames.name,
        )
        for data, frames in _hand_files("leap_shapes", (1, 1, 1))
        for row, label in enumerate(data["label"])
    ]
