"""Northwestern-UCLA Multiview Action3D (Wang and others, 2014), as JSON in the `all_sqe` packaging."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np

from streamsig.capture.options import ReadOptions
from streamsig.capture.parsing.json_files import read_json
from streamsig.capture.parsing.raw import Format, RawRecording, Rows, one_body
from streamsig.capture.parsing.text import Probe
from streamsig.pose.layouts import LAYOUTS

LABELS = {
    **{1: "pick_up_with_one_hand", 2: "pick_up_with_two_hands", 3: "drop_trash", 4: "walk_around"},
    **{5: "sit_down", 6: "stand_up", 8: "donning", 9: "doffing", 11: "throw", 12: "carry"},
}
NOMINAL_FPS = 15
"""The files do not say. At this rate sitting down takes about two seconds."""
_NAME = re.compile(r"a(\d\d)_s(\d\d)_e(\d\d)_v(\d\d)")
_Pose = Annotated[list[tuple[float, float, float]], msgspec.Meta(min_length=20, max_length=20)]


class _Clip(msgspec.Struct):
    skeletons: list[_Pose]


def recognizes(probe: Probe) -> bool:
    return probe.suffix == ".json" and '"skeletons"' in probe.head


def read(path: Path, options: ReadOptions) -> Iterator[RawRecording]:
    rows = _rows(path, options.fps or NOMINAL_FPS)
    name = _NAME.match(path.stem) or _NAME.search(Probe(path).head)
    if name is None:
        yield RawRecording(rows)
        return
    action, subject, repetition, view = (str(int(number)) for number in name.groups())
    tags = {"action": action, "repetition": repetition, "view": view}
    yield RawRecording(rows, label=LABELS.get(int(action)), subject=subject, tags=tags, dataset="nucla")


def _rows(path: Path, fps: float) -> Iterator[Rows]:
    points = np.array(read_json(path, _Clip).skeletons).reshape(-1, 20, 3)
    yield one_body(LAYOUTS["kinect20"], np.arange(len(points)) / fps, points)


FORMAT = Format("nucla", recognizes, read)
