"""The default method: signature and gLDS features, fused by one learned projection."""

from streamsig.recognition.fused.clip import ClipReadout
from streamsig.recognition.fused.stream import StreamReadout

__all__ = ["ClipReadout", "StreamReadout"]
