"""Poses from a video file. Finding them is slow, so a video's landmarks are cached."""

import logging
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

from streamsig.capture.options import ReadOptions
from streamsig.capture.vision.landmark_cache import LandmarkCache, Sighting
from streamsig.capture.vision.landmarker import Landmarker
from streamsig.capture.vision.landmarks import to_frame
from streamsig.capture.vision.pose_model import find_pose_model
from streamsig.capture.vision.video_file import VideoFile
from streamsig.pose.frame import Frame
from streamsig.progress import progress

log = logging.getLogger("streamsig")
VIDEO_SUFFIXES = frozenset(
    [".3gp", ".avi", ".flv", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".ogv", ".webm", ".wmv"]
)


def is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES


def read_video(path: Path, options: ReadOptions) -> Iterator[Frame]:
    """Every frame, without pictures, as fast as possible."""
    anyone = False
    for time, landmarks in read_landmarks(path, options):
        anyone |= len(landmarks) > 0
        yield to_frame(time, landmarks, path.stem)
    if not anyone:
        log.warning("Nobody was found in %s. Head and shoulders must be in the picture, and well lit.", path)


def read_landmarks(path: Path, options: ReadOptions) -> Iterator[Sighting]:
    """What MediaPipe finds in each picture."""
    pose_model = find_pose_model(options.pose_model)
    cache = LandmarkCache(path, pose_model, options)
    return cache.read() if cache.is_filled() else cache.filling(_detect(path, pose_model, options))


def play_video(path: Path, options: ReadOptions, wanted: Callable[[float], bool]) -> Iterator[Frame]:
    """Frames with their pictures. `wanted(time)` may wait until a picture is due, or refuse a late one."""
    pose_model = find_pose_model(options.pose_model)
    cache, video = LandmarkCache(path, pose_model, options), VideoFile(path, options)
    if cache.is_filled():
        for (time, image), (_, landmarks) in zip(video, cache.read(), strict=False):
            if wanted(time):
                yield to_frame(time, landmarks, path.stem, image)
        return
    with closing(Landmarker(pose_model, options.people)) as landmarker:
        for time, image in video:
            if wanted(time):
                yield to_frame(time, landmarker.detect(image, time), path.stem, image)


def _detect(path: Path, pose_model: Path, options: ReadOptions) -> Iterator[Sighting]:
    video = VideoFile(path, options)
    with closing(Landmarker(pose_model, options.people)) as landmarker:
        for time, image in progress(video, f"Finding poses in {path.name!r}", video.frames):
            yield time, landmarker.detect(image, time)
