"""The method of Yang, Lyons, Ni, Schmid and Jin: path signature features and a linear read-out."""

from streamsig.methods.psf.clip import ClipReadout
from streamsig.methods.psf.stream import StreamReadout

__all__ = ["ClipReadout", "StreamReadout"]
