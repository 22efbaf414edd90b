"""Sources that are read frame by frame: recordings, videos and cameras."""

from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

from streamsig.capture.arrivals import Kind
from streamsig.capture.options import ReadOptions
from streamsig.capture.pacing import Pacer
from streamsig.pose.frame import Frame

Frames = Generator[Frame, None, None]


@dataclass(frozen=True, eq=False)
class Replay:
    """Any frames, at `speed` times their own pace."""

    name: str
    frames: Iterable[Frame]
    speed: float = 1.0
    kind: ClassVar[Kind] = "replay"

    def play(self, pacer: Pacer) -> Frames:
        return (frame for frame in self.frames if pacer.wanted(frame.time))


@dataclass(frozen=True, eq=False)
class VideoReplay:
    """A picture that is late is skipped before its pose is looked for. Frames carry the video's labels."""

    name: str
    path: Path
    options: ReadOptions
    speed: float = 1.0
    kind: ClassVar[Kind] = "replay"

    def play(self, pacer: Pacer) -> Frames:
        from streamsig.capture.assembly import to_frames
        from streamsig.capture.files import read_raw
        from streamsig.capture.video import play_video

        take = next(read_raw(self.path, ReadOptions(format="video")))
        with closing(play_video(self.path, self.options, pacer.wanted)) as frames:
            for frame in to_frames(replace(take, frames=frames), self.name):
                yield replace(frame, from_video=True)


@dataclass(frozen=True, eq=False)
class LiveCamera:
    name: str
    number: int
    options: ReadOptions
    speed: ClassVar[float] = 1.0
    kind: ClassVar[Kind] = "camera"

    def play(self, pacer: Pacer) -> Frames:
        from streamsig.capture.camera import read_camera

        yield from read_camera(self.number, self.options, pacer.drop)


Player = Replay | VideoReplay | LiveCamera
