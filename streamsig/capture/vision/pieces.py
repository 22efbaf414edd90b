"""Finding the landmarks of a long video on several cores, each in its own piece of it.

A tracker that starts in the middle needs some pictures to settle, and may choose another person. So the one
before it runs on into its piece, and hands over only once both have agreed for `AGREEING` pictures in a row.
If they never do, the earlier one does that piece too.
"""

import math
import threading
import zlib
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from typing import NamedTuple

import joblib
import numpy as np

from streamsig.capture.vision.landmarker import Landmarker
from streamsig.capture.vision.video_file import VideoFile
from streamsig.progress import displayed

MIN_PICTURES = 150
"""In a shorter piece, starting and handing over cost what the further core gains."""
MAX_PIECES = 16
AGREEING = 8
TOLERANCE = 0.02
"""The median distance within which two sets of landmarks agree, as a share of their extent."""


class _Found(NamedTuple):
    stamp: float
    checksum: int
    """Of the picture. With the stamp it names the picture, even in a file whose stamps start anew."""
    landmarks: np.ndarray


_Run = Generator[_Found, None, None]


def find_in_pieces(
    video: VideoFile, new_landmarker: Callable[[], Landmarker], what: str
) -> Generator[tuple[float, np.ndarray], None, None]:
    """Each picture's stamp and landmarks, in order. `what` is shown with the progress."""
    count = max(min(joblib.cpu_count(), MAX_PIECES, (video.frames or 0) // MIN_PICTURES), 1)
    starts = [video.seconds * piece / count for piece in range(count)]
    runs, stop = [_run(video, start, new_landmarker) for start in starts], threading.Event()
    with ExitStack() as stack:
        for run in runs:
            stack.callback(run.close)
        pool = stack.enter_context(ThreadPoolExecutor(count, "landmarks"))
        stack.callback(stop.set)
        ends = [*starts[1:], math.inf]
        later = [pool.submit(_until, end, run, stop) for run, end in zip(runs[1:], ends[1:], strict=True)]
        # All pieces advance together, so the first one's progress is that of the whole.
        current: Iterator[_Found] = displayed(runs[0], what, video.frames and video.frames // count)
        for start, run, piece in zip(starts[1:], runs[1:], later, strict=True):
            agreeing = 0
            for found in current:
                yield found.stamp, found.landmarks
                if not found.stamp >= start:
                    continue
                ahead = piece.result()
                while ahead and ahead[0].stamp < found.stamp:
                    ahead.popleft()
                if not ahead:
                    break
                agreeing = agreeing + 1 if _agree(found, ahead[0]) else 0
                if agreeing == AGREEING:
                    ahead.popleft()
                    current = _continued(ahead, run)
                    break
        yield from ((found.stamp, found.landmarks) for found in current)


def _run(video: VideoFile, start: float, new_landmarker: Callable[[], Landmarker]) -> _Run:
    with closing(new_landmarker()) as landmarker, closing(video.stamped(start)) as pictures:
        times = video.clock()
        for stamp, picture in pictures:
            if not start or stamp >= start:
                image = picture()
                checksum = zlib.crc32(image[::16, ::16].tobytes())
                yield _Found(stamp, checksum, landmarker.detect(image, times.next(stamp)))


def _until(end: float, run: _Run, stop: threading.Event) -> deque[_Found]:
    piece: deque[_Found] = deque()
    for found in run:
        piece.append(found)
        if found.stamp >= end or stop.is_set():
            break
    return piece


def _continued(piece: deque[_Found], run: _Run) -> _Run:
    while piece:
        yield piece.popleft()
    yield from run


def _agree(first: _Found, second: _Found) -> bool:
    """Whether they are of one picture, and have the same people and joints in the same places."""
    if first[:2] != second[:2] or first.landmarks.shape != second.landmarks.shape:
        return False
    others = second.landmarks[..., :2]
    for person in first.landmarks[..., :2]:
        is_seen = ~np.isnan(person[:, 0])
        distances = np.median(np.linalg.norm(others - person, axis=2)[:, is_seen], axis=1)
        if not (distances < TOLERANCE * np.ptp(person[is_seen], axis=0).max()).any():
            return False
    return True
