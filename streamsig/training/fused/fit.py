from streamsig.training.fused.clips import fit_clips
from streamsig.training.fused.stream import fit_stream

__all__ = ["fit_clips", "fit_stream"]
