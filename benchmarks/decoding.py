"""Reading a phone's 1080p video, beside OpenCV: `python -m benchmarks.decoding`."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.tables import data_folder, print_table
from streamsig.capture.options import ReadOptions
from streamsig.capture.vision.libraries import opencv, pyav
from streamsig.capture.vision.video_file import VideoFile

ROUNDS = 3
SOURCE = "videos/asl_webcam/thanks.mkv"
HLG = "colorprim=bt2020:transfer=arib-std-b67:colormatrix=bt2020nc:log-level=none"
KINDS = {
    "H.264, 8 bits": ("libx264", "yuv420p", {}),
    "HEVC, 10 bits, HDR": ("libx265", "yuv420p10le", {"x265-params": HLG}),
}


def encode(path: Path, codec: str, pixels: str, options: dict[str, str]) -> None:
    with pyav().open(str(path), "w") as file:
        stream = file.add_stream(codec, 30, {"preset": "ultrafast", **options})
        stream.width, stream.height, stream.pix_fmt, stream.bit_rate = 1920, 1080, pixels, 8_000_000
        for _, picture in VideoFile(data_folder() / SOURCE, ReadOptions()):
            file.mux(stream.encode(pyav().VideoFrame.from_ndarray(picture, "bgr24")))
        file.mux(stream.encode())


def ours(path: Path) -> int:
    return sum(1 for _ in VideoFile(path, ReadOptions()))


def opencvs(path: Path) -> int:
    capture = opencv().VideoCapture(str(path))
    return sum(iter(lambda: capture.read()[0], False))


def seconds_a_picture(read: Callable[[Path], int], path: Path) -> float:
    """Of the whole process: both decode in several threads."""
    began, pictures = time.process_time(), read(path)
    return (time.process_time() - began) / pictures


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, settings in KINDS.items():
            encode(path := Path(folder, "phone.mov"), *settings)
            rounds = [[seconds_a_picture(read, path) for read in (ours, opencvs)] for _ in range(ROUNDS)]
            our, their = map(min, zip(*rounds, strict=True))
            rows.append((name, f"{1000 * our:.1f}", f"{1000 * their:.1f}", f"{our / their:.2f}"))
    print_table(("Processor time a picture, ms", "streamsig", "OpenCV", "Ratio"), rows)


if __name__ == "__main__":
    main()
