"""MSR Action3D (Li, Zhang and Liu, 2010): trimmed clips, a joint a line, in metres or on the screen."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from streamsig.capture.options import ReadOptions
from streamsig.capture.parsing.raw import Format, RawRecording, Rows, one_body
from streamsig.capture.parsing.text import Probe, number_blocks
from streamsig.pose.layouts import LAYOUTS

LABELS = (
    *("high_arm_wave", "horizontal_arm_wave", "hammer", "hand_catch", "forward_punch", "high_throw"),
    *("draw_x", "draw_tick", "draw_circle", "hand_clap", "two_hand_wave", "side_boxing", "bend"),
    *("forward_kick", "side_kick", "jogging", "tennis_swing", "tennis_serve", "golf_swing"),
    "pick_up_and_throw",
)
UNLISTED = (
    *("a02_s03_e02", "a04_s03_e01", "a07_s04_e01", "a13_s09_e01", "a13_s09_e02"),
    *("a13_s09_e03", "a14_s03_e01", "a20_s07_e01", "a20_s07_e03", "a20_s10_e03"),
)
"""The clips that are not among the 557 on which papers report (Wang and others, 2012)."""
_KINECT_ORDER = [6, 3, 2, 19, 0, 7, 9, 11, 1, 8, 10, 12, 4, 13, 15, 17, 5, 14, 16, 18]
_NAME = re.compile(r"(a(0[1-9]|1\d|20)_s(\d\d)_e(\d\d))_skeleton(3D)?")


def recognizes(probe: Probe) -> bool:
    return probe.suffix == ".txt" and probe.starts_with_numbers(4, first=r"-?\d+\.\d+|0")


def read(path: Path, options: ReadOptions) -> Iterator[RawRecording]:
    name = _NAME.match(path.stem)
    rows = _rows(path, options.fps or 15, on_screen=name is not None and not name[5])
    if name is None:
        yield RawRecording(rows)
        return
    action, subject, repetition = (str(int(number)) for number in name.group(2, 3, 4))
    tags = {"action": action, "repetition": repetition, "listed": "no" if name[1] in UNLISTED else "yes"}
    yield RawRecording(
        rows, label=LABELS[int(action) - 1], subject=subject, tags=tags, dataset="msr_action3d"
    )


def _rows(path: Path, fps: float, on_screen: bool) -> Iterator[Rows]:
    for frames, table in number_blocks(path, 4, lines_a_frame=20):
        joints = table.reshape(-1, 20, 4)[:, _KINECT_ORDER]
        points = _from_screen(joints[..., :3]) if on_screen else joints[..., :3]
        # Good joints often have confidence 0 here, which to us means lost.
        yield one_body(LAYOUTS["kinect20"], frames / fps, points, 0.5 + joints[..., 3] / 2)


def _from_screen(points: np.ndarray) -> np.ndarray:
    """Metres from (u, v, depth) on a 320 x 240 image. Some values of v have overflowed."""
    u, v, depth = np.moveaxis(np.where((np.abs(points) < 1e5).all(-1, keepdims=True), points, np.nan), -1, 0)
    z = depth / 250
    return np.stack([(u - 160) * z / 285.7, (120 - v) * z / 285.7, z], axis=-1)


FORMAT = Format("msr_action3d", recognizes, read)
