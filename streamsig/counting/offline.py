"""Counting in a whole recording or video."""

import logging
from pathlib import Path
from typing import Any

from streamsig.capture.files import read_frames, read_recording
from streamsig.capture.names import printable
from streamsig.capture.network.keys import FileName
from streamsig.capture.options import ReadOptions
from streamsig.counting.sets import RepetitionSet
from streamsig.counting.taught import taught_sets
from streamsig.counting.untaught import untaught_sets
from streamsig.errors import StreamsigError
from streamsig.pose.recording import Recording
from streamsig.progress import Progress, reported, silent
from streamsig.recognition.model import Model
from streamsig.recognition.model_file import load
from streamsig.recognition.recognizer import Recognizer

log = logging.getLogger("streamsig")


def count(
    source: FileName | Recording,
    model: Model | FileName | None = None,
    *,
    sensitivity: float = 0.5,
    progress: Progress | None = None,
    **described: Any,
) -> list[RepetitionSet]:
    """The sets in a recording or a video, by their start: of the model's labels, or of whatever repeats.

    `sensitivity` is the model's, and `progress` is as in `train`. `described` are fields of `ReadOptions`,
    such as `layout` and `fps`.
    """
    if model is not None and not isinstance(model, Model):
        model = load(model)
    options = ReadOptions(**described)
    options = options.looking_for(model.people, model.track) if model else options
    recording = source if isinstance(source, Recording) else read_people(source, options)
    if recording is None:
        return []
    if model is None:
        sets = list(untaught_sets(recording))
    else:
        recognizer = Recognizer(model, stream=recording.name, sensitivity=sensitivity)
        frames = reported(
            recording.frames(), f"Frames of {recording.name}", progress or silent, len(recording.times)
        )
        try:
            sets = taught_sets(recognizer.messages(frames))
        except StreamsigError as error:
            raise StreamsigError(f"{recording.name}: {error}") from None
    return sorted(sets, key=lambda found: (found.start, found.person))


def read_people(path: FileName, options: ReadOptions) -> Recording | None:
    """The recording, or None and a warning if nobody is in it."""
    try:
        return read_recording(Path(path), options)
    except StreamsigError:
        if any(len(frame.points) for frame in read_frames(Path(path), options)):
            raise
    log.warning("%s: nobody is in view in any frame.", printable(str(path)))
    return None
