"""BVH motion capture. The `bvh` library parses the hierarchy; the motion is read a block at a time."""

import logging
import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from streamsig.capture.options import ReadOptions
from streamsig.capture.parsing.joint_names import named_layout
from streamsig.capture.parsing.raw import Format, RawRecording, Rows
from streamsig.capture.parsing.rigs import END, name_joints
from streamsig.capture.parsing.text import Probe, number_blocks, numbered_lines, shown
from streamsig.errors import StreamsigError
from streamsig.pose.layouts import MAX_JOINTS

log = logging.getLogger("streamsig")
# A rig stands facing the viewer, with its left towards +x.
Y_UP, Z_UP = "-x,y,-z", "-x,z,y"


@dataclass(frozen=True)
class _Bone:
    name: str
    parent: int
    offset: tuple[float, ...]
    channels: tuple[str, ...]


@dataclass(frozen=True)
class _Rig:
    bones: list[_Bone]
    frames: int
    frame_time: float
    header_lines: int

    @property
    def width(self) -> int:
        return sum(len(bone.channels) for bone in self.bones)


def recognizes(probe: Probe) -> bool:
    return probe.suffix == ".bvh"


def read(path: Path, options: ReadOptions) -> Iterator[RawRecording]:
    rig = _read_rig(path)
    joints = name_joints([bone.name for bone in rig.bones], [bone.parent for bone in rig.bones])
    yield RawRecording(_rows(path, rig, joints), axes=options.axes or _axes(path, rig, joints))


def _read_rig(path: Path) -> _Rig:
    from bvh import Bvh

    header = []
    for _, line in islice(numbered_lines(path), 16 * MAX_JOINTS):
        header.append(line.strip())
        if re.match(r"\s*Frame\s+Time", line):
            break
    text = re.sub(r"\s*([{}])\s*", r"\n\1\n", re.sub(r"(Frames|Time)\s*:\s*", r"\1: ", "\n".join(header)))
    bones: list[_Bone] = []
    try:
        parsed = Bvh(text + "\n")
        waiting = [(node, -1) for node in parsed.root.filter("ROOT")][::-1]
        while waiting:
            node, parent = waiting.pop()
            name = END if node.value[0] == "End" else " ".join(node.value[1:])
            channels = [word.lower() for line in node.filter("CHANNELS") for word in line.value[2:]]
            if unknown := [
                word for word in channels if not re.fullmatch("[xyz](position|rotation|scale)", word)
            ]:
                raise ValueError(f"{shown(unknown[0])} is no channel")
            x, y, z = map(float, next(node.filter("OFFSET")).value[1:])
            waiting += [
                (child, len(bones)) for child in node.children[::-1] if child.value[0] in ("JOINT", "End")
            ]
            bones.append(_Bone(name, parent, (x, y, z), tuple(channels)))
        rig = _Rig(bones, parsed.nframes, parsed.frame_time, len(header))
        if not (rig.width and len(bones) <= MAX_JOINTS and 0 < rig.frame_time < 1e6):
            raise ValueError(f"it needs 1 to {MAX_JOINTS} joints with channels, and a frame time above 0")
    except (AttributeError, LookupError, StopIteration, TypeError, ValueError) as error:
        reason = ascii(str(error)[:100])[1:-1] or "a joint has no OFFSET"
        raise StreamsigError(f"{path}: the BVH hierarchy is broken ({reason}). Export it again.") from None
    return rig


def _positions(rig: _Rig, motion: np.ndarray) -> np.ndarray:
    """Forward kinematics: (frames, channels) -> (frames, bones, 3)."""
    frames, columns = len(motion), iter(motion.T)
    places, turns = np.zeros((len(rig.bones) + 1, frames, 3)), np.zeros((len(rig.bones) + 1, frames, 3, 3))
    turns[-1] = np.eye(3)  # the world, which is a root's parent
    with np.errstate(all="ignore"):
        for index, bone in enumerate(rig.bones):
            shift, turn = np.tile(bone.offset, (frames, 1)), turns[index]
            turn[:] = turns[bone.parent]
            for channel, values in zip(bone.channels, columns, strict=False):
                axis = "xyz".index(channel[0])
                if channel.endswith("position"):
                    shift[:, axis] = values
                elif channel.endswith("rotation"):
                    cos, sin = np.cos(np.radians(values))[:, None], np.sin(np.radians(values))[:, None]
                    a, b = turn[..., (axis + 1) % 3], turn[..., (axis + 2) % 3]
                    a[:], b[:] = cos * a + sin * b, cos * b - sin * a
            places[index] = places[bone.parent] + np.einsum("fij,fj->fi", turns[bone.parent], shift)
    return places[:-1].swapaxes(0, 1)


def _axes(path: Path, rig: _Rig, joints: dict[int, str]) -> str:
    """BVH does not say which way is up. It is z if the rig was built that way and also moves that way."""
    places = {joint: index for index, joint in joints.items()}
    if not {"pelvis", "left_shoulder", "right_shoulder"} <= set(places):
        log.info("%s: taking y to be up. If it is not, give --axes, such as z-up.", path)
        return Y_UP
    with closing(number_blocks(path, rig.width, skip=rig.header_lines)) as blocks:
        _, motion = next(blocks, (None, np.zeros((1, rig.width))))
    moves = [channel.endswith("position") for bone in rig.bones for channel in bone.channels]
    unturned = np.where(moves, motion[:1], 0)
    poses = _positions(rig, np.nan_to_num(np.vstack([unturned, motion]), posinf=0, neginf=0))
    torso = (
        poses[:, [places["left_shoulder"], places["right_shoulder"]]].mean(axis=1)
        - poses[:, places["pelvis"]]
    )
    along_z = torso[:, 2] > np.abs(torso[:, :2]).max(axis=1)
    if along_z[0] and along_z.mean() > 0.5:
        log.info("%s: the rig stands along z, so z is read as up. If it is not, give --axes.", path)
        return Z_UP
    return Y_UP


def _rows(path: Path, rig: _Rig, joints: dict[int, str]) -> Iterator[Rows]:
    layout, done, lead_in = named_layout(path, list(joints.values())), 0, 0
    for frames, motion in number_blocks(path, rig.width, skip=rig.header_lines):
        points = _positions(rig, motion)[:, list(joints)]
        lead_in = lead_in if done else _reference_frames(points, rig.frame_time)
        confidence = np.outer(frames >= lead_in, np.ones(len(layout))) if lead_in else None
        yield Rows(layout, frames * rig.frame_time, points, confidence, [0] * len(frames))
        done += len(frames)
    if done != rig.frames:
        log.warning("%s declares %d frames and holds %d. Was it cut short?", path, rig.frames, done)


def _reference_frames(points: np.ndarray, frame_time: float) -> int:
    """Converters put a T-pose before the motion, and may blur it into the next few frames.

    Those frames are kept, with confidence 0, so that they are not taken for motion.
    """
    with np.errstate(all="ignore"):
        steps = np.abs(np.diff(points, axis=0)).mean(axis=(1, 2))
        if len(steps) < 3 or not steps[0] > 0.1 * points[0].std(axis=0).mean():
            return 0
        frames = int(np.argmin(steps > 4 * np.median(steps)))
    return frames if (frames - 1) * frame_time < 0.05 else 0  # any longer, and it is a quick start


FORMAT = Format("bvh", recognizes, read, axes=Y_UP, leaves_open=("axes",))
