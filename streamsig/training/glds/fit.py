"""Training the glds method."""

from streamsig.training.glds.clips import fit_clips
from streamsig.training.glds.streams import fit_stream

__all__ = ["fit_clips", "fit_stream"]
