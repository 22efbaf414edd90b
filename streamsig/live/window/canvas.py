"""Smooth shapes and text on a BGR picture."""

from typing import Any, NamedTuple

import numpy as np

from streamsig.capture.vision.libraries import opencv
from streamsig.live.window.lettering import lettering

cv2 = opencv()
Colour = tuple[int, int, int]
WIDTH, HEIGHT = 1280, 720
_SUBPIXEL_BITS = 4
_ANGLES = (np.arange(32) + 0.5) * np.pi / 16
_CIRCLE = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1)


def _colour(rgb: str) -> Colour:
    red, green, blue = bytes.fromhex(rgb)
    return blue, green, red


BACKGROUND, CARD, TRACK = _colour("0d1117"), _colour("171d27"), _colour("293241")
TEXT, DIM, ALERT, RECORDING = _colour("f0f3f8"), _colour("8d99ab"), _colour("ffc857"), _colour("ff5d5d")
PALETTE = tuple(
    map(_colour, ("4cc9f0", "ffc857", "ff7a90", "7be495", "c0a0ff", "ff9f5a", "5eead4", "f0a6e0"))
)


def mixed(colour: Colour, other: Colour, share: float) -> Colour:
    blue, green, red = (round(a + share * (b - a)) for a, b in zip(colour, other, strict=True))
    return blue, green, red


class Box(NamedTuple):
    left: int
    top: int
    width: int
    height: int

    @property
    def right(self) -> int:
        return self.left + self.width

    @property
    def bottom(self) -> int:
        return self.top + self.height


class Canvas:
    """Positions are (x, y) in pixels from the top left. What falls outside is cut off."""

    def __init__(self, pixels: np.ndarray) -> None:
        self.pixels = pixels
        self.height, self.width = pixels.shape[:2]

    @classmethod
    def blank(cls) -> "Canvas":
        canvas = cls(np.empty((HEIGHT, WIDTH, 3), np.uint8))
        canvas.box(Box(0, 0, WIDTH, HEIGHT), BACKGROUND, radius=0)
        return canvas

    def card(self, box: Box) -> "Canvas":
        """A panel on this canvas, to draw on with positions of its own."""
        self.box(box, CARD, radius=12)
        return Canvas(self.pixels[box.top : box.bottom, box.left : box.right])

    def box(self, box: Box, colour: Colour, radius: int = 6) -> None:
        corner = min(radius, (box.width - 1) / 2, (box.height - 1) / 2)
        middle = np.array([box.left + box.right - 1, box.top + box.bottom - 1]) / 2
        half = np.subtract(box[2:], 1) / 2
        outline = middle + np.sign(_CIRCLE) * (half - corner) + corner * _CIRCLE
        cv2.fillConvexPoly(self.pixels, _fixed(outline), colour, cv2.LINE_AA, _SUBPIXEL_BITS)

    def line(self, start: Any, end: Any, colour: Colour, width: float = 1) -> None:
        ends = _fixed([start, end]).tolist()
        cv2.line(self.pixels, *ends, colour, max(1, round(width)), cv2.LINE_AA, _SUBPIXEL_BITS)

    def disc(self, centre: Any, radius: float, colour: Colour) -> None:
        x, y, size = _fixed([*centre, radius]).tolist()
        cv2.circle(self.pixels, (x, y), size, colour, cv2.FILLED, cv2.LINE_AA, _SUBPIXEL_BITS)

    def polygon(self, corners: np.ndarray, colour: Colour) -> None:
        cv2.fillPoly(self.pixels, [_fixed(corners)], colour, cv2.LINE_AA, _SUBPIXEL_BITS)

    def picture(self, image: np.ndarray, box: Box, mirrored: bool = False) -> None:
        """Stretch `image` over `box`, which must lie inside."""
        how = cv2.INTER_AREA if image.shape[1] >= 2 * box.width else cv2.INTER_LINEAR
        image = cv2.resize(image, box[2:], interpolation=how)
        self.pixels[box.top : box.bottom, box.left : box.right] = cv2.flip(image, 1) if mirrored else image

    def text(
        self,
        text: str,
        at: tuple[float, float],
        size: int,
        colour: Colour = TEXT,
        *,
        bold: bool = False,
        align: float = 0,
        width: int = WIDTH,
    ) -> int:
        """Write a line whose middle is at the height of `at`; `align` runs from left, 0, to right, 1.

        Returns the x at which it ends.
        """
        mask = lettering(text, size, bold, width)
        left, top = round(at[0] - align * mask.shape[1]), round(at[1] - mask.shape[0] / 2)
        visible = mask[max(0, -top) : max(0, self.height - top), max(0, -left) : max(0, self.width - left)]
        under = self.pixels[max(0, top) :, max(0, left) :][: visible.shape[0], : visible.shape[1]]
        under[:] = under + visible[..., None] * (np.array(colour, np.float32) - under)
        return left + mask.shape[1]

    def tag(
        self, text: str, centre: Any, size: int, colour: Colour = BACKGROUND, fill: Colour = TEXT
    ) -> None:
        """Bold text on a rounded plate, moved as little as it takes to be wholly in view."""
        room = self.width - 2 * size
        width, height = lettering(text, size, True, room).shape[1] + size, round(1.7 * size)
        left = round(np.clip(centre[0] - width / 2, 6, self.width - width - 6))
        top = round(np.clip(centre[1] - height / 2, 6, self.height - height - 6))
        self.box(Box(left, top, width, height), fill, radius=size // 2)
        self.text(text, (left + width / 2, top + height / 2), size, colour, bold=True, align=0.5, width=room)


def _fixed(values: Any) -> np.ndarray:
    return (np.clip(values, -10 * WIDTH, 10 * WIDTH) * 2**_SUBPIXEL_BITS).astype(np.int32)
