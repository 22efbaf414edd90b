"""The file formats, a module each, and telling which one a file has."""

from functools import cache
from importlib import import_module
from pathlib import Path

from streamsig.capture.parsing.take import Format
from streamsig.capture.parsing.text import Probe
from streamsig.errors import StreamsigError, suggestion

# In the order in which they are asked: suffixes and the cheapest looks first.
FORMAT_NAMES = (
    *("video", "openpose", "ntu", "mhad", "bvh", "jhmdb", "numpy", "pyskl", "nucla", "kinectron"),
    *("azure_kinect", "msr_action3d", "precog", "msrc12", "utkinect", "sbu", "csv", "deeplabcut"),
    *("mediapipe_csv", "kinect_v2_csv"),
)


@cache
def get_format(name: str) -> Format:
    key = name.lower().replace("-", "_")
    if key not in FORMAT_NAMES:
        raise StreamsigError(f"There is no format {name!r}. {suggestion(key, FORMAT_NAMES)}")
    return import_module(f"{__name__}.{key}").FORMAT


def recognize_format(path: Path) -> Format | None:
    probe = Probe(path)
    return next((known for known in map(get_format, FORMAT_NAMES) if known.recognizes(probe)), None)
