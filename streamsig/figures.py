"""Writing Matplotlib figures."""

from __future__ import annotations

import warnings
from pathlib import Path
from typing import TYPE_CHECKING

from streamsig.errors import StreamsigError
from streamsig.files import atomic_write

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SUFFIXES = (".png", ".svg", ".pdf")


def check_picture_name(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise StreamsigError(f"{path}: the picture's name should end in {', '.join(SUFFIXES)}.")


def save_figure(figure: Figure, path: Path) -> None:
    check_picture_name(path)
    with atomic_write(path) as file, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        figure.savefig(file, format=path.suffix[1:].lower(), dpi=110)
