"""The people of one stream as in a mirror: skeletons over the camera's picture, or stick figures."""

from collections.abc import Sequence

import numpy as np

from streamsig.live.window.canvas import CARD, TEXT, Box, Canvas, Colour, mixed
from streamsig.pose.frame import Frame
from streamsig.pose.layouts import Layout
from streamsig.pose.trust import trusted

TURN = np.radians(25)
"""Stick figures are seen a little from the side, or a punch at the camera would not show."""
SETTLING_SECONDS = 12.0
_FACE = ("eye", "ear", "mouth", "nose")
_TORSO = ("left_shoulder", "right_shoulder", "right_hip", "left_hip")


class Stage:
    """Keeps a steady view of stick figures, which may come in any unit and stand anywhere."""

    def __init__(self) -> None:
        self._view: np.ndarray | None = None
        self._time = 0.0

    def draw(self, canvas: Canvas, frame: Frame, colours: Sequence[Colour]) -> list[np.ndarray | None]:
        """Draw each row of the frame in its colour. Returns the top of each one's head, if they are seen."""
        points = trusted(frame.points, frame.confidence, frame.layout)
        if frame.image is None or frame.pixels is None:
            places, draw = self._project(canvas, points, frame.time), _stick_figure
        else:
            places, draw = _show_mirrored(canvas, frame.image, frame.pixels), _skeleton
            places[np.isnan(points[..., 0])] = np.nan
        tops: list[np.ndarray | None] = []
        for person, colour in zip(places, colours, strict=True):
            if np.isnan(person).all():
                tops.append(None)
                continue
            radius = float(np.sqrt(np.nanvar(person, axis=0).sum()))
            draw(canvas, frame.layout, person, radius, colour)
            highest = np.array([np.nanmean(person[:, 0]), np.nanmin(person[:, 1])])
            head = _head(frame.layout, person)
            tops.append((highest if head is None else head) - (0, 0.2 * radius))
        return tops

    def _project(self, canvas: Canvas, points: np.ndarray, time: float) -> np.ndarray:
        """(people, joints, dims) -> (people, joints, 2) in pixels. Our +x is on the right in a mirror."""
        flat = points[..., :2] * (1, -1)
        if points.shape[2] == 3:
            flat[..., 0] = np.cos(TURN) * points[..., 0] - np.sin(TURN) * points[..., 2]
        if np.isnan(flat).all():
            return flat
        bounds = np.array([np.nanmin(flat, axis=(0, 1)), np.nanmax(flat, axis=(0, 1))])
        extent = max(np.ptp(bounds, axis=0).max(), 1e-9)
        roomy = bounds + extent * np.array([(-0.2, -0.3), (0.2, 0.06)])
        if self._view is None or np.abs(self._view - roomy).max() > 3 * extent:
            self._view = roomy
        self._view += (roomy - self._view) * min(abs(time - self._time) / SETTLING_SECONDS, 1)
        self._time, margin = time, 0.05 * extent
        self._view = np.array(
            [np.minimum(self._view[0], bounds[0] - margin), np.maximum(self._view[1], bounds[1] + margin)]
        )
        size = np.array([canvas.width, canvas.height])
        return (flat - self._view.mean(axis=0)) * (size / np.ptp(self._view, axis=0)).min() + size / 2


def _show_mirrored(canvas: Canvas, image: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """Fit the picture into the canvas, and return where its `pixels` now are."""
    scale = min(canvas.width / image.shape[1], canvas.height / image.shape[0])
    width, height = max(1, round(image.shape[1] * scale)), max(1, round(image.shape[0] * scale))
    box = Box((canvas.width - width) // 2, (canvas.height - height) // 2, width, height)
    canvas.picture(image, box, mirrored=True)
    return pixels * (-scale, scale) + (box.right, box.top)


def _bones(layout: Layout, person: np.ndarray) -> list[tuple[int, int]]:
    """Those in view, without the face's."""
    shown = ~np.isnan(person[:, 0]) & [not _is_face(joint) for joint in layout.joints]
    return [(a, b) for a, b in layout.bones if shown[a] and shown[b]]


def _is_face(joint: str) -> bool:
    return any(word in _FACE for word in joint.split("_"))


def _head(layout: Layout, person: np.ndarray) -> np.ndarray | None:
    places = (person[layout.index(joint)] for joint in ("head", "nose") if joint in layout.joints)
    return next((place for place in places if not np.isnan(place[0])), None)


def _skeleton(canvas: Canvas, layout: Layout, person: np.ndarray, radius: float, colour: Colour) -> None:
    bones, width = _bones(layout, person), float(np.clip(radius / 25, 2, 6))
    for stroke, extra in ((CARD, 3), (colour, 0)):  # an outline, to stand out from any picture
        for a, b in bones:
            canvas.line(person[a], person[b], stroke, width + extra)
    for joint in {joint for bone in bones for joint in bone}:
        canvas.disc(person[joint], 0.9 * width, TEXT)


def _stick_figure(canvas: Canvas, layout: Layout, person: np.ndarray, radius: float, colour: Colour) -> None:
    width = max(radius / 12, 2)
    if set(_TORSO) <= set(layout.joints):
        torso = person[[layout.index(joint) for joint in _TORSO]]
        if not np.isnan(torso).any():
            canvas.polygon(torso, mixed(colour, CARD, 0.8))
    bones = [(a, b, layout.joints[b].startswith("left_")) for a, b in _bones(layout, person)]
    for a, b, left in sorted(bones, key=lambda bone: not bone[2]):
        canvas.line(person[a], person[b], mixed(colour, CARD, 0.35) if left else colour, width)
    jointed = {joint for a, b, _ in bones for joint in (a, b)}
    for index, joint in enumerate(layout.joints):
        if not (index in jointed or np.isnan(person[index, 0]) or _is_face(joint)):
            canvas.disc(person[index], 0.6 * width, colour)
    if (head := _head(layout, person)) is not None:
        canvas.disc(head, 0.19 * radius, colour)
