from streamsig.methods.fused.fitting.clips import fit_clips
from streamsig.methods.fused.fitting.stream import fit_stream

__all__ = ["fit_clips", "fit_stream"]
