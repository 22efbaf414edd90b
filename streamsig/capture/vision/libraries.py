"""Importing OpenCV, PyAV and MediaPipe, which only cameras, videos and the window need."""

import os
from types import ModuleType

from streamsig.errors import StreamsigError

MEDIAPIPE_VERSION = "0.10.31"


def opencv() -> ModuleType:
    # Our messages say what is wrong with a camera or a video; OpenCV's and FFmpeg's own would bury them.
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    # With hardware transforms, Windows takes many seconds to open some cameras.
    os.environ.setdefault("OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS", "0")
    try:
        import cv2
    except ModuleNotFoundError as error:
        raise StreamsigError(
            "Cameras, videos and the window need OpenCV: pip install opencv-python"
        ) from error
    except ImportError as error:
        raise StreamsigError(
            f"OpenCV cannot load a system library ({error}). On Debian or Ubuntu: "
            "sudo apt install libgl1 libglib2.0-0. On Fedora: sudo dnf install mesa-libGL glib2. "
            "Recordings and pose feeds work without it."
        ) from error
    return cv2


def pyav() -> ModuleType:
    opencv()  # both bundle parts of libxcb, and with PyAV's loaded first, OpenCV's window hangs
    try:
        import av
    except ImportError as error:
        raise StreamsigError(f"Videos need PyAV, which cannot be loaded ({error}): pip install av") from error
    return av


def mediapipe() -> ModuleType:
    try:
        import mediapipe
    except (ImportError, OSError) as error:
        raise StreamsigError(
            f"Cameras and videos need MediaPipe, which cannot be loaded ({error}). On Linux x64, macOS arm64 "
            f"and Windows x64: pip install mediapipe=={MEDIAPIPE_VERSION}. Elsewhere, send poses from "
            "another tracker with recorders/standalone.py."
        ) from error
    return mediapipe
