"""Whether to train with depth: only if it is there, and was measured rather than guessed from a picture."""

import logging
from collections.abc import Sequence
from typing import Literal

import numpy as np

from streamsig.errors import StreamsigError
from streamsig.pose.frame import NONE
from streamsig.pose.recording import Recording, thinned
from streamsig.pose.trust import ignoring_unseen, trusted

log = logging.getLogger("streamsig")
SHRUNK = 0.3
"""The factor on z of the poses that the given ones are compared with."""
WORSE = 1.2
"""Against shrunk depth, bones vary in length 1.7 to 3.2 times as much with the whole depth of
MediaPipe's image landmarks, and at most 0.9 times with a Kinect's or that of the world landmarks."""
SAMPLED_RECORDINGS, SAMPLED_FRAMES = 40, 100
_LONG_BONE_ENDS = ("shoulder", "elbow", "wrist", "hip", "knee", "ankle")


def choose_axes(
    recordings: Sequence[Recording], asked: Literal["auto", 2, 3]
) -> tuple[Sequence[Recording], int]:
    """The recordings to train on, and the number of axes.

    A few recordings without z do not cost the others their depth, unless a label has no other example.
    """
    flat, solid = ([r for r in recordings if r.dims == dims] for dims in (2, 3))
    if asked == 3 and flat:
        raise StreamsigError(f"The config asks for `dims = 3`, but {flat[0].name} has no z axis.")
    if asked != "auto" or not solid:
        return recordings, 3 if asked == 3 else 2
    if is_depth_guessed(solid):
        log.info("Depth is not used: it stretches the bones, so it is a guess.")
        return recordings, 2
    if flat and (len(flat) >= len(solid) or _labels(flat) - _labels(solid) - {NONE}):
        log.warning(
            "Depth is not used, because %d recordings have no z axis, such as %r.", len(flat), flat[0].name
        )
        return recordings, 2
    if flat:
        log.warning(
            "Left out %d recordings without a z axis, such as %r. To use them, give `dims = 2` under "
            "[body] in a config.",
            len(flat),
            flat[0].name,
        )
    return solid, 3


def _labels(recordings: Sequence[Recording]) -> set[str | None]:
    return {clip.label for recording in recordings for clip in recording.clips()}


def is_depth_guessed(recordings: Sequence[Recording]) -> bool:
    """Whether bones keep their length clearly better without most of z. Unknown skeletons are believed."""
    with ignoring_unseen():
        spreads = [_spreads(recording) for recording in thinned(recordings, SAMPLED_RECORDINGS)]
        shrunk, whole = np.nanmean(spreads, axis=0)
    return bool(whole > WORSE * shrunk + 1e-3)


def _spreads(recording: Recording) -> np.ndarray:
    """The mean deviation of the log length of the long bones, with depth shrunk and whole."""
    layout = recording.layout
    sample = recording.select(slice(None, None, len(recording.times) // SAMPLED_FRAMES + 1))
    bones = [
        bone for bone in layout.bones if all(layout.joints[end].endswith(_LONG_BONE_ENDS) for end in bone)
    ]
    first, second = np.array(bones, int).reshape(-1, 2).T
    points = trusted(sample.points, sample.confidence, layout)
    squares = (points[:, :, first] - points[:, :, second]) ** 2
    lengths = np.log(squares @ [[1, 1], [1, 1], [SHRUNK**2, 1]] + 1e-18) / 2
    return np.nanmean(abs(lengths - np.nanmedian(lengths, axis=0)), axis=(0, 1, 2))
