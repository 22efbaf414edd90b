"""The window, and the video of what it shows. OpenCV and Pillow are imported only when one is opened."""

from collections.abc import Sequence
from pathlib import Path

from streamsig.live.scene import View
from streamsig.live.window.screen import open_screen


def open_window(labels: Sequence[str]) -> View | None:
    """None where there is no display."""
    if (screen := open_screen()) is None:
        return None
    from streamsig.live.window.views import Window

    return Window(screen, labels)


def open_video(path: Path, labels: Sequence[str]) -> View:
    from streamsig.live.window.views import VideoSaver

    return VideoSaver(path, labels)
