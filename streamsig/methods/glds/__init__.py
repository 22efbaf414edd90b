"""The tensor LDS method: subspaces of linear systems, classified by sparse coding."""

from streamsig.methods.glds.clip import ClipReadout
from streamsig.methods.glds.stream import StreamReadout

__all__ = ["ClipReadout", "StreamReadout"]
