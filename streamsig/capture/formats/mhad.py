"""Berkeley MHAD (Ofli and others, 2013): BVH files named `skl_s01_a01_r01.bvh`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from streamsig.capture.formats import bvh
from streamsig.capture.options import ReadOptions
from streamsig.capture.parsing.raw import Format, RawRecording
from streamsig.capture.parsing.text import Probe

LABELS = (
    *("jumping", "jumping_jacks", "bending", "punching", "waving_two_hands", "waving_one_hand"),
    *("clapping", "throwing", "sit_down_and_stand_up", "sit_down", "stand_up"),
)
_NAME = re.compile(r"skl_s(\d\d)_a(0[1-9]|1[01])_r(\d\d)")


def recognizes(probe: Probe) -> bool:
    return bvh.recognizes(probe) and _NAME.match(probe.path.stem) is not None


def read(path: Path, options: ReadOptions) -> Iterator[RawRecording]:
    [raw] = bvh.read(path, options)
    if name := _NAME.match(path.stem):
        subject, action, repetition = (str(int(number)) for number in name.groups())
        tags = {"action": action, "repetition": repetition}
        raw = replace(raw, label=LABELS[int(action) - 1], subject=subject, tags=tags, dataset="mhad")
    yield raw


FORMAT = Format("mhad", recognizes, read, axes=bvh.Y_UP)
