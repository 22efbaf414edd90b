"""From the name of a source to its frames."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from streamsig.capture.arrivals import Arrival, Refusal
from streamsig.capture.complaints import Complaints
from streamsig.capture.files import read_frames
from streamsig.capture.intake import Intake, Source
from streamsig.capture.network.endpoints import FeedAddress
from streamsig.capture.network.keys import FileName, Keys
from streamsig.capture.options import ReadOptions
from streamsig.capture.pacing import Pacer
from streamsig.capture.replay import Frames, LiveCamera, Replay, VideoReplay
from streamsig.capture.source_kinds import SourceName as SourceName
from streamsig.capture.source_kinds import refuse_unused, source_kind, source_name
from streamsig.errors import StreamsigError


def open_source(source: SourceName = "webcam", **settings: Any) -> Frames:
    """The frames of a camera, a pose feed, or a video or recording at its own pace.

    A reader who is slow gets the newest frames of a camera or a feed, and every frame of a file.
    `settings` are those of `find_source`. Closing the generator closes the source.
    """
    refuse_unused(settings, [source_kind(source, settings.get("format"))], people=2)  # as for an interaction
    found = find_source(source, **settings)
    return _listen(found) if isinstance(found, FeedAddress) else found.play(Pacer(found.speed, skip=False))


def find_source(
    source: SourceName,
    *,
    speed: float = 1.0,
    bind: bool = False,
    streams: str | Sequence[str] = (),
    key: FileName | None = None,
    allow: FileName | Iterable[FileName] = (),
    server_key: FileName | None = None,
    insecure: bool = False,
    **described: Any,
) -> Source:
    """What a name stands for. Nothing is started yet, but macOS may ask the user for the camera.

    `speed` is for files, and may be infinite. `bind`, `streams` and the keys are for feeds. The rest are
    fields of `ReadOptions`, such as `layout`, `fps`, `axes`, `mirror` and `people`.
    """
    name, options = source_name(source), ReadOptions(**described)
    kind = source_kind(name, options.format)
    if kind == "pose feed":
        streams = [streams] if isinstance(streams, str) else streams
        keys = Keys.read(key, allow, server_key, insecure)
        return FeedAddress(name, options, keys, bind, streams)
    if kind == "camera":
        number = 0 if name == "webcam" else int(name)
        if sys.platform == "darwin":  # here, because the camera is read in another thread
            from streamsig.capture.camera import await_permission

            await_permission(number)
        return LiveCamera(f"cam{number}", number, options)
    if not speed > 0:
        raise StreamsigError(f"The speed must be above 0, not {speed}.")
    if not (path := Path(name)).exists():
        raise StreamsigError(
            f"There is no file {name}. A source is webcam, a camera's number, a video, a recording, "
            "or a feed such as tcp://127.0.0.1:5555."
        )
    if kind == "video":
        return VideoReplay(path.stem, path, options, speed)
    return Replay(path.stem, read_frames(path, options), speed)


def _listen(address: FeedAddress) -> Frames:
    complaints = Complaints()
    with Intake([address]) as intake:
        while True:
            for delivery in intake.take():
                if isinstance(delivery, Arrival):
                    yield delivery.frame
                elif isinstance(delivery, Refusal):
                    complaints.add(delivery.complaint)
