"""Training the glds method."""

from streamsig.methods.glds.fitting.clips import fit_clips
from streamsig.methods.glds.fitting.streams import fit_stream

__all__ = ["fit_clips", "fit_stream"]
