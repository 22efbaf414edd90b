"""A video of what the window shows."""

import logging
from pathlib import Path

from streamsig.errors import StreamsigError
from streamsig.live.scene import Panel, Scene
from streamsig.live.sinks.background import BackgroundSink
from streamsig.live.updates import Update
from streamsig.live.window.canvas import HEIGHT, WIDTH, cv2
from streamsig.live.window.dashboard import Dashboard

log = logging.getLogger("streamsig")
PANEL_BYTES = 20_000
VIDEO_FPS = 30
MAX_STILL_SECONDS = 2.0
CODECS = {".mp4": "mp4v", ".mov": "mp4v", ".mkv": "mp4v", ".avi": "MJPG"}


class VideoSink(BackgroundSink[Panel]):
    """Writes the first stream at a steady rate, so that the video plays as fast as things happened."""

    limit = 512 << 20
    """Bytes."""
    stuck_seconds = 10.0
    """A video that is not finished properly cannot be played."""

    def __init__(self, path: str | Path) -> None:
        path = Path(path)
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
        self._path, self._dashboard, self._written, self._seconds = path, Dashboard(), 0, 0.0
        self._time: float | None = None
        self._scene = Scene()
        super().__init__(str(path))

    def select(self, update: Update) -> None:
        self._scene.send(update)
        if update.frame and (panels := self._scene.panels()) and panels[0].stream == update.stream:
            self.put(panels[0], size=PANEL_BYTES + getattr(update.frame.image, "nbytes", 0))

    def write(self, panel: Panel) -> None:
        if self.hurry:  # the video then ends where it has got to
            return
        earlier, self._time = self._time, panel.frame.time
        self._seconds += 0 if earlier is None else min(max(self._time - earlier, 0), MAX_STILL_SECONDS)
        if (due := round(self._seconds * VIDEO_FPS) + 1 - self._written) > 0:
            picture = self._dashboard.draw(panel)
            for _ in range(due):
                self._writer.write(picture)
            self._written += due

    def finish(self) -> None:
        self._writer.release()
        if not self._written:
            self._path.unlink(missing_ok=True)
            log.warning("No frame arrived, so there is no video %s.", self._path)
        elif cv2.VideoCapture(str(self._path.absolute())).get(cv2.CAP_PROP_FRAME_COUNT) < self._written - 1:
            log.warning("%s is incomplete. Is the disk full?", self._path)  # OpenCV's writer does not say
