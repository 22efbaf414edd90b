"""Where dashboards go: to the screen, or into a video file."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from streamsig.errors import StreamsigError
from streamsig.live.scene import Panel
from streamsig.live.window.canvas import DIM, HEIGHT, WIDTH, Box, Canvas, cv2
from streamsig.live.window.dashboard import Dashboard, draw_header
from streamsig.live.window.screen import Screen

log = logging.getLogger("streamsig")
TILES = 4
VIDEO_FPS = 30
MAX_STILL_SECONDS = 2.0
CODECS = {".mp4": "mp4v", ".mov": "mp4v", ".mkv": "mp4v", ".avi": "MJPG"}


class Window:
    """Shows up to four streams at a time."""

    def __init__(self, screen: Screen, labels: Sequence[str]) -> None:
        self._screen, self._labels, self._page = screen, labels, 0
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
        self._dashboards = {
            p.stream: self._dashboards.get(p.stream) or Dashboard(self._labels) for p in shown
        }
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


class VideoSaver:
    """Writes the first stream at a steady rate, so that the video plays as fast as things happened."""

    def __init__(self, path: Path, labels: Sequence[str]) -> None:
        if path.suffix.lower() not in CODECS:
            raise StreamsigError(
                f"--save-video cannot write {path}. End its name in one of {', '.join(CODECS)}."
            )
        if path.exists():
            raise StreamsigError(f"{path} exists already. Give --save-video another name, or delete it.")
        codec = cv2.VideoWriter.fourcc(*CODECS[path.suffix.lower()])
        self._writer = cv2.VideoWriter(
            str(path.absolute()), cv2.CAP_FFMPEG, codec, VIDEO_FPS, (WIDTH, HEIGHT)
        )
        if not self._writer.isOpened():
            raise StreamsigError(f"Cannot write {path}. Does its folder exist, and may you write there?")
        self._path, self._dashboard, self._written, self._seconds = path, Dashboard(labels), 0, 0.0
        self._time: float | None = None

    def draw(self, panels: Sequence[Panel]) -> bool:
        if not panels:
            return True
        earlier, self._time = self._time, panels[0].frame.time
        self._seconds += 0 if earlier is None else min(max(self._time - earlier, 0), MAX_STILL_SECONDS)
        if (due := round(self._seconds * VIDEO_FPS) + 1 - self._written) > 0:
            picture = self._dashboard.draw(panels[0])
            for _ in range(due):
                self._writer.write(picture)
            self._written += due
        return True

    def close(self) -> None:
        self._writer.release()
        if not self._written:
            self._path.unlink(missing_ok=True)
            log.warning("No frame arrived, so there is no video %s.", self._path)
        elif cv2.VideoCapture(str(self._path.absolute())).get(cv2.CAP_PROP_FRAME_COUNT) < self._written - 1:
            log.warning("%s is incomplete. Is the disk full?", self._path)  # OpenCV's writer does not say
