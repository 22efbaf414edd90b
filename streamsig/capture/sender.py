"""Sending poses to a feed."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

from streamsig.capture.network import pose_message
from streamsig.capture.network.endpoints import POSES
from streamsig.capture.network.keys import FileName, Keys
from streamsig.capture.network.link import Link
from streamsig.capture.network.topics import checked_name
from streamsig.errors import StreamsigError
from streamsig.pose.frame import Frame
from streamsig.pose.layouts import get_layout


class PoseSender:
    """Binds `endpoint` for `streamsig live` to connect to; or with `connect`, joins `streamsig live --bind`.

    Without a `stream` name, each frame keeps its own. `key` is our secret key file; `allow` names the public
    keys that may connect to us, and `server_key` that of the program we connect to. Sending never waits, and
    what is sent while nobody listens is lost.
    """

    def __init__(
        self,
        endpoint: str = POSES,
        stream: str | None = None,
        *,
        layout: str | Sequence[str] | None = None,
        connect: bool = False,
        key: FileName | None = None,
        allow: FileName | Iterable[FileName] = (),
        server_key: FileName | None = None,
        insecure: bool = False,
    ) -> None:
        self._stream = None if stream is None else checked_name(stream)
        self._layout = None if layout is None else get_layout(layout)
        keys = Keys.read(key, allow, server_key, insecure)
        if key is not None and not (keys.server if connect else keys.allowed):
            needed = "connects needs `server_key`" if connect else "binds needs `allow`"
            raise StreamsigError(f"The poses would go out unencrypted: a sender that {needed}.")
        self._link = Link(endpoint, keys, bind=not connect)
        self.endpoint = self._link.endpoint
        """With the port that the system chose, if it was given as `*`."""
        self._link.settle()

    def send(self, frame: Any, time: float | None = None, *, confidence: Any = None, ids: Any = None) -> None:
        """Send a `Frame`; or, given a `layout`, points as `Recognizer.push` takes them."""
        if not isinstance(frame, Frame):
            if self._layout is None or time is None:
                raise StreamsigError(
                    "Points need names and a time: PoseSender(layout=...).send(points, time)."
                )
            frame = Frame.checked(time, self._layout, frame, confidence, ids)
        stream = self._stream or checked_name(frame.stream)
        self._link.send(f"pose/{stream}/".encode(), pose_message.encode(frame))

    def close(self) -> None:
        self._link.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
