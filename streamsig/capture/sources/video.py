"""A video file, at its own pace."""

import threading
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from streamsig.capture.assembly import to_frames
from streamsig.capture.files import read_raw
from streamsig.capture.options import ReadOptions
from streamsig.capture.sources import Batches
from streamsig.capture.sources.pacing import Pacer
from streamsig.capture.video import play_video


@dataclass(frozen=True, eq=False)
class VideoSource:
    """With `skip`, a late picture is dropped before its pose is looked for. Frames carry labels."""

    name: str
    path: Path
    options: ReadOptions
    speed: float = 1.0
    skip: bool = True

    def read(self, stop: threading.Event) -> Batches:
        pacer = Pacer(stop, self.speed, self.skip)
        raw = next(read_raw(self.path, ReadOptions(format="video")))
        with closing(play_video(self.path, self.options, pacer.wanted)) as frames:
            labelled = to_frames(replace(raw, frames=frames), self.name)
            yield from pacer.batches(self, (replace(frame, from_video=True) for frame in labelled))
