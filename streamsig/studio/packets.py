"""Poses and pictures as the page draws them. `page/protocol.d.ts` has the shapes."""

import time
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import msgspec
import numpy as np

from streamsig.capture.vision.libraries import opencv
from streamsig.live.teaching.visibility import out_of_view
from streamsig.live.updates import Update
from streamsig.pose.frame import Frame
from streamsig.pose.layouts import Layout
from streamsig.pose.steady_view import SteadyView
from streamsig.pose.stick_figure import as_in_a_mirror, stick_figure
from streamsig.pose.trust import trusted
from streamsig.recognition.messages import PersonState

PICTURE_SIDE = 854
"""The most pixels that a picture is sent with, either way."""
JPEG_QUALITY = 75

to_json = msgspec.json.Encoder(enc_hook=lambda array: array.tolist()).encode
"""NumPy's arrays and numbers too; NaN becomes null."""


def pack(header: dict[str, Any], body: bytes) -> bytes:
    """The length of the header's JSON, that JSON, and the body."""
    text = to_json(header)
    return b"".join([len(text).to_bytes(4, "little"), text, body])


def live_packet(update: Update, states: Sequence[PersonState], view: SteadyView, began: float) -> bytes:
    """A `LiveFrame`, and its picture as JPEG. The page's clock counts from `began`, by `time.monotonic`."""
    assert update.frame and update.arrived
    frame, flat = update.frame, flat_poses(update.frame)
    if frame.image is None:
        bounds, jpeg = view.around(flat, frame.layout, update.arrived).ravel().tolist(), b""
    else:
        bounds, quality = picture_bounds(frame.image), (opencv().IMWRITE_JPEG_QUALITY, JPEG_QUALITY)
        jpeg = opencv().imencode(".jpg", shrunk(frame.image), quality)[1].tobytes()
    people = zip(update.persons, flat, strict=False)
    header = {
        "now": update.arrived - began,
        "arrived": 1000 * (time.time() - time.monotonic() + update.arrived),
        "skeleton": skeleton(frame.layout),
        "bounds": bounds,
        "mirrored": frame.image is not None and not frame.from_video,
        "people": [{"person": person, "pose": pose.ravel()} for person, pose in people],
        "states": states,
        "hidden": out_of_view(frame),
    }
    return pack(header, jpeg)


def flat_poses(frame: Frame) -> np.ndarray:
    """(people, joints, 2): in the frame's picture, or without one as in a mirror. NaN is not seen."""
    points = trusted(frame.points, frame.confidence, frame.layout)
    if frame.image is None or frame.pixels is None:
        return as_in_a_mirror(points, frame.layout)
    return np.where(np.isnan(points[..., :1]), np.nan, frame.pixels)


def picture_bounds(image: np.ndarray) -> list[float]:
    return [0, 0, image.shape[1], image.shape[0]]


def shrunk(image: np.ndarray) -> np.ndarray:
    """To at most `PICTURE_SIDE`, with even sides."""
    scale = min(PICTURE_SIDE / max(image.shape[:2]), 1)
    height, width = (2 * max(round(side * scale / 2), 1) for side in image.shape[:2])
    return opencv().resize(image, (width, height))


@lru_cache(maxsize=16)
def skeleton(layout: Layout) -> dict[str, Any]:
    """A `Skeleton`."""
    figure = stick_figure(layout)
    lines = [line for line in figure.lines if line.start != line.end]
    return {
        "joints": len(layout),
        "limbs": [line[:2] for line in lines if not line.is_finger],
        "fingers": [line[:2] for line in lines if line.is_finger],
        "dots": [line.start for line in figure.lines if line.start == line.end],
        "torso": figure.torso,
        "head": figure.head,
    }
