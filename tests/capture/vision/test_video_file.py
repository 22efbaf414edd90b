import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from streamsig.capture.options import ReadOptions
from streamsig.capture.vision.video_file import VideoFile
from streamsig.capture.vision.video_times import VideoTimes
from streamsig.errors import StreamsigError
from tests.displays import virtual_display
from tests.videos import encode_video, greys, pictures_of, write_video

NOISE = np.random.default_rng(0).integers(0, 255, (40, 48, 64, 3), np.uint8)
VIDEO_THEN_WINDOW = """
import sys, pathlib
from streamsig.capture.options import ReadOptions
from streamsig.capture.vision.video_file import VideoFile
from streamsig.live.window.screen import Screen

for _, picture in VideoFile(pathlib.Path(sys.argv[1]), ReadOptions()):
    Screen().show(picture)
"""


def times_of(path, **options):
    return [time for time, _ in VideoFile(path, ReadOptions(**options))]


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
        (90_000, [500, 530, 600, 640], [0.5, 0.53, 0.6, 0.64]),
        (20, [float("nan"), 50, 100, float("nan")], [0, 0.05, 0.1, 0.15]),
    ],
)
def test_an_absurd_rate_or_time_gives_way_to_the_other(rate, stamps, expected):
    times = VideoTimes(Path("odd.mp4"), rate)
    assert [times.next(stamp / 1000) for stamp in stamps] == expected


def test_with_neither_the_rate_is_asked_for():
    times = VideoTimes(Path("odd.mp4"), float("nan"))
    times.next(0)
    with pytest.raises(StreamsigError, match="Give --fps"):
        times.next(0)


@pytest.mark.parametrize("suffix", [".mov", ".mkv"])
def test_times_count_from_the_files_start_and_not_from_the_first_picture(tmp_path, caplog, suffix):
    late = encode_video(tmp_path / f"late{suffix}", NOISE, start=1.6, sound=5)
    silent = encode_video(tmp_path / f"silent{suffix}", NOISE, start=1.6)
    assert (times_of(late)[:3], times_of(silent)[:3]) == ([1.6, 1.64, 1.68], [0, 0.04, 0.08])
    assert not caplog.text


def test_an_avi_whose_pictures_are_stored_out_of_order_keeps_its_pace(tmp_path):
    times = times_of(encode_video(tmp_path / "reordered.avi", greys(30)))
    np.testing.assert_allclose(np.diff(times), [0.04] * 29)


@pytest.mark.parametrize(
    ("matrix", "shown"),
    [
        ((0, 1, -1, 0), lambda picture: np.rot90(picture, -1)),
        ((0, -1, 1, 0), np.rot90),
        ((-1, 0, 0, -1), lambda picture: np.rot90(picture, 2)),
        ((-1, 0, 0, 1), np.fliplr),
        ((1, 0, 0, -1), np.flipud),
        ((0, 1, 1, 0), lambda picture: np.fliplr(np.rot90(picture, -1))),
        ((0, -1, -1, 0), lambda picture: np.fliplr(np.rot90(picture))),
    ],
)
def test_a_phones_video_is_turned_and_flipped_as_its_display_matrix_says(tmp_path, matrix, shown):
    path = write_video(tmp_path / "phone.mp4", NOISE[:2])
    stored, content = pictures_of(path), bytearray(path.read_bytes())
    at, (a, b, c, d) = content.index(b"tkhd") + 44, (entry << 16 for entry in matrix)
    content[at : at + 20] = struct.pack(">5i", a, b, 0, c, d)
    path.write_bytes(content)
    np.testing.assert_array_equal(pictures_of(path), list(map(shown, stored)))
    _, unmirrored = next(iter(VideoFile(path, ReadOptions(mirror=True))))
    np.testing.assert_array_equal(unmirrored, np.fliplr(shown(stored[0])))


def test_pixels_are_made_square(tmp_path):
    squeezed = np.zeros((48, 64, 3), np.uint8)
    squeezed[8:40, 16:32] = 255
    (picture,) = pictures_of(encode_video(tmp_path / "wide.mp4", [squeezed], pixel_aspect=2))
    rows, columns = np.nonzero(picture[..., 0] > 128)
    assert (picture.shape, np.ptp(rows), np.ptp(columns)) == ((48, 128, 3), 31, 31)


def test_a_trimmed_video_shows_only_what_was_kept_and_is_not_called_cut_short(tmp_path, caplog):
    """Trimming without encoding keeps the pictures before the cut, and an edit list hides them."""
    path = encode_video(tmp_path / "trimmed.mp4", NOISE, start=-1.2)
    assert times_of(path) == pytest.approx(np.arange(10) / 25)
    assert not caplog.text


def test_a_window_opens_after_a_video_was_read(video):
    with virtual_display() as environment:
        command = [sys.executable, "-c", VIDEO_THEN_WINDOW, video]
        assert subprocess.run(command, env=environment, timeout=60).returncode == 0


@pytest.mark.parametrize("content", [b"", b"not a video" * 100])
def test_an_unreadable_video_says_what_to_do(tmp_path, capfd, content):
    (tmp_path / "broken.mp4").write_bytes(content)
    with pytest.raises(StreamsigError, match=r"broken\.mp4 cannot be read as a video.*ffmpeg"):
        times_of(tmp_path / "broken.mp4")


@pytest.mark.parametrize(
    ("suffix", "options"), [(".avi", {}), (".mkv", {}), (".mp4", {"movflags": "faststart"})]
)
def test_a_video_that_is_cut_short_is_reported(tmp_path, caplog, suffix, options):
    path = encode_video(tmp_path / f"cut{suffix}", NOISE, **options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert 10 < len(times_of(path)) < 25
    assert "of 1.6 s. Is it cut short?" in caplog.text


def test_a_video_goes_on_after_a_damaged_stretch_and_says_so(tmp_path, caplog):
    path = encode_video(tmp_path / "damaged.mp4", NOISE)
    content = bytearray(path.read_bytes())
    middle = len(content) // 2
    content[middle : middle + len(content) // 10] = bytes(len(content) // 10)
    path.write_bytes(content)
    times = times_of(path)
    assert len(times) < 40
    assert times[-1] > 1.4
    assert "is damaged" in caplog.text
