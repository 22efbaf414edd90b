"""The default method: signature and gLDS features, fused by one learned projection."""

from streamsig.methods.fused.clip import ClipReadout
from streamsig.methods.fused.stream import StreamReadout

__all__ = ["ClipReadout", "StreamReadout"]
