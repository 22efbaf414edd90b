"""The dashboards of all streams, on the screen."""

from collections.abc import Sequence

import numpy as np

from streamsig.live.scene import Panel
from streamsig.live.window.canvas import DIM, HEIGHT, WIDTH, Box, Canvas
from streamsig.live.window.dashboard import Dashboard, draw_header
from streamsig.live.window.screen import Screen

TILES = 4


class Window:
    """Shows up to four streams at a time."""

    def __init__(self, screen: Screen) -> None:
        self._screen, self._page = screen, 0
        self._dashboards: dict[str, Dashboard] = {}

    def draw(self, panels: Sequence[Panel]) -> bool:
        key = self._screen.show(self.picture(panels))
        self._page += key == "n"
        return key != "q"

    def close(self) -> None:
        self._screen.close()

    def picture(self, panels: Sequence[Panel]) -> np.ndarray:
        pages = max(1, -(-len(panels) // TILES))
        self._page %= pages
        shown = sorted(panels, key=lambda panel: panel.stream)[self._page * TILES :][:TILES]
        self._dashboards = {p.stream: self._dashboards.get(p.stream) or Dashboard() for p in shown}
        hint = "n next streams  ·  q quit" if pages > 1 else "f full screen  ·  q quit"
        pictures = [self._dashboards[panel.stream].draw(panel, hint) for panel in shown]
        if len(panels) == 1:
            return pictures[0]
        canvas = Canvas.blank()
        for place, picture in enumerate(pictures):
            canvas.picture(
                picture, Box(place % 2 * WIDTH // 2, place // 2 * HEIGHT // 2, WIDTH // 2, HEIGHT // 2)
            )
        if not panels:
            draw_header(canvas, "", "", hint)
            canvas.text("Waiting for poses…", (WIDTH / 2, HEIGHT / 2), 28, DIM, align=0.5)
        return canvas.pixels
