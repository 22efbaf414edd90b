"""Videos, through MediaPipe. Those of Florence 3D Actions (Seidenari and others, 2013) carry their labels."""

import re
from collections.abc import Iterator
from pathlib import Path

from streamsig.capture.options import ReadOptions
from streamsig.capture.parsing.raw import Format, RawRecording
from streamsig.capture.parsing.text import Probe
from streamsig.capture.source_kinds import is_video, refuse_unused

FLORENCE_LABELS = (
    *("wave", "drink", "answer_phone", "clap", "tie_lace", "sit_down", "stand_up", "read_watch", "bow"),
)
_FLORENCE_NAME = re.compile(r"GestureRecording_Id\d+actor(\d+)idAction\d+category([1-9])")


def recognizes(probe: Probe) -> bool:
    return is_video(probe.path)


def read(path: Path, options: ReadOptions) -> Iterator[RawRecording]:
    from streamsig.capture.video import read_video  # here, because every file is asked whether it is a video

    refuse_unused({"layout": options.layout, "axes": options.axes, "aspect": options.aspect}, ["video"])
    frames = read_video(path, options)
    if name := _FLORENCE_NAME.match(path.stem):
        yield RawRecording(
            frames=frames, label=FLORENCE_LABELS[int(name[2]) - 1], subject=name[1], dataset="florence"
        )
    else:
        yield RawRecording(frames=frames)


FORMAT = Format("video", recognizes, read)
