"""The file formats, a module each, and telling which one a file has."""

from functools import cache
from importlib import import_module
from pathlib import Path

from streamsig.capture.parsing.raw import Format
from streamsig.capture.parsing.text import Probe
from streamsig.errors import StreamsigError, suggestion

# In the order in which they are asked: suffixes and the cheapest looks first.
FORMAT_NAMES = (
    *("video", "openpose", "ntu", "mhad", "bvh", "c3d", "trc", "jhmdb", "numpy", "numpy_frames", "pyskl"),
    *("nucla", "kinectron", "azure_kinect", "alphapose", "mmpose", "leap", "msr_action3d", "precog"),
    *("msrc12", "utkinect", "sbu", "csv", "deeplabcut", "mediapipe_csv", "kinect_v2_csv", "long_csv"),
    *("numbered_csv", "point_lines"),
)
FOLDER_FORMATS = ("openpose", "numpy_frames")
"""Those in which a folder is one recording."""


@cache
def get_format(name: str) -> Format:
    key = name.lower().replace("-", "_")
    if key not in FORMAT_NAMES:
        raise StreamsigError(f"There is no format {name!r}. {suggestion(key, FORMAT_NAMES)}")
    return import_module(f"{__name__}.{key}").FORMAT


def recognize_format(path: Path) -> Format | None:
    probe = Probe(path)
    return next((known for known in map(get_format, FORMAT_NAMES) if known.recognizes(probe)), None)
