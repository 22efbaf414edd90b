"""Text in any script, as a mask. OpenCV's own fonts know only ASCII."""

import logging
from functools import cache, lru_cache
from importlib.util import find_spec
from itertools import groupby
from math import ceil
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

log = logging.getLogger("streamsig")
MAX_LETTERS = 200


@lru_cache(maxsize=512)
def lettering(text: str, size: int, bold: bool = False, width: int = 2000) -> np.ndarray:
    """(height, at most `width`) from 0 to 1. Text that is too wide shrinks a little, and is then cut."""
    text = _drawable(text[:MAX_LETTERS])
    if (wide := _width(text, size, bold)) > width:
        size = max(int(size * width / wide), 2 * size // 3)
    while len(text) > 1 and (wide := _width(text, size, bold)) > width:
        text = text[: min(int(len(text) * width / wide), len(text) - 2)] + "…"
    mask, x = Image.new("L", (ceil(_width(text, size, bold)) + 1, round(1.5 * size))), 0.0
    for run, font in _runs(text, size, bold):
        ImageDraw.Draw(mask).text((x, 1.1 * size), run, fill=255, font=font, anchor="ls")
        x += font.getlength(run)
    return np.asarray(mask, np.float32) / 255


def _width(text: str, size: int, bold: bool) -> float:
    return sum(font.getlength(run) for run, font in _runs(text, size, bold))


def _runs(text: str, size: int, bold: bool) -> list[tuple[str, ImageFont.FreeTypeFont]]:
    """Stretches that one font can draw. Letters that join must stay together, so one font for all is best."""
    if path := font_for(text, bold):
        return [(text, _font(path, size))]
    runs = groupby(text, lambda letter: font_for(letter, bold))
    return [("".join(run), _font(str(path), size)) for path, run in runs]


@lru_cache(maxsize=4096)
def _drawable(text: str) -> str:
    """A letter that would come out as a box is given as its code point, so that labels stay distinct."""
    letters = [letter if letter.isprintable() else " " for letter in text]
    if lacking := "".join(letter for letter in letters if font_for(letter, False) is None):
        log.warning("No installed font has %r. Install one, such as Noto Sans for that script.", lacking)
    return "".join(f"[{ord(letter):X}]" if letter in lacking else letter for letter in letters)


@lru_cache(maxsize=4096)
def font_for(text: str, bold: bool) -> str | None:
    """The file of a font with all these letters: Matplotlib's DejaVu, or else one of the system's."""
    matplotlib = find_spec("matplotlib")
    assert matplotlib and matplotlib.origin
    fonts = Path(matplotlib.origin).parent / "mpl-data" / "fonts" / "ttf"
    usual = [str(fonts / name) for name in ("DejaVuSans-Bold.ttf", "DejaVuSans.ttf")[not bold :]]
    if set(text) <= set("·…") | set(map(chr, range(256))):
        return usual[0]
    return _first_with(text, usual) or _first_with(text, _system_fonts())


def _first_with(text: str, paths: list[str]) -> str | None:
    return next((path for path in paths if _has_all(path, text)), None)


@cache
def _system_fonts() -> list[str]:
    from matplotlib.font_manager import findSystemFonts

    # LastResort claims every letter and draws boxes. Short names are the plain styles.
    paths = [path for path in findSystemFonts() if "LastResort" not in path]
    return sorted(paths, key=lambda path: ("sans" not in Path(path).name.lower(), len(Path(path).name), path))


def _has_all(path: str, text: str) -> bool:
    from matplotlib.ft2font import FT2Font

    try:
        face = FT2Font(path)
    except (OSError, RuntimeError):
        return False
    return face.scalable and all(face.get_char_index(ord(letter)) for letter in text)


@lru_cache(maxsize=64)
def _font(path: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size)
