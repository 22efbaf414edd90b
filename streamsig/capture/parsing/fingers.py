"""Joining the hands that a tracker found on their own to the body that it found."""

from dataclasses import replace

import numpy as np

from streamsig.capture.parsing.raw import Rows
from streamsig.pose.layouts import LAYOUTS, get_layout

WRISTS = ("left_wrist", "right_wrist")
_FINGERS = [joint for joint in LAYOUTS["hands42"].joints if joint not in WRISTS]


def with_fingers(body: Rows, hands: np.ndarray) -> Rows:
    """`hands` is (rows, left and right, 21, values): the body's coordinates, and perhaps a confidence.

    A hand keeps its shape and is moved onto the body's wrist, or gives the body one. Zeros are not seen.
    """
    dims, wrists = body.points.shape[2], [body.layout.index(wrist) for wrist in WRISTS]
    places = np.where(hands[..., :dims].any(axis=3, keepdims=True), hands[..., :dims], np.nan)
    points, is_seen = body.points.copy(), ~np.isnan(places[:, :, 0, 0])
    has_wrist = (np.abs(points[:, wrists]) > 0).any(axis=2, keepdims=True)
    points[:, wrists] = np.where(has_wrist, points[:, wrists], places[:, :, 0])
    fingers = places[:, :, 1:] + np.nan_to_num(points[:, wrists] - places[:, :, 0])[:, :, None]
    confidence = None
    if body.confidence is not None:
        is_rated = (
            hands.shape[3] > dims and hands[..., dims].any()
        )  # MediaPipe's hands have a visibility of 0
        ratings = hands[..., dims] if is_rated else np.where(np.isnan(places[..., 0]), np.nan, 1.0)
        confidence = np.hstack([body.confidence, ratings[:, :, 1:].reshape(len(hands), -1)])
        confidence[:, wrists] = np.fmax(confidence[:, wrists], np.where(is_seen, ratings[:, :, 0], np.nan))
    points = np.hstack([points, fingers.reshape(len(hands), -1, dims)])
    return replace(
        body, layout=get_layout([*body.layout.joints, *_FINGERS]), points=points, confidence=confidence
    )
