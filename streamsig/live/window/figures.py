"""The people of one stream as in a mirror: skeletons over the camera's picture, or stick figures."""

from collections.abc import Sequence

import numpy as np

from streamsig.live.window.canvas import CARD, TEXT, Box, Canvas, Colour, mixed
from streamsig.pose import proportions
from streamsig.pose.frame import Frame
from streamsig.pose.layouts import Layout
from streamsig.pose.steady_view import SteadyView
from streamsig.pose.stick_figure import StickFigure, as_in_a_mirror, stick_figure
from streamsig.pose.trust import trusted

Inks = Sequence[Colour]
"""A colour for each joint, and for the lines that end there."""


class Figures:
    """Keeps a steady view of stick figures, which may come in any unit and stand anywhere."""

    def __init__(self) -> None:
        self._view = SteadyView()

    def draw(self, canvas: Canvas, frame: Frame, colours: Sequence[Inks]) -> np.ndarray:
        """Draw each row of the frame. Returns where its joints are, (people, joints, 2); NaN if not seen."""
        points, figure = trusted(frame.points, frame.confidence, frame.layout), stick_figure(frame.layout)
        if frame.image is None or frame.pixels is None:
            places, draw = self._fit(canvas, as_in_a_mirror(points, frame.layout), frame), _stick_figure
        else:
            places, draw = _show_mirrored(canvas, frame.image, frame.pixels), _skeleton
            places[np.isnan(points[..., 0])] = np.nan
        for person, inks in zip(places, colours, strict=True):
            if not np.isnan(person).all():
                draw(canvas, figure, person, _radius(frame.layout, person), inks)
        return places

    def _fit(self, canvas: Canvas, flat: np.ndarray, frame: Frame) -> np.ndarray:
        """(people, joints, 2) from any unit to the canvas's pixels."""
        view = self._view.around(flat, frame.layout, frame.time)
        size = np.array([canvas.width, canvas.height])
        return (flat - view.mean(axis=0)) * (size / np.ptp(view, axis=0)).min() + size / 2


def top_of(layout: Layout, person: np.ndarray) -> np.ndarray:
    """The point just above the head in (joints, 2); without one, above the joints that are seen."""
    head, highest = stick_figure(layout).head, np.array([np.nanmean(person[:, 0]), np.nanmin(person[:, 1])])
    return (highest if head is None or np.isnan(person[head, 0]) else person[head]) - (
        0,
        0.2 * _radius(layout, person),
    )


def _show_mirrored(canvas: Canvas, image: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """Fit the picture into the canvas, and return where its `pixels` now are."""
    scale = min(canvas.width / image.shape[1], canvas.height / image.shape[0])
    width, height = max(1, round(image.shape[1] * scale)), max(1, round(image.shape[0] * scale))
    box = Box((canvas.width - width) // 2, (canvas.height - height) // 2, width, height)
    canvas.picture(image, box, mirrored=True)
    return pixels * (-scale, scale) + (box.right, box.top)


def _skeleton(canvas: Canvas, figure: StickFigure, person: np.ndarray, radius: float, inks: Inks) -> None:
    lines, width = figure.seen(person), float(np.clip(radius / 25, 2, 6))
    widths = [width / 2 if line.is_finger and figure.torso else width for line in lines]
    for outline in (3, 0):  # an outline, to stand out from any picture
        for line, width in zip(lines, widths, strict=True):
            ink = CARD if outline else inks[line.end]
            canvas.line(person[line.start], person[line.end], ink, width + outline)
    for line, width in zip(lines, widths, strict=True):
        for joint in line[:2]:
            canvas.disc(person[joint], 0.9 * width, TEXT)


def _stick_figure(canvas: Canvas, figure: StickFigure, person: np.ndarray, radius: float, inks: Inks) -> None:
    width = max(radius / 12, 2)
    if figure.torso and not np.isnan(torso := person[list(figure.torso)]).any():
        canvas.polygon(torso, mixed(inks[figure.torso[0]], CARD, 0.8))
    for start, end, side, is_finger in figure.seen(person):
        ink = mixed(inks[end], CARD, 0.35) if side == "left" else inks[end]
        canvas.line(person[start], person[end], ink, width / 4 if is_finger and figure.torso else width)
    if figure.head is not None and not np.isnan(person[figure.head, 0]):
        canvas.disc(person[figure.head], 0.19 * radius, inks[figure.head])


def _radius(layout: Layout, person: np.ndarray) -> float:
    """The size of a body; or of a hand, however far it is from the other."""
    each = np.split(person, 2) if layout.name == "hands42" else [person]
    return max(float(proportions.radius(one)) for one in each if not np.isnan(one).all())
