"""A window on the desktop, if there is a desktop."""

import logging
import os
import subprocess
import sys
from contextlib import suppress

import numpy as np

from streamsig.capture.vision.libraries import opencv
from streamsig.errors import StreamsigError

log = logging.getLogger("streamsig")
TITLE = "streamsig"
PROBE_SECONDS = 20
_PROBE = "import cv2, os; cv2.namedWindow('streamsig', cv2.WINDOW_GUI_NORMAL); os._exit(0)"
_ESCAPE = 27


class Screen:
    """Use it from the main thread only: macOS allows no other."""

    def __init__(self) -> None:
        self._cv2, self._was_visible, self._open = opencv(), False, False

    def show(self, picture: np.ndarray) -> str:
        """Returns the key that was pressed, if any. Escape, or closing the window, counts as `q`."""
        cv2 = self._cv2
        if not self._open:
            cv2.namedWindow(TITLE, cv2.WINDOW_NORMAL | cv2.WINDOW_GUI_NORMAL)
            cv2.resizeWindow(TITLE, picture.shape[1], picture.shape[0])
            self._open = True
        cv2.imshow(TITLE, picture)
        code = cv2.waitKeyEx(1)  # `waitKey` keeps only the low byte, which makes the Left arrow a Q
        key = "q" if code == _ESCAPE or self._was_closed() else chr(code).lower() if 0 < code < 128 else ""
        if key == "f":
            full = cv2.getWindowProperty(TITLE, cv2.WND_PROP_FULLSCREEN) == cv2.WINDOW_FULLSCREEN
            cv2.setWindowProperty(
                TITLE, cv2.WND_PROP_FULLSCREEN, cv2.WINDOW_NORMAL if full else cv2.WINDOW_FULLSCREEN
            )
        return key

    def close(self) -> None:
        with suppress(self._cv2.error):  # the user may have closed it
            self._cv2.destroyWindow(TITLE)
            self._cv2.waitKey(1)

    def _was_closed(self) -> bool:
        if sys.platform == "darwin":  # the window has no close button, and is invisible while minimised
            return False
        visible = False
        with suppress(self._cv2.error):  # with Qt, asking after the last window has gone is an error
            visible = self._cv2.getWindowProperty(TITLE, self._cv2.WND_PROP_VISIBLE) >= 1
        self._was_visible |= visible
        return self._was_visible and not visible


def open_screen() -> Screen | None:
    """None where no window can open."""
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        return None
    try:
        screen = Screen()
    except StreamsigError as error:
        log.warning("No window: %s", error)
        return None
    if _window_opens():
        return screen
    log.warning(
        "No window: the display does not answer, or this OpenCV is a headless build. Check DISPLAY, and that "
        "opencv-python is installed and opencv-python-headless is not. --no-window skips this check."
    )
    return None


def _window_opens() -> bool:
    """Tried in another process, because OpenCV aborts the one in which it cannot reach the display."""
    try:
        probe = subprocess.run(
            [sys.executable, "-P", "-c", _PROBE], capture_output=True, timeout=PROBE_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired):
        return False
    return probe.returncode == 0
