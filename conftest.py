"""Without OpenCV's system libraries, the modules that draw cannot even be imported."""

try:
    import cv2  # noqa: F401
except ImportError:
    collect_ignore_glob = ["*/live/window/*", "*/live/teaching/*prompter.py"]
