import struct

import numpy as np
import pytest

from streamsig.capture.options import ReadOptions
from streamsig.capture.vision.video_file import VideoFile
from streamsig.errors import StreamsigError
from tests.videos import cv2, greys, pictures_of, write_video


def times_of(path, **options):
    return [time for time, _ in VideoFile(path, ReadOptions(**options))]


def misreport(monkeypatch, rate, stamps):
    """Make OpenCV report this frame rate and these milliseconds."""
    real, stamps = cv2.VideoCapture, iter(stamps)

    class Capture:
        def __init__(self, *arguments):
            self._real = real(*arguments)

        def __getattr__(self, name):
            return getattr(self._real, name)

        def get(self, what):
            return next(stamps) if what == cv2.CAP_PROP_POS_MSEC else rate if what == cv2.CAP_PROP_FPS else 0

    monkeypatch.setattr(cv2, "VideoCapture", Capture)


@pytest.fixture
def video(tmp_path):
    return write_video(tmp_path / "grey.mkv", greys(4), fps=25)


def test_times_are_the_files_unless_a_rate_is_given(video):
    assert times_of(video) == [0, 0.04, 0.08, 0.12]
    assert times_of(video, fps=10) == [0, 0.1, 0.2, 0.3]


@pytest.mark.parametrize(
    ("rate", "stamps", "expected"),
    [
        (20, [0, 0, 0, 0], [0, 0.05, 0.1, 0.15]),
        (20, [0, 50, 9e15, 150], [0, 0.05, 0.1, 0.15]),
        (0, [0, 30, 100, 0], [0, 0.03, 0.1, 0.13]),
        (90_000, [500, 530, 600, 640], [0, 0.03, 0.1, 0.14]),
    ],
)
def test_an_absurd_rate_or_time_gives_way_to_the_other(video, monkeypatch, rate, stamps, expected):
    misreport(monkeypatch, rate, stamps)
    assert times_of(video) == expected


def test_with_neither_the_rate_is_asked_for(video, monkeypatch):
    misreport(monkeypatch, float("nan"), [0] * 4)
    with pytest.raises(StreamsigError, match="Give --fps"):
        times_of(video)


def test_a_phones_sideways_video_is_turned_upright(tmp_path):
    picture = np.zeros((48, 64, 3), np.uint8)
    picture[:, :32] = 255
    path = write_video(tmp_path / "phone.mp4", [picture] * 2)
    content = bytearray(path.read_bytes())
    matrix = content.index(b"tkhd") + 44  # the track's display matrix, here a quarter turn clockwise
    content[matrix : matrix + 20] = struct.pack(">5i", 0, 1 << 16, 0, -1 << 16, 0)
    path.write_bytes(content)
    upright = pictures_of(path)[0]
    assert upright.shape == (64, 48, 3)
    assert upright[:30].min() > 200 > 50 > upright[34:].max()


@pytest.mark.parametrize("content", [b"", b"not a video" * 100])
def test_an_unreadable_video_says_what_to_do(tmp_path, capfd, content):
    (tmp_path / "broken.mp4").write_bytes(content)
    with pytest.raises(StreamsigError, match=r"broken\.mp4 cannot be read as a video.*ffmpeg"):
        times_of(tmp_path / "broken.mp4")


def test_a_video_that_is_cut_short_is_reported(tmp_path, caplog):
    noise = np.random.default_rng(0).integers(0, 255, (40, 48, 64, 3), np.uint8)
    path = write_video(tmp_path / "cut.avi", noise)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert 10 < len(times_of(path)) < 25
    assert "of 40 pictures" in caplog.text
