"""The tensor LDS method: subspaces of linear systems, classified by sparse coding."""

from streamsig.recognition.glds.clip import ClipReadout
from streamsig.recognition.glds.stream import StreamReadout

__all__ = ["ClipReadout", "StreamReadout"]
