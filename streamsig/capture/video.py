"""Poses from a video file. Finding them is slow, so a video's landmarks are cached."""

import logging
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from streamsig.capture.options import ReadOptions
from streamsig.capture.source_kinds import is_video as is_video
from streamsig.capture.vision.landmark_cache import LandmarkCache, TimedLandmarks
from streamsig.capture.vision.landmarker import Landmarker
from streamsig.capture.vision.landmarks import to_frame
from streamsig.capture.vision.model_files import find_models
from streamsig.capture.vision.pieces import find_in_pieces
from streamsig.capture.vision.video_file import VideoFile
from streamsig.pose.frame import Frame

log = logging.getLogger("streamsig")


def read_video(path: Path, options: ReadOptions) -> Iterator[Frame]:
    """Every frame, without pictures, as fast as possible."""
    anyone = False
    for time, landmarks in read_landmarks(path, options):
        anyone |= len(landmarks) > 0
        yield to_frame(time, landmarks, path.stem)
    if not anyone and options.track == "hands":
        log.warning("No hand was found in %s. For a person who stands back, give --track body+hands.", path)
    elif not anyone:
        log.warning("Nobody was found in %s. Head and shoulders must be in the picture, and well lit.", path)


def read_landmarks(path: Path, options: ReadOptions) -> Iterator[TimedLandmarks]:
    """What MediaPipe finds in each picture."""
    models = find_models(options)
    cache = LandmarkCache(path, models, options)
    if cache.is_filled():
        return cache.read()
    video = VideoFile(path, options)
    found = find_in_pieces(
        video, partial(Landmarker, models, options.people), f"Finding poses in {path.name!r}"
    )
    return cache.filling(video.timed(found))


def play_video(
    path: Path, options: ReadOptions, wanted: Callable[[float], bool]
) -> Generator[Frame, None, None]:
    """Frames with their pictures. `wanted(time)` may wait until a picture is due, or refuse a late one."""
    models = find_models(options)
    cache, video = LandmarkCache(path, models, options), VideoFile(path, options)
    if cache.is_filled():
        for (time, picture), (_, landmarks) in zip(video.lazily(), cache.read(), strict=False):
            if wanted(time):
                yield to_frame(time, landmarks, path.stem, picture())
        return
    image = None

    def found() -> Iterator[TimedLandmarks]:
        nonlocal image
        with closing(Landmarker(models, options.people)) as landmarker:
            for time, picture in video.lazily():
                if wanted(time):
                    yield time, landmarker.detect(image := picture(), time)
                else:
                    cache.has_gaps = True

    for time, landmarks in cache.filling(found()):
        yield to_frame(time, landmarks, path.stem, image)
