"""From the name of a source to the source, and to its frames."""

import math
import threading
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from streamsig.capture.files import read_frames
from streamsig.capture.network.keys import FileName, Keys
from streamsig.capture.options import ReadOptions
from streamsig.capture.source_kinds import SourceName, refuse_unused, source_kind, source_name
from streamsig.capture.sources import Refusal, Source
from streamsig.capture.sources.feed import FeedSource
from streamsig.capture.sources.performer import PerformerSource
from streamsig.capture.sources.replay import Replay
from streamsig.capture.throttled_log import ThrottledLog
from streamsig.errors import StreamsigError
from streamsig.pose.frame import Frame


def open_source(source: SourceName = "webcam", **settings: Any) -> Generator[Frame, None, None]:
    """The frames of a camera, a pose feed, or the performer, a video or a recording at its own pace.

    A reader who is slow gets the newest frames of a camera or a feed, and every frame of a file.
    `settings` are those of `find_source`. Closing the generator closes the source.
    """
    refuse_unused(settings, [source_kind(source, settings.get("format"))], people=2)  # as for an interaction
    return _frames(find_source(source, skip=False, **settings))


def find_source(
    source: SourceName,
    *,
    speed: float = 1.0,
    skip: bool = True,
    seed: int = 0,
    duration: float = math.inf,
    bind: bool = False,
    streams: str | Sequence[str] = (),
    key: FileName | None = None,
    allow: FileName | Iterable[FileName] = (),
    server_key: FileName | None = None,
    insecure: bool = False,
    **described: Any,
) -> Source:
    """What a name stands for. Nothing is started yet, but macOS may ask the user for the camera.

    `speed`, which may be infinite, and `skip`, which drops late frames, are for files and the performer.
    `seed` and `duration`, in seconds, are for the performer; `bind`, `streams` and the keys for feeds.
    The rest are fields of `ReadOptions`, such as `layout` and `track`.
    """
    name, options = source_name(source), ReadOptions(**described)
    kind = source_kind(source, options.format)
    if kind == "pose feed":
        streams = [streams] if isinstance(streams, str) else streams
        keys = Keys.read(key, allow, server_key, insecure)
        return FeedSource(name, options, keys, bind, streams)
    if kind == "camera":
        from streamsig.capture.sources.camera import CameraSource

        return CameraSource(0 if name == "webcam" else int(name), options)
    if not speed > 0:
        raise StreamsigError(f"The speed must be above 0, not {speed}.")
    if kind == "performer":
        return PerformerSource(seed, speed, skip, duration, options.track or "body")
    if not (path := Path(name)).exists():
        raise StreamsigError(
            f"There is no file {name}. A source is webcam, a camera's number, demo, a video, a recording, "
            "or a feed such as tcp://127.0.0.1:5555."
        )
    if kind == "video":
        from streamsig.capture.sources.video import VideoSource

        return VideoSource(path.stem, path, options, speed, skip)
    return Replay(path.stem, read_frames(path, options), speed, skip)


def _frames(source: Source) -> Generator[Frame, None, None]:
    refusals = ThrottledLog()
    with closing(source.read(threading.Event())) as batches:
        for delivery in (delivery for batch in batches for delivery in batch):
            if isinstance(delivery, Refusal):
                refusals.warn(delivery.reason)
            else:
                yield delivery.frame
